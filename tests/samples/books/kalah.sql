-- A book of format 1, as the first release wrote it.
PRAGMA application_id = 1431192148;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE game (name TEXT, rules TEXT, max_score INTEGER);
INSERT INTO "game" VALUES('kalah:3x2','kalah:3x2',12);
CREATE TABLE jobs (key TEXT, target INTEGER, nodes INTEGER, seconds REAL, finished INTEGER);
CREATE TABLE positions (
    key TEXT PRIMARY KEY, position TEXT, low INTEGER, high INTEGER, move TEXT, checksum INTEGER
) WITHOUT ROWID;
INSERT INTO "positions" VALUES('(0, 3, 3, 0, 0, 3, 3, 0)','0,3,3+0/0,3,3+0',-25769803771,-25769803771,'3',1920758235);
INSERT INTO "positions" VALUES('(0, 3, 3, 1, 2, 2, 0, 1)','2,2,0+1/0,3,3+1 North',0,0,'3',1340357911);
INSERT INTO "positions" VALUES('(1, 3, 3, 0, 2, 2, 0, 1)','1,3,3+0/2,2,0+1',8589934586,8589934586,'3',235673075);
INSERT INTO "positions" VALUES('(2, 0, 3, 1, 0, 3, 3, 0)','0,3,3+0/2,0,3+1 North',34359738364,34359738364,'1',3382474292);
INSERT INTO "positions" VALUES('(2, 0, 3, 1, 2, 2, 2, 0)','2,0,3+1/2,2,2+0',17179869177,17179869177,'3',4144132105);
INSERT INTO "positions" VALUES('(2, 2, 2, 0, 0, 1, 4, 1)','0,1,4+1/2,2,2+0 North',0,0,'2',2712269714);
INSERT INTO "positions" VALUES('(2, 2, 2, 0, 0, 3, 3, 0)','0,3,3+0/2,2,2+0 North',34359738363,34359738363,'2',3346434079);
INSERT INTO "positions" VALUES('(2, 2, 2, 0, 2, 2, 2, 0)','2,2,2+0/2,2,2+0',17179869176,17179869176,'2',1524224364);
INSERT INTO "positions" VALUES('(3, 0, 3, 1, 2, 2, 0, 1)','2,2,0+1/3,0,3+1 North',0,0,'1',3208079965);
INSERT INTO "positions" VALUES('(3, 2, 0, 1, 3, 2, 0, 1)','3,2,0+1/3,2,0+1',25769803771,25769803771,'2',1225047079);
INSERT INTO "positions" VALUES('(3, 2, 2, 0, 2, 2, 0, 1)','2,2,0+1/3,2,2+0 North',0,0,'2',3359905718);
INSERT INTO "positions" VALUES('(3, 3, 2, 0, 2, 0, 0, 2)','2,0,0+2/3,3,2+0 North',-17179869178,-17179869178,'1',3001705353);
COMMIT;
