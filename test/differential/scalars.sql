-- Random literals of the types that have no parts. They crowd around a few values and around the
-- bytes 00 and ff, so that ties and near-ties are common, and they do not depend on the version.

CREATE FUNCTION below(bound int) RETURNS int RETURN floor(random() * bound);
CREATE FUNCTION one_in(times int) RETURNS bool RETURN random() * times < 1;
CREATE FUNCTION pick(VARIADIC choices text[]) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN choices[1 + below(cardinality(choices))];
END $$;

CREATE FUNCTION chain(length int, choices text[], separator text = '') RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
  links text[] = '{}';
BEGIN
  FOR i IN 1..length LOOP
    links[i] = choices[1 + below(cardinality(choices))];
  END LOOP;
  RETURN array_to_string(links, separator);
END $$;

-- Mostly short, but now and then past the vector widths and the one-byte counts.
CREATE FUNCTION some_length() RETURNS int
  RETURN CASE WHEN one_in(40) THEN 236 + below(24) WHEN one_in(8) THEN below(70) ELSE below(4) END;

CREATE FUNCTION hex(bytes int) RETURNS text RETURN chain(bytes, CASE below(3)
  WHEN 0 THEN '{00,00,00,00,00,01,ff}'::text[]
  WHEN 1 THEN '{00,01,7f,80,fe,ff}'
  ELSE ARRAY[lpad(to_hex(below(256)), 2, '0'), lpad(to_hex(below(256)), 2, '0'), 'ff'] END);

CREATE FUNCTION signed(bits int) RETURNS bigint RETURN CASE
  WHEN one_in(4) THEN below(7) - 3 ELSE ('x' || hex(8))::bit(64)::bigint >> 64 - bits END;
CREATE FUNCTION unsigned(bits int) RETURNS numeric
  RETURN signed(bits) + trunc(2::numeric ^ (bits - 1));

CREATE FUNCTION decimal_literal(max_exponent int) RETURNS text
  RETURN pick('', '-') || pick('0', '1', '9', '10', '9999') || '.'
    || chain(some_length() % (max_exponent + 1), '{0,0,1,9}') || '0e'
    || CASE WHEN one_in(4) THEN below(2 * max_exponent) - max_exponent ELSE below(9) - 4 END;
CREATE FUNCTION number(max_exponent int) RETURNS text RETURN CASE
  WHEN one_in(20) THEN pick('NaN', 'Infinity', '-Infinity', '-0', '0')
  ELSE decimal_literal(max_exponent) END;

CREATE FUNCTION clock() RETURNS text RETURN pick('00', '01', '11', '12', '23') || ':'
  || pick('00', '30', '59') || ':' || pick('00', '00', '00.000001', '00.000256', '59.999999');
CREATE FUNCTION zone() RETURNS text
  RETURN pick('+', '-') || pick('00', '01', '11', '12', '00:30', '00:00:01', '15:59:59');
CREATE FUNCTION day(last_year int) RETURNS text RETURN
  CASE WHEN one_in(2) THEN pick('1999-12-31', '2000-01-01', '2000-01-02')
  ELSE format('%s-%s-%s', lpad((1 + below(last_year))::text, 7, '0'), 1 + below(12), 1 + below(28))
  END;
CREATE FUNCTION moment() RETURNS text RETURN CASE
  WHEN one_in(30) THEN pick('infinity', '-infinity')
  WHEN one_in(5) THEN day(4700) || ' ' || clock() || zone() || ' BC'
  ELSE day(294000) || ' ' || clock() || zone() END;

CREATE FUNCTION address() RETURNS inet RETURN CASE
  WHEN one_in(2) THEN chain(4, '{0,0,1,10,128,255}', '.') || '/' || below(33)
  ELSE chain(8, '{0,0,0,0,1,8000,ffff}', ':') || '/' || below(129) END::inet;

CREATE TABLE alphabets AS
  SELECT alphabet, array_agg(piece ORDER BY convert_to(piece, 'UTF8')) AS pieces
  FROM pieces GROUP BY alphabet;
CREATE FUNCTION alphabet(name text) RETURNS text[] STABLE
  RETURN (SELECT pieces FROM alphabets WHERE alphabet = name);
CREATE FUNCTION some_alphabet() RETURNS text[]
  RETURN (SELECT pieces FROM alphabets ORDER BY alphabet COLLATE "C" OFFSET below(6) LIMIT 1);

-- Every start with every middle and every end: cheap to make, and all alike.
CREATE FUNCTION similar_texts(pieces text[], count int) RETURNS SETOF text LANGUAGE sql AS $$
  WITH parts AS MATERIALIZED (
    SELECT place, chain(CASE WHEN place = 1 AND one_in(4) THEN some_length() ELSE below(4) END, pieces)
    FROM generate_series(1, 3) place, generate_series(1, ceil(cbrt(count))::int))
  SELECT a.chain || b.chain || c.chain FROM parts a, parts b, parts c
  WHERE (a.place, b.place, c.place) = (1, 2, 3)
$$;

CREATE FUNCTION word() RETURNS text RETURN CASE
  WHEN one_in(2) THEN pick('a', 'A', 'b', 'aa', 'ab', 'B')
  ELSE chain(1 + some_length(), some_alphabet()) END;
CREATE FUNCTION quoted(literal text) RETURNS text
  RETURN '"' || replace(replace(literal, '\', '\\'), '"', '\"') || '"';
CREATE FUNCTION lexeme() RETURNS text
  RETURN '''' || replace(replace(word(), '\', '\\'), '''', '''''') || '''';

CREATE FUNCTION document(depth int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  size int = CASE WHEN depth = 1 THEN some_length() ELSE below(3) END;
BEGIN
  CASE below(CASE WHEN depth = 0 THEN 3 ELSE 7 END)
    WHEN 0 THEN RETURN pick('null', 'true', 'false', '1', '1.0', '[]', '{}', '""');
    WHEN 1 THEN RETURN to_json(word());
    WHEN 2 THEN RETURN decimal_literal(300);
    WHEN 3, 4 THEN RETURN (SELECT concat('[', string_agg(document(depth - 1), ','), ']')
                           FROM generate_series(1, size));
    ELSE RETURN (SELECT concat('{', string_agg(to_json(word()) || ':' || document(depth - 1), ','), '}')
                 FROM generate_series(1, size));
  END CASE;
END $$;

CREATE FUNCTION search_query(depth int) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  IF depth = 0 OR one_in(4) THEN RETURN lexeme() || pick('', '', ':*', ':AB'); END IF;
  IF one_in(5) THEN RETURN '!' || search_query(depth - 1); END IF;
  RETURN format('(%s %s %s)', search_query(depth - 1),
                pick('&', '|', '<->', '<0>', '<2>', '<256>'), search_query(depth - 1));
END $$;

-- The question mark asks for the right check digit, and the other marks the number as invalid.
CREATE FUNCTION product_number(prefix text, digits int) RETURNS text
  RETURN prefix || chain(digits, '{0,0,0,1,9}') || pick('?', '?', '?!');

-- `literal` is an expression. A width has its own encoder, and no other way into a key.
CREATE TABLE scalars(type regtype, literal text, holds_text bool, encoder text);

INSERT INTO scalars SELECT unnest(types)::regtype, literal, false FROM (VALUES
  ('{bool}'::text[], $$one_in(2)$$),
  ('{int2}', $$signed(16)$$),
  ('{int4}', $$signed(32)$$),
  ('{int8}', $$signed(64)$$),
  ('{oid,regtype,regproc,regrole}', $$unsigned(32)$$),
  ('{xid8}', $$unsigned(64)$$),
  ('{pg_lsn}', $$hex(4) || '/' || hex(4)$$),
  ('{money}', $$signed(64) * 0.01$$),
  ('{tid}', $$format('(%s,%s)', unsigned(32), unsigned(16))$$),
  ('{"\"char\""}', $$'\' || below(4) || below(8) || below(8)$$),
  ('{float4}', $$number(12)$$),
  ('{float8}', $$number(150)$$),
  ('{numeric}', $$number(600)$$),
  ('{bytea}', $$'\x' || hex(some_length())$$),
  ('{varbit,"\"bit\""}', $$chain(some_length(), '{0,1,00000000,11111111}')$$),
  ('{uuid}', $$hex(16)$$),
  ('{macaddr}', $$hex(6)$$),
  ('{macaddr8}', $$hex(8)$$),
  ('{inet}', $$address()$$),
  ('{cidr}', $$network(address())$$),
  ('{date}', $$CASE WHEN one_in(5) THEN day(4700) || ' BC' ELSE day(5874000) END$$),
  ('{time}', $$clock()$$),
  ('{timetz}', $$clock() || zone()$$),
  ('{timestamp,timestamptz}', $$moment()$$),
  ('{interval}', $$CASE WHEN one_in(3)
     THEN format('%s mons %s days %s us', signed(32), signed(32), signed(63))
     ELSE format('%s mons %s days %s hours %s us', below(3) - 1, 30 * below(3) - 30 + below(2),
                 24 * below(3) - 24, below(3) - 1) END$$),
  ('{oidvector}', $$chain(some_length(), '{0,1,256,2147483648,4294967295}', ' ')$$),
  ('{int2vector}', $$chain(some_length(), '{-32768,-1,0,1,256,32767}', ' ')$$),
  ('{ean13}', $$product_number(pick('000', '400', '978'), 9)$$),
  ('{isbn13,isbn}', $$product_number('978', 9)$$),
  ('{ismn13,ismn}', $$product_number('9790', 8)$$),
  ('{issn13,issn}', $$product_number('977', 9)$$),
  ('{upc}', $$product_number('0', 11)$$),
  ('{ltree}', $$chain(some_length(), '{a,A,a_,aa,a0,b,_,0,abcdef,abcdefg}', '.')$$)
) AS plain(types, literal);

INSERT INTO scalars SELECT unnest(types)::regtype, literal, true FROM (VALUES
  ('{text,varchar,bpchar,name,citext}'::text[], $$chain(some_length(), some_alphabet())$$),
  ('{jsonb}', $$document(below(4))$$),
  ('{tsquery}', $$search_query(below(4))$$),
  ('{tsvector}', $$(SELECT concat(string_agg(lexeme() || coalesce(':' || nullif(chain(
       some_length() % 50, '{1,1A,2,2B,3C,255,256,16383}', ','), ''), ''), ' '))
     FROM generate_series(1, below(4) + 0 * n))$$),
  ('{hstore}', $$(SELECT concat(string_agg(
       quoted(word()) || '=>' || pick('NULL', '""', 'a', 'b', quoted(word())), ','))
     FROM generate_series(1, below(4) + 0 * n))$$)
) AS textual(types, literal);

INSERT INTO scalars SELECT (encoder || '_t')::regtype, literal, false, encoder FROM (VALUES
  ('schottky_int1', $$signed(8)$$),
  ('schottky_int16', $$signed(64) * 18446744073709551616 + unsigned(64)$$),
  ('schottky_uint1', $$unsigned(8)$$),
  ('schottky_uint2', $$unsigned(16)$$),
  ('schottky_uint4', $$unsigned(32)$$),
  ('schottky_uint8', $$unsigned(64) * pick('1', '1.00')::numeric$$)
) AS widths(encoder, literal);
