-- A book of format 1, as the first release wrote it.
PRAGMA application_id = 1431192148;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE game (name TEXT, rules TEXT, max_score INTEGER);
INSERT INTO "game" VALUES('Sticks','a396bcabcc3df36bbd0bc627c8c1f3fa',1);
CREATE TABLE jobs (key TEXT, target INTEGER, nodes INTEGER, seconds REAL, finished INTEGER);
CREATE TABLE positions (
    key TEXT PRIMARY KEY, position TEXT, low INTEGER, high INTEGER, move TEXT, checksum INTEGER
) WITHOUT ROWID;
INSERT INTO "positions" VALUES('Sticks(turn=MAX, left=1)','left=1',4294967295,4294967295,'1',1347584326);
INSERT INTO "positions" VALUES('Sticks(turn=MAX, left=2)','left=2',4294967295,4294967295,'2',1379871917);
INSERT INTO "positions" VALUES('Sticks(turn=MAX, left=3)','left=3',4294967295,4294967295,'3',3845436875);
INSERT INTO "positions" VALUES('Sticks(turn=MAX, left=4)','left=4',-4294967294,-4294967294,'1',1620610815);
INSERT INTO "positions" VALUES('Sticks(turn=MAX, left=5)','left=5',4294967293,4294967293,'1',418019560);
INSERT INTO "positions" VALUES('Sticks(turn=MAX, left=6)','left=6',4294967293,4294967293,'2',445109507);
INSERT INTO "positions" VALUES('Sticks(turn=MAX, left=8)','left=8',-4294967292,-4294967292,'1',355211117);
INSERT INTO "positions" VALUES('Sticks(turn=MIN, left=1)','left=1 turn=MIN',4294967295,4294967295,'1',1972239489);
INSERT INTO "positions" VALUES('Sticks(turn=MIN, left=2)','left=2 turn=MIN',4294967295,4294967295,'2',785903981);
INSERT INTO "positions" VALUES('Sticks(turn=MIN, left=3)','left=3 turn=MIN',4294967295,4294967295,'3',2932799478);
INSERT INTO "positions" VALUES('Sticks(turn=MIN, left=4)','left=4 turn=MIN',-4294967294,-4294967294,'3',3101393199);
INSERT INTO "positions" VALUES('Sticks(turn=MIN, left=5)','left=5 turn=MIN',4294967293,4294967293,'1',3783228123);
INSERT INTO "positions" VALUES('Sticks(turn=MIN, left=6)','left=6 turn=MIN',4294967293,4294967293,'2',3123017527);
INSERT INTO "positions" VALUES('Sticks(turn=MIN, left=7)','left=7 turn=MIN',4294967293,4294967293,'3',977039788);
COMMIT;
