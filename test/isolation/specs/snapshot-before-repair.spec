# A snapshot from before a repair shows the old keys, so it must not be given new ones.

setup {
  CREATE TYPE mood AS ENUM ('sad', 'happy');
  CREATE TABLE days (mood mood, key bytea GENERATED ALWAYS AS (schottky_key(mood)) STORED);
  INSERT INTO days VALUES ('sad'), ('happy');
}
setup { ALTER EVENT TRIGGER schottky_ddl_start DISABLE; }
setup { ALTER TYPE mood ADD VALUE 'awful' BEFORE 'sad'; }

session reader
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT; }
step find { SELECT mood FROM days WHERE key = schottky_key('sad'::mood); }
step end { COMMIT; }

session repair
step refresh { SELECT schottky_refresh(); }

permutation snapshot refresh find end find
