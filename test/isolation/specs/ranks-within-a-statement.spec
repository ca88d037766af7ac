# One statement, cursor or snapshot sees one set of ranks, though no key is stored anywhere.

setup {
  CREATE TYPE mood AS ENUM ('sad', 'happy');
  CREATE TABLE days (part int, mood mood) PARTITION BY LIST (part);
  CREATE TABLE days_1 PARTITION OF days FOR VALUES IN (1);
  CREATE TABLE days_2 PARTITION OF days FOR VALUES IN (2);
  INSERT INTO days SELECT part, mood FROM generate_series(1, 2) AS part, unnest(enum_range(NULL::mood)) AS mood;
  CREATE TABLE other ();
  -- Taking a table's lock makes the backend hear of the new label.
  CREATE FUNCTION pause(part int) RETURNS bool LANGUAGE plpgsql AS $$
  BEGIN
    IF part = 2 THEN PERFORM pg_advisory_xact_lock_shared(1); PERFORM FROM other; END IF;
    RETURN true;
  END $$;
}
teardown { DROP TABLE days, other; DROP TYPE mood; DROP FUNCTION pause; }

session reader
step sort { SELECT mood FROM days WHERE pause(part) ORDER BY schottky_key(mood) || ''; }
step declare {
  BEGIN;
  DECLARE keyed CURSOR FOR SELECT mood FROM days WHERE schottky_key(mood) = schottky_key('happy'::mood);
}
step fetch { TABLE other; FETCH ALL keyed; }
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM days; }
step encode { SELECT schottky_key('happy'::mood) AS key; }
step end { COMMIT; }

session migration
step hold { DO $$ BEGIN PERFORM pg_advisory_lock(1); END $$; }
step insert_label { ALTER TYPE mood ADD VALUE 'awful' BEFORE 'sad'; }
step append_label { ALTER TYPE mood ADD VALUE 'elated'; }
step let_go { DO $$ BEGIN PERFORM pg_advisory_unlock(1); END $$; }

permutation hold sort insert_label let_go
permutation hold sort append_label let_go
permutation declare insert_label fetch end
permutation declare append_label fetch end
permutation snapshot insert_label encode end encode
