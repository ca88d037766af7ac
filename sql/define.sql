-- schottky_define and schottky_drop.
\set SHOW_CONTEXT never
\pset format unaligned
CREATE SCHEMA test_define;
SET search_path = test_define, public;

SELECT schottky_define('event_key', 'account bigint, at timestamptz DESC, name text COLLATE "C"');
SELECT oid::regprocedure FROM pg_proc WHERE pronamespace = 'test_define'::regnamespace ORDER BY proname, pronargs;
SELECT name, fields, stale, reason,
       fingerprint = schottky_describe('SELECT 1::int8, now(), ''''::text', '1, 2 DESC, 3') ->> 'fingerprint' AS described
FROM schottky_definitions WHERE schema = 'test_define'::regnamespace;

-- Literals and parameters take the declared types.
SELECT event_key(42, '2030-01-01Z', 'Ada') = schottky_key(42::int8, schottky_desc(timestamptz '2030-01-01Z'), 'Ada'::text) AS whole,
       event_key(42::int2) = schottky_key(42::int8) AS prefix,
       event_key(NULL, NULL) = '\x0100' AS nulls,
       event_key_decode(event_key(42, '2030-01-01Z', 'Ada')) = (42, '2030-01-01Z', 'Ada')::event_key_fields AS decoded;

CREATE TABLE events (account int, at timestamptz, name varchar(20));
INSERT INTO events SELECT i % 100, timestamptz '2030-01-01Z' + i * interval '1 hour', i FROM generate_series(1, 10000) AS i;
CREATE INDEX ON events (event_key(account, at, name));
ANALYZE events;
SET enable_bitmapscan = off;
SET plan_cache_mode = force_generic_plan;
PREPARE during (int, timestamptz, timestamptz) AS
  SELECT name FROM events, event_key_bounds_at($1, $2, $3) AS span
  WHERE event_key(account, at, name) >= span.start AND event_key(account, at, name) < span.stop;
EXPLAIN (COSTS OFF) EXECUTE during(7, NULL, NULL);
EXECUTE during(7, '2030-01-01 07:00Z', '2030-01-09 15:00Z');

-- Spelling is SQL's. A typmod or domain applies when decoding, and never to an argument.
CREATE DOMAIN cents AS numeric(6, 2) NOT NULL;
SELECT schottky_define(' Test_Define . "Odd key" ', E'"Low;" Numeric ( 6, 2 ) desc  NULLS last, -- why, indeed\r\n'
                       'low cents, port schottky_uint2_t DESC, code char(2), query tsquery');
SELECT "Odd key"(1.005, 1.005, 80, 'abc') = schottky_key(schottky_desc(1.005, 'nulls last'), 1.005, schottky_uint2(80, 'desc'), 'abc'::bpchar) AS unrounded;
SELECT "Low;", low, port, code, pg_typeof(query) FROM "Odd key_decode"("Odd key"(1.5, 2, 80, 'a', 'q'));
SELECT ("Odd key_bounds_port"(1, 1, NULL, 80, '[]')).start = "Odd key"(1, 1, 80) AS width;

\set VERBOSITY terse
SELECT schottky_define('event_key', 'account bigint');
SELECT schottky_define('bad', '');
SELECT schottky_define('bad', 'account');
SELECT schottky_define('bad', 'a int + 1');
SELECT schottky_define('bad', 'a int; DROP TABLE events');
SELECT schottky_define('bad', 'a int LIMIT 1');
SELECT schottky_define('bad', 'a int COLLATE "C"');
SELECT schottky_define('bad', 'a json');
SELECT schottky_define('bad', 'a record');
SELECT schottky_define('bad; name', 'a int');
SELECT schottky_define(repeat('n', 60), 'a int');
SELECT schottky_drop('bad');
SELECT schottky_drop('event_key');
\set VERBOSITY default

DEALLOCATE during;
DROP TABLE events;
SELECT schottky_drop('Event_Key'), schottky_drop('test_define."Odd key"');
SELECT count(*) AS left_behind FROM pg_proc WHERE pronamespace = 'test_define'::regnamespace;
