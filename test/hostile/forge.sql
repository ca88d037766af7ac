-- Keys that no encoder writes. Each stands beside a valid one made in the same way, which shows
-- that it is refused for the one thing that differs.

-- A bytea field is also how a nested key is framed.
CREATE FUNCTION framed(hex text) RETURNS bytea RETURN schottky_key(decode(replace(hex, ' ', ''), 'hex'));
CREATE FUNCTION bare(hex text) RETURNS bytea RETURN decode('00' || replace(hex, ' ', ''), 'hex');

CREATE FUNCTION array_key(elements bytea, VARIADIC shape int[]) RETURNS bytea
  RETURN schottky_key(schottky_key(elements) || schottky_key(VARIADIC shape));

CREATE FUNCTION range_key(lower int, upper int, bounds text = '[)') RETURNS bytea
  RETURN schottky_key(schottky_key(true,
    schottky_key(true, schottky_key(lower), left(bounds, 1) = '('),
    schottky_key(false, schottky_key(upper), right(bounds, 1) = ']')));

CREATE TYPE dense_range AS RANGE (subtype = int);
CREATE DOMAIN positive AS int NOT NULL CHECK (VALUE > 0);
CREATE TYPE holder AS (amount positive);
CREATE TYPE positive_range AS RANGE (subtype = positive);

CREATE TABLE forgeries(fault text, type text, valid bytea, forged bytea, state text DEFAULT '22P03');

INSERT INTO forgeries VALUES
  ('unsorted keys', 'jsonb', framed('08 03 6100 02 6200 02'), framed('08 03 6200 02 6100 02')),
  ('a longer key first', 'jsonb', framed('08 03 6200 02 616100 02'), framed('08 03 616100 02 6200 02')),
  ('a repeated key', 'jsonb', framed('08 03 6100 02 6200 02'), framed('08 03 6100 02 6100 02')),
  ('the nested [] at the top', 'jsonb', framed('01'), framed('07 01')),
  ('the top-level [] nested', 'jsonb', framed('07 02 07 01'), framed('07 02 01')),
  ('NaN', 'jsonb', framed('04 02'), framed('04 05')),
  ('invalid text', 'jsonb', framed('03 c3a9 00'), framed('03 c3 00')),
  ('a padded count', 'jsonb', framed('07 02 02'), framed('07 f101 02')),
  ('a huge array', 'jsonb', framed('07 02 02'), framed('07 f40fffffff 02')),
  ('a huge object', 'jsonb', framed('08 01'), framed('08 f4ffffffff')),
  ('large arrays in one another', 'jsonb', framed(repeat('07 02', 1000) || '02'),
   framed(repeat('07 f3 0f4240', 1000) || repeat('02', 1000000))),

  ('inverted', 'int4range', range_key(1, 5), range_key(5, 1)),
  ('empty with bounds', 'dense_range', range_key(1, 1, '[]'), range_key(1, 1)),
  ('an inclusive end', 'int4range', range_key(1, 5), range_key(1, 5, '[]')),
  ('an exclusive start', 'int4range', range_key(1, 5), range_key(1, 5, '()')),
  ('a NULL bound', 'int4range', range_key(1, 5), range_key(1, NULL)),
  ('out of order', 'int4multirange', schottky_key(range_key(1, 2) || range_key(3, 4)),
   schottky_key(range_key(3, 4) || range_key(1, 2))),
  ('overlapping', 'int4multirange', schottky_key(range_key(1, 2) || range_key(3, 5)),
   schottky_key(range_key(1, 4) || range_key(3, 5))),
  ('adjacent', 'dense_multirange', schottky_key(range_key(1, 2) || range_key(2, 3, '()')),
   schottky_key(range_key(1, 2) || range_key(2, 3))),
  ('an empty member', 'int4multirange', schottky_key(range_key(1, 2)),
   schottky_key(schottky_key('empty'::int4range))),

  ('a wrong count', 'int[]', array_key(schottky_key(7), 1, 1, 1, 1), array_key(schottky_key(7), 2, 1, 2, 1)),
  ('a huge count', 'int[]', array_key('', 0, 0), array_key('', 2147483647, 1, 2147483647, 0)),
  ('seven dimensions', 'int[]', array_key('\x01', VARIADIC '{1,6}' || array_fill(1, '{12}')),
   array_key('\x01', VARIADIC '{1,7}' || array_fill(1, '{14}'))),
  ('a negative rank', 'int[]', array_key('', 0, 0), array_key('', 0, -1)),
  ('negative lengths', 'int[]', array_key('\x01', 1, 2, 1, 1, 1, 1), array_key('\x01', 1, 2, -1, -1, 1, 1)),
  ('lengths that wrap', 'int[]', array_key('', 0, 0), array_key('', 0, 2, 65536, 65536, 1, 1)),
  ('a bound that wraps', 'int[]', array_key('\x01', 1, 1, 1, 2147483646),
   array_key('\x01', 1, 1, 1, 2147483647)),
  ('empty with dimensions', 'text[]', array_key('', 0, 0), array_key('', 0, 1, 0, 0)),
  ('a NULL', 'int2vector', array_key('\x008001', 1, 1, 1, 0), array_key('\x01', 1, 1, 1, 0)),
  ('a huge count', 'oidvector', framed('02 00000001'), framed('f40fffffff 00000001')),

  ('a cut character', 'text', framed('c3a9'), framed('c3')),
  ('a zero', 'text', framed('6101'), framed('6100')),
  ('a surrogate', 'text', framed('ed9fbf'), framed('eda080')),
  ('an overlong form', 'varchar', framed('c280'), framed('c180')),
  ('too long', 'varchar(1)', framed('61'), framed('6120')),
  ('a trailing space', 'bpchar', framed('2061'), framed('6120')),
  ('too long', 'name', framed(repeat('61', 63)), framed(repeat('61', 64))),
  ('upper case', 'citext', framed('61'), framed('41')),
  ('a dot', 'ltree', framed('610162'), framed('612e62')),
  ('an empty label', 'ltree', framed('610162'), framed('61010162')),
  ('unsorted keys', 'hstore', framed('616200 03 0201 0201'), framed('626100 03 0201 0201')),
  ('a split character', 'hstore', framed('c3a900 02 0301'), framed('c3a900 02 0203')),
  ('a huge count', 'hstore', framed('00 01'), framed('00 f40fffffff')),
  ('unsorted lexemes', 'tsvector', framed('0b 03 026100 026200'), framed('0b 03 026200 026100')),
  ('a wrong size', 'tsvector', framed('06 02 026100'), framed('07 02 026100')),
  ('a huge size', 'tsvector', framed('01 01'), framed('f43fffffff f40fffffff')),
  ('a huge length', 'varbit', schottky_key(framed('80') || bare('0000000000000001')),
   schottky_key(framed('80') || bare('000000007ffffff1'))),
  ('bits past the end', 'varbit', schottky_key(framed('80') || bare('0000000000000001')),
   schottky_key(framed('c0') || bare('0000000000000001'))),

  ('a huge exponent', 'numeric', bare('03 8001ffff 02 00'), bare('03 ffffffff 02 00')),
  ('a huge scale', 'numeric', bare('03 7fffc001 02 00'), bare('03 00000000 02 00')),
  ('too many places', 'numeric(4,1)', schottky_key(1.5), schottky_key(1.55)),
  ('negative zero', 'float4', bare('80000000'), bare('7fffffff')),
  ('host bits', 'cidr', schottky_key('10.0.0.0/8'::inet), schottky_key('10.0.0.1/8'::inet)),
  ('no such label', 'mood', bare('00000004'), bare('00000005')),
  ('another kind of number', 'isbn13', schottky_key('978000000000?'::ean13),
   schottky_key('400000000000?'::ean13));

INSERT INTO forgeries VALUES
  ('not positive', 'positive', schottky_key(1), schottky_key(0), '23514'),
  ('NULL', 'positive', schottky_key(1), schottky_key(NULL::int), '23502'),
  ('not positive', 'positive[]', schottky_key('{1,2}'::int[]), schottky_key('{1,0}'::int[]), '23514'),
  ('NULL', 'positive[]', schottky_key('{1}'::int[]), schottky_key('{NULL}'::int[]), '23502'),
  ('NULL', 'holder', schottky_key(ROW(1)), schottky_key(ROW(NULL::int)), '23502'),
  ('not positive', 'positive_range', range_key(1, 2), range_key(0, 2), '23514');

-- The SQLSTATE with which decoding ends.
CREATE FUNCTION outcome(key bytea, type text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('SELECT * FROM schottky_decode($1) AS (value %s)', type) USING key;
  RETURN '00000';
EXCEPTION WHEN OTHERS THEN
  RETURN SQLSTATE;
END $$;
