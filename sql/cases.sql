-- Faults that other key encoders have shipped. The server's own ranks are the oracle.
\set SHOW_CONTEXT never
\pset format unaligned
CREATE SCHEMA test_cases;
SET search_path = test_cases, public;

-- Whether keys rank the values as ORDER BY does: in all four orders, alone and before another field.
CREATE FUNCTION ranks_agree(items anyarray) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  ordering text;
  agree boolean;
BEGIN
  FOREACH ordering IN ARRAY '{asc nulls last, asc nulls first, desc nulls last, desc nulls first}'::text[] LOOP
    EXECUTE format(
      'SELECT bool_and(ok) FROM (
         SELECT dense_rank() OVER (ORDER BY v %1$s) = dense_rank() OVER (ORDER BY schottky_key(field))
            AND dense_rank() OVER (ORDER BY v %1$s, n) = dense_rank() OVER (ORDER BY schottky_key(field, n)) AS ok
         FROM unnest($1) AS v, schottky_%2$s(v, %1$L) AS field, unnest(ARRAY[0, 2147483647, NULL]) AS n) AS ranked',
      ordering, split_part(ordering, ' ', 1))
    INTO agree USING items;
    IF agree IS NOT TRUE THEN RETURN false; END IF;
  END LOOP;
  RETURN true;
END $$;

SELECT ranks_agree(ARRAY['-0', 0, 'NaN', -'NaN'::float8, NULL]::float8[]) AS float8_zeros_and_nans,
       ranks_agree(ARRAY['-0', 0, 'NaN', -'NaN'::float4]::float4[]) AS float4,
       schottky_key(ARRAY['-0', -'NaN'::float8]::float8[]) = schottky_key('{0,NaN}'::float8[]) AS in_arrays;
SELECT ranks_agree('{-Infinity,-1e-16383,0,1e131071,Infinity,NaN,NULL}'::numeric[]) AS decimal_nan,
       ranks_agree('{7.5,7.50,7.500}'::numeric[]) AS trailing_zeros,
       ranks_agree('{1 mon,30 days,720 hours,1 mon -2 days,29 days,1 year,361 days}'::interval[]) AS intervals;
SELECT ranks_agree('{3,3.0001,3.00010001}'::numeric[]) AS numeric_prefixes,
       ranks_agree('{"",k,kk}'::text[]) AS text_prefixes,
       ranks_agree('{"",0,00}'::varbit[]) AS bit_prefixes,
       ranks_agree(ARRAY['\x6b', '\x6b00']::bytea[]) AS terminated,
       schottky_key('x'::text, 'yz'::text) <> schottky_key('xy'::text, 'z'::text) AS separated;
SELECT ranks_agree(ARRAY['[]', 'null', '"s"', '2', '2.0', '[2]', '[[]]', '[null]', '{}', '{"zz":1,"y":2}']::jsonb[]) AS jsonb,
       ranks_agree('{2030-01-01 00:00:00.000101Z,2030-01-01 00:00:00.000102Z}'::timestamptz[]) AS microseconds,
       encode(schottky_key(U&'\FB01'::text), 'hex') < encode(schottky_key(U&'\+01F642'::text), 'hex') AS hex_beyond_the_bmp;

-- A prefix that ends in ff must not reach into the next one.
SELECT bool_and((key >= prefix AND key < schottky_prefix_end(prefix)) = (a IS NOT DISTINCT FROM b)) AS prefix_ends
FROM unnest('{-1,0,1,255,256,65535,65536,2147483647,NULL}'::int[]) AS a,
     unnest('{-1,0,1,255,256,65535,65536,2147483647,NULL}'::int[]) AS b,
     unnest('{asc,desc}'::schottky_ordering[]) AS ordering,
     schottky_key(schottky_int4(a, ordering)) AS prefix, schottky_key(schottky_int4(b, ordering), 2147483647) AS key;
SELECT schottky_prefix_end(schottky_key('ffffffff-ffff-ffff-ffff-ffffffffffff'::uuid)) = schottky_key(NULL::uuid) AS all_f;
