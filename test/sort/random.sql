-- Random queries over random types, with the setting on against off.
SELECT setseed(0.5);

CREATE FUNCTION pick(choices anyarray) RETURNS anyelement LANGUAGE sql
  AS 'SELECT choices[1 + random_below(cardinality(choices))]';
CREATE FUNCTION random_text(pieces text[], most int) RETURNS text
  RETURN (SELECT coalesce(string_agg(pick(pieces), ''), '') FROM generate_series(1, random_below(most + 1)));

CREATE TYPE mood AS ENUM ('m', 'z', 'a');
ALTER TYPE mood ADD VALUE 'first' BEFORE 'm';
CREATE DOMAIN positive AS int CHECK (VALUE > 0);

CREATE TABLE mixed AS
SELECT id,
  pick('{t,f,NULL}'::bool[]) AS flag, (random_below(256) - 128)::"char" AS letter,
  pick('{-32768,-1,0,1,256,32767,NULL}'::int2[]) AS small, random_below(1000) - 500 AS medium,
  hashint8extended(random_below(2000), 0) AS large, hashint4(random_below(50))::oid AS object,
  (1 + random_below(9))::positive AS domained, (random_below(99) - 50)::money AS cash,
  pick('{0/0,0/1,FFFFFFFF/0,1/FFFFFFFF}'::pg_lsn[]) AS lsn,
  pick('{NaN,-NaN,0,-0,Infinity,-Infinity,1e-45,-1.5,1.5,NULL}'::float4[]) AS single,
  pick('{NaN,0,-0,Infinity,-Infinity,5e-324,-1,1}'::float8[]) * (1 + random_below(30)) AS double,
  pick('{NaN,Infinity,-Infinity,0,0.00,1,1.0,-1,1e-97,1e-96,-1e-200,1e-201,1e151,1e152,-1e300,1e301,NULL}'::numeric[])
    * pick('{1,1,9999,10000,1.000000000001,1.0000000000001,1.00000000000011}'::numeric[]) AS exact,
  (random_below(2000) - 1000) / 7.0 AS fraction,
  pick(ARRAY['infinity', '-infinity', date '2000-01-01' + random_below(99) - 50]) AS day,
  timestamptz '2000-01-01' + (random() - 0.5) * interval '1 year' AS moment,
  time '00:00' + random_below(99) * interval '1 min' AS clock,
  format('%s:00%s', random_below(24), pick('{+0,+1,-1}'::text[]))::timetz AS zoned,
  make_interval(months => random_below(3) - 1, days => 30 * random_below(3), hours => 24 * random_below(3)) AS span,
  (repeat('0', 28) || random_hex(4))::uuid AS near_tag, random_hex(32)::uuid AS tag,
  random_hex(12)::macaddr AS mac, format('(%s,%s)', random_below(3) * 65535, random_below(300))::tid AS place,
  pick('{10.0.0.0/8,10.0.0.1/8,10.0.0.0/9,10.0.0.0,::1,::/0,NULL}'::inet[]) AS address,
  pick('{m,z,a,first,NULL}'::mood[]) AS mood,
  decode(random_text('{00,00,01,ff,00000000000000}', 6), 'hex') AS bytes,
  random_text('{a,b," ",A}', 5)::char(6) AS padded, random_text('{a,B,é}', 12)::name AS label,
  nullif(random_text('{a,A,b," ",-,é,1,2,ß,ss,æ,z}', 12), 'a') AS latin,
  'https://www.example.com/é' || random_text('{a,A,/,c,h,è,0,10}', 9) AS url,
  -- No mark follows the soft hyphen: ICU's comparison would contradict itself, and no order be right.
  random_text(ARRAY['a', 'c', 'h', 'ch', 'l', '·', 'å', 'aa', U&'\0301', U&'\0306', 'и', 'й', 'Я', 'ω', 'เ', 'ก',
                    '東', '京', '한', 'ᄒ', 'あ', 'ー', '🙂', U&'\00ADa', '٣', '9', 'ﷺ', ' '], 6) AS worldly,
  repeat('long ', random_below(4) * 300) || random_text('{a,B}', 2) || repeat(random_hex(1), random_below(2) * 3000) AS long,
  ARRAY[random_below(3), nullif(random_below(3), 0)] AS list, to_jsonb(random_below(400)) AS document,
  numrange(random_below(20), 20 + random_below(20)) AS range, random_below(16)::bit(4)::varbit AS bits
FROM generate_series(1, 2500) AS id;
ANALYZE mixed;

-- The collations to try, of which this server may lack some.
CREATE TABLE collations AS SELECT 'C' AS name;
CREATE PROCEDURE try_collation(options text) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('CREATE COLLATION %I (%s)', options, options);
  INSERT INTO collations VALUES (left(options, 63));
EXCEPTION WHEN feature_not_supported OR invalid_parameter_value THEN
END $$;
CALL try_collation('locale = ''en_US.UTF-8''');
CALL try_collation('locale = ''cs_CZ.UTF-8''');
CALL try_collation('provider = icu, locale = ''und''');
CALL try_collation('provider = icu, locale = ''cs''');
CALL try_collation('provider = icu, locale = ''da''');
CALL try_collation('provider = icu, locale = ''ja''');
CALL try_collation('provider = icu, locale = ''th''');
CALL try_collation('provider = icu, locale = ''ru-u-kn''');
CALL try_collation('provider = icu, locale = ''en-u-ka-shifted''');
CALL try_collation('provider=icu,locale=''und-u-ks-level1'',deterministic=false');

-- A value to sort by, with a collation if it takes one.
CREATE FUNCTION random_value() RETURNS text
  RETURN (SELECT attname || CASE WHEN attcollation = 0 THEN ''
                            ELSE format(' COLLATE %I', pick(ARRAY(SELECT name FROM collations))) END
          FROM pg_attribute WHERE attrelid = 'mixed'::regclass AND attnum > 0
          ORDER BY random() * CASE attcollation WHEN 0 THEN 3 ELSE 1 END LIMIT 1);
CREATE FUNCTION random_order() RETURNS text
  RETURN (SELECT string_agg(random_value() || pick('{"", " DESC", " NULLS FIRST", " DESC NULLS LAST"}'::text[]), ', ')
          FROM generate_series(0, random_below(3)));

-- No result depends on the order of ties.
CREATE FUNCTION random_query() RETURNS text RETURN format(pick(ARRAY[
  'SELECT id FROM mixed ORDER BY %1$s, id',
  'SELECT id, %3$s AS carried FROM mixed ORDER BY %1$s, id DESC',
  'SELECT id FROM mixed ORDER BY %1$s, id LIMIT %4$s OFFSET %4$s / 3',
  'SELECT id FROM (SELECT * FROM mixed ORDER BY %1$s FETCH FIRST %4$s ROWS WITH TIES) AS top ORDER BY id',
  'SELECT id, rank() OVER (ORDER BY %1$s) FROM mixed ORDER BY id',
  'SELECT id, dense_rank() OVER (PARTITION BY %2$s ORDER BY %1$s) FROM mixed ORDER BY id',
  'SELECT DISTINCT ON (%2$s) id FROM mixed ORDER BY %2$s, %1$s, id',
  'SELECT min(id), count(*) FROM mixed GROUP BY %2$s, %3$s ORDER BY 1',
  'SELECT count(*) FROM (SELECT %2$s FROM mixed EXCEPT SELECT %2$s FROM mixed WHERE id > %4$s) AS rest',
  'SELECT count(*), sum(a.id * b.id) FROM (SELECT id, %2$s AS v FROM mixed WHERE id <= 150) AS a
   JOIN (SELECT id, %2$s AS v FROM mixed) AS b USING (v)',
  'SELECT ARRAY(SELECT id FROM mixed WHERE id %% 50 = n ORDER BY %1$s, id LIMIT n) FROM generate_series(1, 9) AS n'
]), random_order(), random_value(), random_value(), 1 + random_below(1 << random_below(12)));

CREATE FUNCTION result_of(query text, setting text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  result text;
BEGIN
  PERFORM set_config('schottky.replace_sorts', setting, true);
  EXECUTE format('SELECT md5(string_agg(hashtext(found::text)::text, '''')) FROM (%s) AS found', query) INTO result;
  PERFORM set_config('schottky.replace_sorts', 'off', true);
  RETURN result;
END $$;

-- The queries that disagree.
CREATE FUNCTION disagreements(seed float8, rounds int) RETURNS SETOF text
SET enable_hashagg = off SET enable_hashjoin = off SET enable_nestloop = off LANGUAGE plpgsql AS $$
DECLARE
  query text;
BEGIN
  PERFORM setseed(seed);
  FOR round IN 1 .. rounds LOOP
    query := random_query();
    PERFORM set_config('work_mem', pick('{64kB,256kB,16MB}'::text[]), true);
    IF result_of(query, 'off') IS DISTINCT FROM result_of(query, pick('{on,verify}'::text[])) THEN
      RETURN NEXT query;
    END IF;
  END LOOP;
END $$;
