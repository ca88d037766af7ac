-- schottky_verify, schottky_expression, schottky_query and schottky_describe.
\set SHOW_CONTEXT never
\pset format unaligned
CREATE SCHEMA test_verify;
SET search_path = test_verify, public;

CREATE TYPE mood AS ENUM ('low', 'high');
CREATE TABLE "Events" (id int, account bigint, price numeric, name text, "Mood" mood, query tsquery);
INSERT INTO "Events" VALUES (1, -1, 1.0, 'b', 'high', 'a'), (2, 1, 1.00, 'a', 'low', 'a:*'), (3, 1, NULL, 'B', NULL, 'b');

SELECT * FROM schottky_verify('"Events"', 'account, price DESC NULLS LAST, name COLLATE "POSIX", "Mood", query');
SELECT ok, rows, duplicates FROM schottky_verify(E' select * FROM "Events";\r\n', E'2 Desc -- by account\r\n');
SELECT ok, rows FROM schottky_verify('VALUES (1), (2)', 'ROW(column1, ROW(-column1)), random(), column1 USING >');
SELECT ok, rows FROM schottky_verify('SELECT 1 AS n WHERE false', 'n');

-- Each kind of wrong key is caught.
SELECT kind, ok, misordered, wrong_ties, wrong_decodes
FROM (VALUES ('right', 'account, id', 'schottky_key(account, id)'),
             ('reversed', 'id', 'schottky_key(schottky_desc(id))'),
             ('unsigned', 'account', 'int8send(account)'),
             ('ties too much', 'account, id', 'schottky_key(account)'),
             ('ties too little', 'price', 'schottky_key(price::text)'),
             ('wrong width', 'id', 'schottky_key(id::bigint)'),
             ('wrong value', 'id', 'schottky_key(id + 1)'),
             ('missing', 'id', 'nullif(schottky_key(id), schottky_key(2))')) AS tried (kind, order_by, key),
     schottky_verify('"Events"', order_by, key);
SELECT first_fault FROM schottky_verify('"Events"', 'id', 'schottky_key(nullif(id, 2))');
SELECT first_fault FROM schottky_verify('"Events"', 'id, name', 'CASE id WHEN 2 THEN ''\x00'' ELSE schottky_key(id, name) END');

-- Anything beyond one source, one ORDER BY list and one expression is refused.
\set VERBOSITY terse
SELECT schottky_verify('"Events"; DROP TABLE "Events"', 'id');
SELECT schottky_verify('SELECT 1 AS id; SELECT 2', 'id');
SELECT schottky_verify('"Events" LIMIT 1', 'id');
SELECT schottky_verify('"Events"', 'id LIMIT 1');
SELECT schottky_verify('"Events"', 'id FOR UPDATE');
SELECT schottky_verify('"Events"', 'id; DELETE FROM "Events"');
SELECT schottky_verify('"Events"', '''id''');
SELECT schottky_verify('"Events"', 'count(*)');
SELECT schottky_verify('"Events"', 'name USING ~<~');
SELECT schottky_verify('"Events"', 'id', 'NULL::bytea FROM pg_authid');
SELECT schottky_verify('"Events"', 'id', 'name');
SELECT schottky_verify('"Events"', NULL);
SELECT schottky_verify('events', 'id');

-- It only reads, and can be cancelled.
CREATE SEQUENCE counter;
SELECT schottky_verify('WITH gone AS (DELETE FROM "Events" RETURNING id) TABLE gone', 'id');
BEGIN;
SAVEPOINT before;
SELECT schottky_verify('"Events"', 'nextval(''counter'')');
ROLLBACK TO before;
SELECT ok, nextval('counter') AS writable_again FROM schottky_verify('"Events"', 'id');
SET LOCAL statement_timeout = '50ms';
SELECT schottky_verify('SELECT generate_series(1, 1e9) AS n', 'n');
ROLLBACK;
\set VERBOSITY default

SELECT schottky_expression('"Events"', 'ID, price desc, "Mood" nulls first, name, id DESC') AS expression
UNION ALL SELECT schottky_expression('"Events"', 'name, lower(name) COLLATE "C" DESC NULLS LAST')
UNION ALL SELECT schottky_expression('SELECT 1::schottky_uint2_t AS port', 'port DESC');
SELECT schottky_query('"Events"', 'account DESC, id', 'name || ''; --''') AS query \gset
SELECT key = schottky_key(schottky_desc(field_1), field_2) AS key, value FROM (:query) AS q;

SELECT jsonb_pretty(schottky_describe('"Events"', '"Mood" DESC, ARRAY[name], query') - 'versions' - 'fingerprint');
SELECT schottky_describe('SELECT ROW(1) AS r', 'coalesce(r, r)');

-- The fingerprint follows the bytes, and not the names.
CREATE TYPE same_mood AS ENUM ('low', 'high');
CREATE TYPE other_mood AS ENUM ('high', 'low');
SELECT string_agg(order_by, ' | ' ORDER BY place) AS same_fingerprint
FROM unnest(ARRAY['id', 'id + 1', 'id DESC', 'id NULLS FIRST', 'account', 'id, account', 'account, id', 'ARRAY[id]', 'ROW(id)',
                  'name', 'name::varchar COLLATE "POSIX"', 'name::bpchar', '"Mood"', 'name::same_mood', 'name::other_mood'])
     WITH ORDINALITY AS tried (order_by, place)
GROUP BY schottky_describe('"Events"', order_by) ->> 'fingerprint' ORDER BY min(place);
