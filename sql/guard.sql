-- DDL that would change stored keys is refused, and other DDL passes.
\set SHOW_CONTEXT never
\pset format unaligned
CREATE SCHEMA test_guard;
SET search_path = test_guard, public;

SET client_min_messages = warning;
CREATE TYPE mood AS ENUM ('lo', 'hi');
CREATE TABLE days (id int, mood mood, note text);
INSERT INTO days VALUES (1, 'lo'), (2, 'hi');

CREATE INDEX days_key ON days (schottky_key(mood));
ALTER TYPE mood ADD VALUE 'mid' BEFORE 'hi';
\set VERBOSITY terse
ALTER TYPE mood ADD VALUE 'higher' AFTER 'hi';
ALTER TYPE mood ADD VALUE 'top';
ALTER TYPE mood ADD VALUE 'almost' BEFORE 'top';
ALTER TYPE mood RENAME VALUE 'lo' TO 'low';
ALTER TABLE days ADD extra int, DROP note;
SET session_replication_role = replica;
ALTER TYPE mood ADD VALUE 'mid' BEFORE 'hi';
RESET session_replication_role;
DROP INDEX days_key;

-- Each kind of dependent, and each way of reaching an encoder.
CREATE FUNCTION parsed(m mood) RETURNS bytea IMMUTABLE RETURN schottky_key(m);
CREATE VIEW keyed_days AS SELECT parsed(mood) FROM days;
CREATE FUNCTION unreadable(m mood) RETURNS bytea IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN enum_send(m); END';
CREATE DOMAIN moods AS mood[];
CREATE TYPE mood_range AS RANGE (subtype = mood);
CREATE TYPE diary AS (page int, moods moods);

-- Makes a dependent, tries a change, and undoes both.
CREATE FUNCTION outcome(dependent text, change text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE dependent;
  EXECUTE change;
  RAISE 'allowed';
EXCEPTION WHEN dependent_objects_still_exist OR raise_exception THEN
  RETURN coalesce(substring(SQLERRM FROM 'because (.*) depends'), SQLERRM);
END $$;

SELECT outcome(dependent, 'ALTER TYPE mood ADD VALUE ''mid'' BEFORE ''hi''') FROM unnest(ARRAY[
  'ALTER TABLE days ADD key bytea GENERATED ALWAYS AS (schottky_key(schottky_desc(mood))) STORED',
  'CREATE TABLE by_mood (mood mood) PARTITION BY RANGE (schottky_key(mood))',
  'SELECT schottky_define(''mood_key'', ''id int, mood mood'')',
  'CREATE INDEX in_predicate ON days (id) WHERE int4send(id) > schottky_key(''hi''::mood)',
  'CREATE INDEX in_bounds ON days (((schottky_bounds('''', high => mood, low => NULL)).stop))',
  'CREATE INDEX in_row ON days (schottky_key(ROW(id, ROW(mood))))',
  'CREATE TABLE copies (LIKE days); CREATE INDEX in_whole_row ON copies (schottky_key(copies))',
  'CREATE INDEX in_range ON days (schottky_key(mood_multirange(mood_range(mood, NULL))))',
  'CREATE TABLE diaries (d diary[]); CREATE INDEX deep ON diaries (schottky_key(d))',
  'CREATE TABLE u (m mood, EXCLUDE (schottky_key(m) WITH =))',
  'CREATE INDEX through_parsed ON days (parsed(mood))',
  'CREATE MATERIALIZED VIEW through_view AS TABLE keyed_days WITH NO DATA',
  'ALTER TABLE days ADD key bytea, ALTER key SET DEFAULT schottky_key(''hi''::mood)',
  'ALTER TABLE days ADD CONSTRAINT not_high CHECK (schottky_key(mood) <> ''\\x01'')',
  'CREATE DOMAIN cheerful AS bytea CHECK (VALUE > schottky_key(''hi''::mood))',
  'CREATE DOMAIN usual AS bytea DEFAULT schottky_key(''hi''::mood)',
  'CREATE INDEX ON days (unreadable(mood))',
  'CREATE INDEX ON days (mood, schottky_key(id))']) AS dependent;

CREATE DOMAIN doomed AS int;
CREATE TABLE parent (id int, code varchar(5), lost doomed);
CREATE TABLE child () INHERITS (parent);
CREATE TYPE wrapper AS (rows child[]);
CREATE TABLE holder (w wrapper);
CREATE VIEW shown AS SELECT 1 AS a;
SELECT change, outcome('CREATE INDEX of_child ON child (schottky_key(child))', change) FROM unnest(ARRAY[
  'ALTER TABLE child ADD more int', 'ALTER TABLE parent ADD more int', 'ALTER TABLE parent DROP code',
  'DROP DOMAIN doomed CASCADE', 'ALTER TABLE parent RENAME id TO number', 'ALTER TABLE child ALTER id SET NOT NULL',
  'ALTER TABLE ONLY days ADD more int']) AS change;
SELECT change, outcome('CREATE INDEX of_holder ON holder (schottky_key(w))', change) FROM unnest(ARRAY[
  'ALTER TYPE wrapper ADD ATTRIBUTE more int', 'ALTER TYPE wrapper DROP ATTRIBUTE rows', 'ALTER TABLE child ADD more int',
  'ALTER TYPE wrapper RENAME ATTRIBUTE rows TO children', 'ALTER TABLE holder ADD more int', 'DROP TABLE child CASCADE']) AS change;
SELECT outcome('CREATE TABLE views (v shown); CREATE INDEX of_view ON views (schottky_key(v))',
               'CREATE OR REPLACE VIEW shown AS SELECT 1 AS a, 2 AS b');

-- A dependent that could never work is refused before it has rows.
CREATE TABLE documents (body json);
CREATE INDEX ON documents (schottky_key(body));

-- An index counts even if its concurrent build failed, since REINDEX can revive it.
CREATE UNIQUE INDEX CONCURRENTLY built_concurrently ON days (substr(schottky_key(ARRAY[mood]), 1, 1));
ALTER TYPE mood ADD VALUE 'mid' BEFORE 'hi';
DROP INDEX built_concurrently;

-- With no dependent the change passes, and keys that were folded into plans go with it.
PREPARE folded AS SELECT schottky_key('hi'::mood), length(schottky_key('(1,)'::diary));
CREATE FUNCTION folded() RETURNS bytea LANGUAGE plpgsql AS $$ BEGIN RETURN schottky_key('hi'::mood); END $$;
EXECUTE folded;
SELECT folded();
-- So many that the server renumbers the labels.
SELECT format('ALTER TYPE mood ADD VALUE %L BEFORE ''hi''', n) FROM generate_series(1, 40) AS n \set ECHO none \gexec
\set ECHO all
EXECUTE folded;
SELECT folded();

CREATE TYPE single AS (a int);
PREPARE folded_row AS SELECT schottky_key(x) FROM (VALUES ('(1)'::single)) AS v (x);
EXECUTE folded_row;
ALTER TYPE single DROP ATTRIBUTE a;
-- The statement is analysed again, and its literal no longer fits.
\set VERBOSITY sqlstate
EXECUTE folded_row;
\set VERBOSITY terse

-- A change made behind the guard's back stops encoding until the keys are rebuilt.
CREATE INDEX days_key ON days (schottky_key(mood));
ALTER TABLE days ADD key bytea GENERATED ALWAYS AS (schottky_key(mood)) STORED;
SELECT schottky_define('mood_key', 'mood mood');
CREATE FUNCTION complain() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE $$a trigger ran$$; END';
CREATE TRIGGER complain BEFORE UPDATE ON days EXECUTE FUNCTION complain();
ALTER TABLE days ENABLE ALWAYS TRIGGER complain;
ALTER EVENT TRIGGER schottky_ddl_start DISABLE;
ALTER TYPE mood ADD VALUE 'lowest' BEFORE 'low';
ALTER EVENT TRIGGER schottky_ddl_start ENABLE ALWAYS;
\set VERBOSITY default
SELECT id FROM days WHERE schottky_key(mood) = schottky_key('hi'::mood);
SELECT stale, reason FROM schottky_definitions WHERE name = 'mood_key';
SET client_min_messages = error;
SELECT schottky_refresh();
SET enable_seqscan = off;
SELECT id, key = schottky_key(mood) AS recomputed FROM days WHERE schottky_key(mood) = mood_key('hi');
SELECT stale, (SELECT tgenabled FROM pg_trigger WHERE tgname = 'complain') FROM schottky_definitions WHERE name = 'mood_key';
SELECT schottky_refresh();
