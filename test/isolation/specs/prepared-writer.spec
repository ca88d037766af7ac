# A key that an earlier transaction folded into a plan counts as the key of the one that stores it.

setup {
  CREATE TYPE mood AS ENUM ('sad', 'happy');
  CREATE TABLE days AS SELECT 'happy'::mood AS mood, schottky_key('happy'::mood) AS key;
  CREATE TABLE other (n int);
}
teardown { DROP TABLE days, other; DROP TYPE mood; }

session writer
setup { DEALLOCATE ALL; PREPARE put AS INSERT INTO days VALUES ('happy', schottky_key('happy'::mood)); }
step put { EXECUTE put; }
step begin { BEGIN; }
step commit { COMMIT; }

session reader
step look_up { SELECT mood FROM days WHERE key = schottky_key('happy'::mood); }
step write_other { INSERT INTO other VALUES (1); }

session migration
step migrate {
  BEGIN;
  SELECT FROM schottky_release('mood');
  ALTER TYPE mood ADD VALUE 'awful' BEFORE 'sad';
  UPDATE days SET key = schottky_key(mood);
}
step end { COMMIT; }

permutation put put begin put migrate end commit
permutation put put begin put migrate commit end
permutation look_up migrate write_other end
