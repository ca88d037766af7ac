-- Seeded tables for the sort's tests.
SELECT setseed(0.25);

CREATE FUNCTION random_below(bound int) RETURNS int RETURN floor(random() * bound);
CREATE FUNCTION random_hex(length int) RETURNS text
  RETURN (SELECT left(string_agg(md5(random()::text), ''), length)
          FROM generate_series(0, length / 32));
-- Makes any bytes a key.
CREATE FUNCTION raw_key(bytes bytea) RETURNS bytea IMMUTABLE PARALLEL SAFE
  RETURN CASE WHEN bytes IS NOT NULL THEN schottky_key(coalesce(bytes, '')::schottky_field) END;

-- A column for each way in which a value can be stored, and more of them than one byte of NULLs.
CREATE TABLE items AS
SELECT id, nullif(random_below(50) - 25, 0)::int2 AS shelf,
       nullif(random_below(2000) - 1000, 7) * 4000000000 AS price,
       CASE WHEN random() < 0.9 THEN random_hex(random_below(12)) END AS name,
       CASE WHEN random() < 0.1 THEN random_hex(random_below(400)) END AS note,
       timestamptz '2030-01-01' + random_below(100000) * interval '1 min' AS at,
       nullif(random_below(3), 2)::bool AS sold, (random_below(128) - 128)::"char" AS grade,
       (random() - 0.5)::float4 AS weight, random_below(99) * interval '1 day 1 s' AS age,
       md5(id::text)::uuid AS tag, random_hex(5)::name AS label, ('(1,' || id || ')')::tid AS place,
       array_fill(random(), ARRAY[random_below(20)]) AS samples
FROM generate_series(1, 6000) AS id;

CREATE TABLE shapes AS
SELECT shape, id, bytes
FROM generate_series(1, 4000) AS id,
LATERAL (VALUES
  ('sorted', int4send(id)),
  ('reversed', int4send(-id)),
  ('equal', 'the same key in every row, and longer than one window'),
  ('empty', ''),
  ('null', NULL),
  ('zeros', CASE WHEN id % 9 > 0 THEN decode(repeat('00', random_below(70)), 'hex') END),
  ('prefixed', (repeat('p', 300) || random_hex(id % 4))::bytea),
  ('nested', (repeat('n', id % 200) || random_hex(1))::bytea)
) AS made (shape, bytes);

-- Keys and rows larger than the least work_mem: compressed, external, and both.
CREATE TABLE wide AS
SELECT id, (repeat('k', random_below(3) * 45000) || random_hex(id % 3))::bytea AS bytes,
       CASE id % 4 WHEN 0 THEN repeat(md5(id::text), 200)
                   WHEN 1 THEN random_hex(9000)
                   WHEN 2 THEN repeat(random_hex(500), 400) END AS body
FROM generate_series(1, 48) AS id;

CREATE TABLE parts (LIKE items) PARTITION BY HASH (id);
CREATE TABLE parts_0 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE parts_1 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parts SELECT * FROM items;

CREATE VIEW keyed AS SELECT schottky_key(name, id) AS key, * FROM items;
CREATE VIEW guarded WITH (security_barrier) AS SELECT * FROM keyed WHERE sold;

CREATE TABLE indexed AS SELECT id, schottky_key(id) AS stored FROM items ORDER BY id;
CREATE INDEX ON indexed (schottky_key(id));

-- Returns an expanded array, which points into memory that the next call reuses.
CREATE FUNCTION expanded(id int) RETURNS int[] IMMUTABLE LANGUAGE plpgsql COST 1 AS $$
DECLARE
  result int[] := '{}';
BEGIN
  result[1] := id;
  result[3] := -id;
  RETURN result;
END $$;

CREATE FUNCTION sort_memory() RETURNS numeric
  RETURN (SELECT sum(total_bytes) FROM pg_backend_memory_contexts WHERE name = 'Schottky Sort');

VACUUM ANALYZE;
