-- The keys that the Go library computes.
\set SHOW_CONTEXT never
\pset format unaligned
CREATE SCHEMA test_vectors;
SET search_path = test_vectors, public;

SET lc_monetary = 'C';
CREATE TABLE vectors (type text, literal text, ordering text, hex text);
\copy vectors FROM 'test/data/sql.tsv' WITH (HEADER)

-- Before 17 no interval is infinite, and the extremes stand where the infinities do.
UPDATE vectors SET literal = CASE literal WHEN 'infinity'
    THEN '2147483647 mons 2147483647 days 9223372036854775807 us'
    ELSE '-2147483648 mons -2147483648 days -9223372036854775808 us' END
WHERE type = 'interval' AND literal LIKE '%infinity' AND current_setting('server_version_num')::int < 170000;

CREATE FUNCTION matches(vector vectors, OUT encodes boolean, OUT decodes boolean) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format(
    'SELECT schottky_key(schottky_%1$s(%2$L::%3$s, %4$L)) = $1, value IS NOT DISTINCT FROM %2$L::%3$s
     FROM schottky_decode($1, %4$L) AS (value %3$s)',
    split_part(vector.ordering, '_', 1), vector.literal, vector.type, translate(vector.ordering, '_', ' '))
  INTO encodes, decodes USING decode(vector.hex, 'hex');
END $$;

SELECT count(*) FROM vectors;
SELECT * FROM vectors, matches(vectors) WHERE (encodes AND decodes) IS NOT TRUE;
