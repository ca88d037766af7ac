-- schottky_key, its wrappers and the typed encoders.
\set SHOW_CONTEXT never
\pset format unaligned
CREATE SCHEMA test_encode;
SET search_path = test_encode, public;

-- A bare argument is ASC NULLS LAST, and schottky_desc is DESC NULLS FIRST.
SELECT schottky_key(42::bigint, schottky_desc('Ada'::text)) = '\x00800000000000002a01be9b9effff' AS example,
       schottky_key(NULL::int) AS bare,
       schottky_key(schottky_asc(NULL::int, 'nulls first')) AS asc_first,
       schottky_key(schottky_desc(NULL::int)) AS desc_default,
       schottky_key(schottky_desc(NULL::int, 'DESC NULLS LAST')) AS desc_last;

-- Fields are copied as they are, whatever SQL they pass through.
CREATE TABLE pairs AS SELECT 1 AS a, 'x'::text AS b, 'desc'::schottky_ordering AS direction;
SELECT schottky_key(schottky_asc(a) || schottky_desc(b)) = schottky_key(a, schottky_desc(b)) AS concatenated,
       schottky_key(CASE WHEN a > 0 THEN schottky_desc(a) END) = schottky_key(schottky_desc(1)) AS in_case,
       schottky_key(coalesce(schottky_asc(a), schottky_desc(a))) = schottky_key(1) AS in_coalesce,
       schottky_key(schottky_int4(a, direction)) = schottky_key(schottky_desc(1)) AS order_from_column,
       schottky_key(schottky_key(a)::schottky_field) = schottky_key(a) AS raw,
       length(schottky_key(schottky_key(a))) > length(schottky_key(a)) AS bytea_is_a_value,
       length(schottky_asc(a)) = 5 AS casts_to_bytea
FROM pairs;
SELECT schottky_key(a, NULL::schottky_field) FROM pairs;
SELECT schottky_desc(schottky_asc(1));
SELECT schottky_key(schottky_desc(schottky_asc(a))) FROM pairs;
SELECT schottky_key(schottky_asc(a) OPERATOR(pg_catalog.||) schottky_desc(b)) FROM pairs;

-- Orderings are spelled as in SQL.
SELECT E' ASC ,desc\r\n\tNulls  LAST,nulls first '::schottky_ordering;
SELECT 'ascending'::schottky_ordering;
SELECT 'asc,'::schottky_ordering;
SELECT 'asc desc'::schottky_ordering;
SELECT 'nulls'::schottky_ordering;
SELECT schottky_desc(1, 'asc');
SELECT schottky_key(schottky_asc(a, 'desc nulls last')) FROM pairs;
SELECT schottky_int4(1, 'asc, asc');
SELECT schottky_int4(1, NULL);

-- Untyped literals and NULLs are refused.
SELECT schottky_key('2030-01-01');
SELECT schottky_key(a, NULL) FROM pairs;
SELECT schottky_desc('x');

-- VARIADIC gives one field for each element.
SELECT schottky_key(VARIADIC ARRAY[1, NULL, 3]) = schottky_key(1, NULL::int, 3) AS elements,
       schottky_key(VARIADIC ARRAY[schottky_desc(a), schottky_asc(b)]) = schottky_key(schottky_desc(a), b) AS fields,
       schottky_key(VARIADIC '{}'::int[]) = '' AS empty
FROM pairs;
SELECT schottky_key(VARIADIC NULL::int[]);

-- Typed encoders pin the type.
SELECT schottky_key(schottky_int8(a)) = schottky_key(1::bigint) AS widened,
       schottky_key(schottky_date('2030-01-01', 'desc')) = schottky_key(schottky_desc(date '2030-01-01')) AS literal,
       schottky_key(schottky_bpchar('x  ')) = schottky_key(b) AS trimmed,
       schottky_key(schottky_numeric(NULL)) = '\x01' AS null_field
FROM pairs;
SELECT count(*) AS typed_encoders FROM pg_proc WHERE prosrc = 'schottky_typed_field';

-- The widths that SQL lacks.
SELECT schottky_int1(-128), schottky_uint1(255), schottky_uint2(258, 'desc'), schottky_uint4(4294967295),
       schottky_uint8(18446744073709551615), schottky_int16(-170141183460469231731687303715884105728);
SELECT schottky_int1(128);
SELECT schottky_uint4(-1);
SELECT schottky_uint8(18446744073709551616);
SELECT schottky_uint8(-1);
SELECT schottky_int16(1.5);
SELECT schottky_int16('NaN');
SELECT schottky_key(7::schottky_uint4_t);
SELECT schottky_desc(7::schottky_uint4_t);
SELECT schottky_key(ROW(7::schottky_uint4_t));

-- A domain has the key of its base type.
CREATE DOMAIN price AS numeric(6, 2) CHECK (VALUE > 0);
SELECT schottky_key(7.5::price) = schottky_key(7.5) AS domain;

-- Every encoder is IMMUTABLE, PARALLEL SAFE and not STRICT, and all that users call has a comment.
SELECT DISTINCT provolatile, proparallel, proisstrict FROM pg_proc
WHERE prosrc IN ('schottky_key', 'schottky_asc', 'schottky_desc', 'schottky_typed_field', 'schottky_sized_field');
SELECT proname AS without_comment FROM pg_proc
WHERE proname LIKE 'schottky%' AND obj_description(oid, 'pg_proc') IS NULL
  AND proname !~ '_(in|out|recv|send|cat|support)$|_ddl_|_list_';

-- No setting changes a key.
CREATE TABLE sensitive AS
SELECT timestamptz '2030-01-01 00:00:00.000101Z' AS at, 0.1::float8 + 0.2 AS x, interval '1 mon' AS span;
SELECT schottky_key(at, x, span)::text AS before FROM sensitive \gset
SET TimeZone = 'Asia/Kathmandu'; SET DateStyle = 'German'; SET IntervalStyle = 'iso_8601'; SET extra_float_digits = -5;
SELECT schottky_key(at, x, span) = :'before' AS unchanged FROM sensitive;

-- Compressed and out-of-line values.
CREATE TABLE toasted (packed text, outside bytea, digits numeric);
ALTER TABLE toasted ALTER outside SET STORAGE EXTERNAL;
INSERT INTO toasted VALUES (repeat('ab', 50000), decode(repeat('00ff01', 30000), 'hex'), repeat('12', 9000)::numeric);
SELECT schottky_key(packed, outside, digits) =
       schottky_key(repeat('ab', 50000), decode(repeat('00ff01', 30000), 'hex'), repeat('12', 9000)::numeric) AS toasted
FROM toasted;

-- Every spelling of a key is planned as one call, and so finds the same index.
CREATE TABLE events (account bigint, at date, name text,
                     key bytea GENERATED ALWAYS AS (schottky_key(account, schottky_desc(at), name)) STORED);
INSERT INTO events SELECT i % 50, date '2030-01-01' + i, 'n' || i FROM generate_series(1, 5000) AS i;
CREATE INDEX ON events (schottky_key(account, schottky_desc(at), name));
ANALYZE events;
EXPLAIN (COSTS OFF) SELECT name FROM events
WHERE schottky_key(schottky_int8(account), schottky_date(at, 'desc'), schottky_asc(name)) = '\x00';

SET plan_cache_mode = force_generic_plan;
PREPARE find (bigint, date, text) AS SELECT name FROM events WHERE key = schottky_key($1, schottky_desc($2), $3);
EXECUTE find(7, '2030-01-08', 'n7');

-- One PL/pgSQL expression may meet records of several shapes.
CREATE FUNCTION key_of_first_row(query text) RETURNS bytea LANGUAGE plpgsql AS $$
DECLARE found record;
BEGIN EXECUTE query INTO found; RETURN schottky_key(found); END $$;
SELECT key_of_first_row('SELECT 1') = schottky_key(ROW(1)) AS one,
       key_of_first_row('SELECT 1.5, true') = schottky_key(ROW(1.5, true)) AS other;

SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0;
EXPLAIN (COSTS OFF) SELECT count(*) FROM events WHERE schottky_key(account, schottky_desc(at), name) = key;
SELECT count(*) FROM events WHERE schottky_key(account, schottky_desc(at), name) = key;
