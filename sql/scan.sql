-- Prefixes, bounds and paging.
\set SHOW_CONTEXT never
\pset format unaligned
CREATE SCHEMA test_scan;
SET search_path = test_scan, public;

SELECT schottky_prefix_end('\x12ff34ff'), schottky_prefix_end('\xffff') IS NULL AS all_ff, schottky_prefix_end('') IS NULL AS empty;

-- Bounds hold exactly the rows of the same WHERE clause, in every order and with any ends.
CREATE TABLE words AS SELECT unnest('{"",a,"a ",ab,b,NULL}'::text[]) AS word;
SELECT count(*) AS checked, count(*) FILTER (WHERE (key >= start AND key < stop) <> wanted OR start > stop) AS wrong
FROM words AS value, words AS low, words AS high, unnest('{254,255,256,NULL}'::int[]) AS account,
     unnest('{[),[],(),(]}'::text[]) AS brackets,
     unnest('{asc,desc,asc nulls first,desc nulls last}'::schottky_ordering[]) AS ordering,
     schottky_key(account, schottky_text(value.word, ordering), -1) AS key,
     schottky_bounds(schottky_key(255), low.word, high.word, ordering, brackets),
     coalesce(account = 255 AND value.word IS NOT NULL
       AND (low.word IS NULL OR value.word > low.word OR value.word = low.word AND brackets LIKE '[_')
       AND (high.word IS NULL OR value.word < high.word OR value.word = high.word AND brackets LIKE '_]'), false) AS wanted;
SELECT * FROM schottky_bounds('', 1::int2, NULL);
SELECT * FROM schottky_bounds('', NULL, NULL, 'desc');
SELECT * FROM schottky_bounds('', 1::schottky_uint1_t, 255::schottky_uint1_t, bounds => '( ]');
SELECT * FROM schottky_bounds(NULL, 1, 2);
SELECT * FROM schottky_bounds('', 1, 2::bigint);
SELECT * FROM schottky_bounds('', date '2030-01-01', '2031-01-01');
SELECT * FROM schottky_bounds('', 1, 2, 'asc', '[[');

CREATE TABLE events (id int, account int, score int,
                     key bytea GENERATED ALWAYS AS (schottky_key(account, schottky_desc(score, 'nulls last'), id)) STORED);
INSERT INTO events SELECT i, i % 300, nullif(i % 3, 0) * (i % 7) FROM generate_series(1, 30000) AS i;
CREATE INDEX ON events (key);
ANALYZE events;
SET enable_bitmapscan = off;

-- schottky_starts_with is an index condition, with a constant or a parameter.
EXPLAIN (COSTS OFF) SELECT id FROM events WHERE schottky_starts_with(key, schottky_key(255));
SET plan_cache_mode = force_generic_plan;
PREPARE starting (bytea) AS SELECT count(id) FROM events WHERE schottky_starts_with(key, $1);
EXPLAIN (COSTS OFF) EXECUTE starting('');
EXECUTE starting(schottky_key(255));
EXECUTE starting('');
EXECUTE starting(NULL);

-- Even for bytes that are no key, and that compress to fit an index.
CREATE TABLE raw AS SELECT decode(repeat('ff', n), 'hex') AS bytes FROM unnest('{0,1,2,100000}'::int[]) AS n;
CREATE INDEX ON raw (bytes);
SET enable_seqscan = off;
PREPARE raw_starting (bytea) AS SELECT count(*) FROM raw WHERE schottky_starts_with(bytes, $1);
EXECUTE raw_starting('\xffff');
RESET enable_seqscan;

-- A page is one index condition and no sort, in either direction.
PREPARE next_page (bytea) AS SELECT id FROM events WHERE key > $1 ORDER BY key LIMIT 50;
PREPARE previous_page (bytea) AS SELECT id FROM events WHERE key < $1 ORDER BY key DESC LIMIT 50;
EXPLAIN (COSTS OFF) EXECUTE next_page('');
EXPLAIN (COSTS OFF) EXECUTE previous_page('');
WITH RECURSIVE pages (number, ids, last) AS (
  SELECT 0, '{}'::int[], ''::bytea
  UNION ALL
  SELECT number + 1, page.* FROM pages, LATERAL (
    SELECT array_agg(id ORDER BY key), (array_agg(key ORDER BY key DESC))[1]
    FROM (SELECT * FROM events WHERE key > last ORDER BY key LIMIT 997) AS found) AS page
  WHERE last IS NOT NULL)
SELECT array_agg(id ORDER BY number, place) = ARRAY(SELECT id FROM events ORDER BY account, score DESC NULLS LAST, id) AS paged
FROM pages, unnest(ids) WITH ORDINALITY AS page (id, place);

-- A table partitioned by key is pruned.
CREATE TABLE parts (account int, id int) PARTITION BY RANGE (schottky_key(account, schottky_desc(id)));
CREATE TABLE parts_low PARTITION OF parts FOR VALUES FROM (MINVALUE) TO (schottky_key(100));
CREATE TABLE parts_high PARTITION OF parts FOR VALUES FROM (schottky_key(100)) TO (MAXVALUE);
INSERT INTO parts VALUES (99, NULL), (100, NULL), (NULL, 1) RETURNING tableoid::regclass, account;
EXPLAIN (COSTS OFF) SELECT * FROM parts WHERE schottky_starts_with(schottky_key(account, schottky_desc(id)), schottky_key(99));
