-- Format 1, for the types that the vectors leave out. A change here breaks stored keys.
\set SHOW_CONTEXT never
\pset format unaligned
CREATE SCHEMA test_golden;
SET search_path = test_golden, public;

SET client_min_messages = warning;
CREATE EXTENSION citext;
CREATE EXTENSION hstore;
CREATE EXTENSION isn;
CREATE EXTENSION ltree;
CREATE TYPE mood AS ENUM ('low', 'high');
CREATE TYPE pair AS (n int2, label text);

-- The payloads are worked out from docs/format.md. bytes() is its escaping.
CREATE FUNCTION bytes(hex text) RETURNS text
RETURN (SELECT coalesce(string_agg(CASE byte[1] WHEN '00' THEN '00ff' ELSE byte[1] END, ''), '')
        FROM regexp_matches(hex, '[0-9a-f]{2}', 'g') AS byte) || '0000';

SELECT name, key FROM (VALUES
  ('"char"', schottky_key('\377'::"char"), 'ff'),
  ('name', schottky_key('Ab'::name), bytes('4162')),
  ('varchar', schottky_key('A '::varchar), bytes('4120')),
  ('regclass', schottky_key('pg_class'::regclass), '000004eb'),
  ('tid', schottky_key('(2147483648,3)'::tid), '0000800000000003'),
  ('bit', schottky_key(B'101'), bytes('00' || bytes('a0') || '00 0000000000000003')),
  ('enum', schottky_key('high'::mood), '00000001'),
  ('record', schottky_key(ROW(1, NULL)::pair), bytes('00 8001 01')),
  ('anonymous record', schottky_key(ROW(true, 'a'::text)), bytes('00 01 00' || bytes('61'))),
  ('int2vector', schottky_key('7'::int2vector),
   bytes('00' || bytes('00 8007') || '00 80000001 00 80000001 00 80000001 00 80000000')),
  ('empty int2vector', schottky_key(''::int2vector),
   bytes('00' || bytes('') || '00 80000000 00 80000001 00 80000000 00 80000000')),
  ('oidvector', schottky_key('9 256'::oidvector), bytes('03 00000009 00000100')),
  ('long oidvector', schottky_key(repeat('0 ', 240)::oidvector), bytes('f1f0' || repeat('00000000', 240))),
  ('longer oidvector', schottky_key(repeat('0 ', 256)::oidvector), bytes('f20100' || repeat('00000000', 256))),
  ('jsonb []', schottky_key('[]'::jsonb), bytes('01')),
  ('jsonb scalar', schottky_key('"a"'::jsonb), bytes('03 6100')),
  ('jsonb', schottky_key('{"bb": [null, false, true, []], "c": -1.5}'::jsonb),
   bytes('08 03  6300 04 01 7fffffff fdf9 ff  626200 07 05 02 05 06 07 01')),
  ('tsvector', schottky_key('a:2A,3 b'::tsvector), bytes('12 03  01 6100 fc fff4 fff3  02 6200')),
  ('tsquery', schottky_key(''::tsquery), bytes('01 01')),
  ('citext', schottky_key('AB'::citext), bytes('6162')),
  ('ltree', schottky_key('a.bc'::ltree), bytes('61 01 6263')),
  ('hstore', schottky_key('bb=>NULL, a=>xy'::hstore), bytes('61 7879 6262 00 03  02 05  03 02')),
  ('isn', schottky_key('978-0-393-04002-9!'::isbn13), to_hex((9780393040029 * 2 + 1) | (1::bigint << 63)))
) AS golden (name, key, payload)
WHERE key <> decode('00' || payload, 'hex');

-- An operand's CRC is the server's, so only its place is fixed here.
SELECT encode(schottky_key('!a <2> b'::tsquery), 'hex')
       ~ '(?x)^00 05 05 01 05 .{8} 6200ff 04 05 .{8} 6100ff 7ffd 0000$' AS tsquery;

-- Stores keep fingerprints too.
SELECT schottky_describe('SELECT 1::int8 AS a, ARRAY[''low''::mood] AS b, ''''::text AS c', 'a, b DESC, c') ->> 'fingerprint'
       = left(encode(sha256('format 1, ASC NULLS LAST int8(), DESC NULLS FIRST array(enum(3:low4:high)), '
                            'ASC NULLS LAST text(UTF8;bytewise;)'), 'hex'), 32) AS fingerprint;

DROP EXTENSION citext, hstore, isn, ltree;
