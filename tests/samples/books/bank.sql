-- A book of format 1, as the first release wrote it.
PRAGMA application_id = 1431192148;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE game (name TEXT, rules TEXT, max_score INTEGER);
INSERT INTO "game" VALUES('Bank','38280a04fd70e0e11ffb45fcb259c7ca',1);
CREATE TABLE jobs (key TEXT, target INTEGER, nodes INTEGER, seconds REAL, finished INTEGER);
INSERT INTO "jobs" VALUES('Bank(turn=MAX, left=12, won=0)',3221225472,1,5.51230000382929574698e-05,1);
CREATE TABLE positions (
    key TEXT PRIMARY KEY, position TEXT, low INTEGER, high INTEGER, move TEXT, checksum INTEGER
) WITHOUT ROWID;
INSERT INTO "positions" VALUES('Bank(turn=MAX, left=12, won=0)','left=12 won=0',4294967295,4294967295,'cash',3704657056);
COMMIT;
