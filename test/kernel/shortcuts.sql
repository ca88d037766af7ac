-- Prints the values whose keys differ between a fast path and a plain one.
CREATE EXTENSION citext;
SELECT setseed(0.16) \g /dev/null

CREATE FUNCTION letters(length int, alphabet text) RETURNS text VOLATILE RETURN (
  SELECT coalesce(string_agg(substr(alphabet, 1 + (random() * (length(alphabet) - 1))::int, 1), ''), '')
  FROM generate_series(1, length));

CREATE TABLE samples AS
SELECT n::int8 AS big, (n >> 32)::int4 AS medium, (n >> 48)::int2 AS small, (n & 4294967295)::oid AS id,
       (n >> 56)::int::"char" AS letter, time '0:00' + (n % 86400) * interval '1 s' AS clock,
       (ARRAY[date '2000-01-01' + (n % 99999)::int, 'infinity', '-infinity', '4714-11-24 BC', '5874897-12-31', NULL])[1 + i % 6] AS day,
       (ARRAY[timestamp '2000-01-01' + n % 999999 * interval '1 h', 'infinity', '-infinity', '4714-11-24 BC',
              '294276-12-31 23:59:59.999999', NULL, '2000-01-01'])[1 + i % 7] AS moment,
       CASE WHEN i % 11 > 0 THEN letters(CASE WHEN i % 500 = 1 THEN 40000 ELSE i % 141 END, 'abcdefghé') END COLLATE "C" AS word,
       decode(letters(2 * (i % 137), CASE WHEN i % 2 = 0 THEN '0f' ELSE '0123456789abcdef' END), 'hex') AS bytes
FROM generate_series(1, 3000) AS i,
     LATERAL (SELECT CASE i WHEN 1 THEN 1::int8 << 63 WHEN 2 THEN ~(1::int8 << 63)
                            ELSE hashint8extended(i, 0) >> i % 64 END) AS number (n);
UPDATE samples SET word = translate(word, 'é', 'e') WHERE medium % 3 = 0;
UPDATE samples SET word = repeat('a', 5000) WHERE medium % 97 = 5;

-- A float is not flat, so every field after it is written by its codec.
SELECT format($$SELECT 'fields', %1$s FROM samples
                WHERE schottky_key(0::float4) || schottky_key(%2$s) <> schottky_key(0::float4, %2$s)$$,
              fields, regexp_replace(fields, '\w+', wrapper, 'g'))
FROM unnest(ARRAY['big', 'medium', 'small', 'id', 'letter', 'clock', 'day', 'moment', 'word', 'bytes',
                  'small, bytes, big, word, moment, medium, word, day, id']) AS fields,
     unnest(ARRAY['\&', 'schottky_desc(\&)', $$schottky_asc(\&, 'nulls first')$$]) AS wrapper \gexec

-- An array's key is put together from those of its parts.
CREATE FUNCTION escaped(key bytea) RETURNS bytea
RETURN '\x00'::bytea || decode(regexp_replace(regexp_replace(encode(key, 'hex'), '..', '\& ', 'g'), '00 ', '00ff', 'g'), 'hex') || '\x0000'::bytea;

SELECT format($$SELECT 'array', list FROM generate_series(1, 260, 3) AS count,
                  LATERAL (SELECT array_agg(v) AS list, string_agg(schottky_key(v), '') AS elements
                           FROM (SELECT %1$s AS v FROM samples WHERE %1$s IS NOT NULL LIMIT count) AS first) AS made
                WHERE schottky_key(list) <> escaped(escaped(elements) || schottky_key(count, 1, count, 1))$$, element)
FROM unnest(ARRAY['big', 'medium', 'small', 'id', 'letter', 'clock', 'day', 'moment',
                  'big::float4', 'big::float8', '(big > 0)']) AS element \gexec

SELECT 'citext', word
FROM generate_series(0, 1999) AS i,
     letters(i % 100, '@AMZ[`az{ 0' || chr(127) || CASE WHEN i % 7 = 0 THEN 'É' ELSE '' END) AS word
WHERE encode(schottky_key(word::citext), 'hex') <> encode(schottky_key(lower(word)), 'hex');
