-- An unprivileged user, row-level security, a hostile search path and another schema.
\set SHOW_CONTEXT never
\pset format unaligned
CREATE SCHEMA test_privileges;
SET search_path = test_privileges, public;

CREATE ROLE regress_schottky_user;
CREATE ROLE regress_schottky_other;
CREATE SCHEMA "Key Tools";
ALTER EXTENSION schottky SET SCHEMA "Key Tools";
GRANT USAGE ON SCHEMA "Key Tools" TO PUBLIC;
GRANT ALL ON SCHEMA test_privileges TO PUBLIC;

CREATE TABLE notes (id int, owner name, secret text, key bytea GENERATED ALWAYS AS ("Key Tools".schottky_key(id)) STORED);
INSERT INTO notes SELECT i, CASE i % 4 WHEN 0 THEN 'regress_schottky_user' END, i FROM generate_series(1, 4000) AS i;
CREATE INDEX ON notes (key);
ANALYZE notes;
ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON notes USING (owner = current_user);
GRANT SELECT (id, owner, key) ON notes TO regress_schottky_user;

SET ROLE regress_schottky_user;
-- Lookalikes that come first on the path.
CREATE FUNCTION schottky_key(VARIADIC int[]) RETURNS bytea RETURN '\xbad0'::bytea;
CREATE FUNCTION schottky_asc(text, "Key Tools".schottky_ordering) RETURNS bytea RETURN '\xbad1'::bytea;
CREATE DOMAIN bytea AS int;
CREATE DOMAIN text AS int;
CREATE TYPE schottky_field AS ENUM ('a');
CREATE TABLE schottky_premises ();
SET search_path = test_privileges, pg_catalog;
\set VERBOSITY terse

SELECT ok, rows FROM "Key Tools".schottky_verify('notes', 'id', 'key');
SELECT ok FROM "Key Tools".schottky_verify('notes', 'secret');
SELECT "Key Tools".schottky_expression('notes', 'id, owner DESC');

SET plan_cache_mode = force_generic_plan;
SET enable_bitmapscan = off;
PREPARE starting (pg_catalog.bytea) AS SELECT id FROM notes WHERE "Key Tools".schottky_starts_with(key, $1);
EXPLAIN (COSTS OFF) EXECUTE starting('');
EXECUTE starting("Key Tools".schottky_key(8));
EXECUTE starting("Key Tools".schottky_key(9));

SELECT "Key Tools".schottky_define('note_key', 'label pg_catalog.text, kind schottky_field');
SELECT note_key('a', 'a'), note_key_decode(note_key('a', 'a')), note_key_bounds_label('a', 'a', '[]');
SELECT name, owner, fields FROM "Key Tools".schottky_definitions WHERE schema = 'test_privileges'::regnamespace;
ALTER TYPE schottky_field ADD VALUE 'b' BEFORE 'a';
SELECT "Key Tools".schottky_define('pg_catalog.note_key', 'id int');
SELECT "Key Tools".schottky_refresh();
DELETE FROM "Key Tools".schottky_premises;

SET ROLE regress_schottky_other;
SELECT "Key Tools".schottky_drop('note_key');
SET ROLE regress_schottky_user;
SELECT "Key Tools".schottky_drop('note_key');

RESET ROLE;
ALTER EXTENSION schottky SET SCHEMA public;
DROP OWNED BY regress_schottky_user, regress_schottky_other;
DROP ROLE regress_schottky_user, regress_schottky_other;
