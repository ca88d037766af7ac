-- schottky_decode and schottky_populate_record.
\set SHOW_CONTEXT never
\pset format unaligned
CREATE SCHEMA test_decode;
SET search_path = test_decode, public;

SELECT schottky_key(42::bigint, schottky_desc(NULL::date, 'nulls last'), schottky_desc('Ada'::text))::text AS key \gset
SELECT * FROM schottky_decode(:'key', 'asc, desc nulls last, desc') AS (account bigint, at date, name text);
SELECT * FROM schottky_decode(schottky_key(1, true)) AS (n int, yes boolean);
SELECT * FROM schottky_decode(NULL) AS (n int);
SELECT schottky_decode(:'key');
SELECT * FROM schottky_decode(:'key', 'asc') AS (account bigint, at date, name text);

-- A malformed key names the field, the offset and the likely mismatch.
SELECT * FROM schottky_decode(:'key') AS (account int, at date, name text);
\echo :LAST_ERROR_SQLSTATE
SELECT * FROM schottky_decode(:'key') AS (account bigint, at date);
SELECT * FROM schottky_decode(:'key') AS (account bigint, at date, name text);
SELECT * FROM schottky_decode('\x0080') AS (n int);
SELECT * FROM schottky_decode('\x00c3280000') AS (name text);
SELECT * FROM schottky_decode('\x006100ff0000') AS (name text);

-- A typmod may restore scale and padding, but not change the value.
SELECT * FROM schottky_decode(schottky_key(7.500, 7.500, 'a'::bpchar, ARRAY[1.5]))
  AS (plain numeric, scaled numeric(6, 2), padded char(3), elements numeric(3, 2)[]);
SELECT * FROM schottky_decode(schottky_key(7.505)) AS (price numeric(6, 2));
SELECT * FROM schottky_decode(schottky_key('ab '::text)) AS (code varchar(2));
SELECT * FROM schottky_decode(schottky_key('abc'::text)) AS (code varchar(2));
SELECT * FROM schottky_decode(schottky_key(time '12:00:00.5')) AS (at time(0));

-- Domains are checked at any depth.
CREATE DOMAIN positive AS int NOT NULL CHECK (VALUE > 0);
SELECT * FROM schottky_decode(schottky_key(-1)) AS (n positive);
SELECT * FROM schottky_decode(schottky_key(NULL::int)) AS (n positive);
SELECT * FROM schottky_decode(schottky_key(ARRAY[1, NULL])) AS (n positive[]);
SELECT * FROM schottky_decode(schottky_key(schottky_uint1(200), schottky_int16(-1e30), schottky_uint8(0)))
  AS (a schottky_uint1_t, b schottky_int16_t, c schottky_uint8_t);

CREATE EXTENSION isn;
CREATE DOMAIN barcode AS upc NOT NULL;
SELECT * FROM schottky_decode(schottky_key('000000000000'::barcode)) AS (code barcode);
DROP DOMAIN barcode;
DROP EXTENSION isn;

-- A nested record needs a named composite. Dropped columns take no field.
CREATE TABLE place (gone int, x int, gone_too int, label text);
ALTER TABLE place DROP gone, DROP gone_too;
SELECT * FROM schottky_decode(schottky_key(ROW(1, 'a'::text))) AS (spot place);
SELECT * FROM schottky_decode(schottky_key(ROW(1, 'a'::text))) AS (spot record);
SELECT * FROM schottky_populate_record(NULL::place, schottky_key(1, schottky_desc('a'::text)), 'asc, desc');
SELECT schottky_populate_record(ROW(0, 0.0), schottky_key(1, 2.5)) AS anonymous,
       schottky_populate_record(NULL::place, NULL) IS NULL AS null_key;
CREATE DOMAIN east AS place CHECK ((VALUE).x > 0);
SELECT schottky_populate_record(NULL::east, schottky_key(-1, 'a'::text));
SELECT schottky_populate_record(NULL::int, schottky_key(1));

-- What cannot be restored is an error, and can be read as bytea.
SELECT * FROM schottky_decode(schottky_key('a:*'::tsquery)) AS (query tsquery);
SELECT * FROM schottky_decode(schottky_key(ARRAY['a'::tsquery])) AS (queries tsquery[]);
SELECT schottky_key(payload, n) = schottky_key('a'::tsquery, 1) AS opaque
FROM schottky_decode(schottky_key('a:*'::tsquery, 1)) AS (payload bytea, n int);
SELECT * FROM schottky_decode(schottky_key('{}'::text)) AS (tree pg_node_tree);

-- An empty int2vector is not '{}'.
SELECT a = ''::int2vector::int2[] AS kept, a > '{}' AS after_empty
FROM schottky_decode(schottky_key(''::int2vector)) AS (a int2[]);
