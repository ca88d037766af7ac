# Of a transaction that stores keys and one that moves their ranks, one fails.

setup {
  CREATE TYPE mood AS ENUM ('sad', 'happy');
  CREATE TABLE days AS SELECT 'happy'::mood AS mood, NULL::bytea AS key;
  -- PL/pgSQL keeps its call sites for the whole transaction.
  CREATE FUNCTION key_of(mood) RETURNS bytea IMMUTABLE LANGUAGE plpgsql SET search_path = pg_catalog
    AS 'BEGIN RETURN public.schottky_key($1); END';
}
teardown { DROP TABLE days; DROP FUNCTION key_of; DROP TYPE mood; }

session writer
setup { BEGIN; }
step index { CREATE INDEX by_key ON days (schottky_key(mood)); }
step warm_up { SELECT key_of('happy'); }
step hidden_index { CREATE INDEX hidden ON days (key_of(mood)); }
step update { UPDATE days SET key = schottky_key(mood); }
step commit { COMMIT; }

session migration
setup { BEGIN; }
step insert_label { ALTER TYPE mood ADD VALUE 'awful' BEFORE 'sad'; }
step refresh { SELECT count(*) FROM schottky_refresh(); }
step end { COMMIT; }

permutation index insert_label commit end
permutation insert_label index end commit
permutation warm_up hidden_index insert_label end commit
permutation warm_up hidden_index commit insert_label end
permutation update insert_label commit end
permutation update insert_label end commit
permutation index refresh commit insert_label end
