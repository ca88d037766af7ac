-- The shapes of the sort benchmark: a table's columns, and a query that sorts them.
CREATE FUNCTION below(bound float8) RETURNS bigint RETURN floor(random() * bound);

-- Two or three syllables, the common ones more often, and sometimes a capital.
CREATE FUNCTION word() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  syllables constant text[] := '{an,ber,co,da,el,fi,gor,ha,in,jo,ka,lu,mar,ne,ol,pé,qui,ros,sa,tü}';
  result text := '';
BEGIN
  FOR i IN 1 .. 2 + below(2) LOOP
    result := result || syllables[1 + floor(random() ^ 1.5 * 20)];
  END LOOP;
  RETURN CASE WHEN random() < 0.3 THEN initcap(result) ELSE result END;
END $$;
SELECT setseed(0.5);
CREATE TABLE words AS SELECT n, word() FROM generate_series(0, 4999) AS n;
ALTER TABLE words ADD PRIMARY KEY (n);
ANALYZE words;

-- `kind` says which target applies. A table has the benchmark's number of rows divided by `fewer`,
-- and its columns may use `id`, a random `name` and a random `moment`.
CREATE TABLE shapes (place serial, shape text, kind text, fewer int, in_duckdb bool, columns text, query text);
INSERT INTO shapes (shape, kind, fewer, in_duckdb, columns, query) VALUES
('one_integer', 'mean', 1, true, 'id, below(2e9)::int AS a', 'SELECT * FROM @ ORDER BY a'),
('mixed_directions', 'mean', 1, true, 'id, below(1e5) AS a, moment AS b', 'SELECT * FROM @ ORDER BY a, b DESC'),
('status_numeric_id', 'mean', 1, true,
 $$id, ('{new,paid,shipped,returned}'::text[])[1 + below(4)] AS a, (below(1e6) / 100.0)::numeric(8, 2) AS b$$,
 'SELECT * FROM @ ORDER BY a, b DESC, id'),
('numeric_uuid', 'mean', 1, true, 'id, (below(1e6) / 100.0)::numeric(8, 2) AS a, md5(id::text)::uuid AS b',
 'SELECT * FROM @ ORDER BY a, b'),
('glibc_text', 'mean', 1, false, 'id, name AS a', 'SELECT * FROM @ ORDER BY a'),
('icu_text', 'mean', 1, true, 'id, name COLLATE "en-US-x-icu" AS a', 'SELECT * FROM @ ORDER BY a'),
('ten_columns', 'mean', 1, false,
 'id, name AS a, moment AS b, below(1e6) AS c, random() AS d, md5(id::text)::uuid AS e, id % 2 = 0 AS f,
  (id / 100.0)::numeric(12, 2) AS g, left(md5(name), 12) AS h, moment::date AS i',
 'SELECT * FROM @ ORDER BY a, b'),
('rank', 'mean', 1, true, 'below(1000)::int AS a, below(2e9)::int AS b',
 'SELECT rank() OVER (PARTITION BY a ORDER BY b) FROM @'),
('row_number', 'mean', 1, false, 'id, name AS a', 'SELECT id, row_number() OVER (ORDER BY a) FROM @'),
('distinct_on', 'mean', 1, true, 'id, below(1e5) AS a, moment AS b', 'SELECT DISTINCT ON (a) * FROM @ ORDER BY a, b DESC'),
('count_distinct', 'mean', 1, true, 'name AS a', 'SELECT count(DISTINCT a) FROM @'),
('long_text', 'mean', 50, false, 'id, (SELECT string_agg(md5((id * 60 + n)::text), '' '') FROM generate_series(1, 60) AS n) AS a',
 'SELECT * FROM @ ORDER BY a'),
('merge_join', 'mean', 1, true, 'hashint4(id) AS a, hashint4(id / 2 * 2) AS b',
 'SELECT x.b, y.a FROM @ AS x JOIN @ AS y ON x.a = y.b'),
('c_text', 'any', 1, true, 'id, name COLLATE "C" AS a', 'SELECT * FROM @ ORDER BY a'),
('presorted', 'any', 1, true, 'id', 'SELECT * FROM @ ORDER BY id'),
('presorted_text', 'any', 1, true, $$id, ('item ' || 1e8 + id) COLLATE "C" AS a$$, 'SELECT * FROM @ ORDER BY a'),
('reversed', 'any', 1, true, 'id', 'SELECT * FROM @ ORDER BY id DESC'),
('few_values', 'any', 1, true, 'id, below(3)::int AS a', 'SELECT * FROM @ ORDER BY a'),
('wide_rows', 'any', 10, true, $$below(2e9) AS a, repeat('x', 900) AS b$$, 'SELECT * FROM @ ORDER BY a'),
('sixty_columns', 'any', 10, true, (SELECT string_agg(format('below(2e9)::int AS c%s', n), ', ') FROM generate_series(1, 60) AS n),
 'SELECT * FROM @ ORDER BY c1'),
('toasted_text', 'any', 200, false, 'id, repeat(md5(id::text), 300) COLLATE "C" AS a', 'SELECT * FROM @ ORDER BY a'),
('second_is_array', 'any', 5, true, 'below(3) AS a, ARRAY[below(1e6), id] AS b', 'SELECT * FROM @ ORDER BY a, b'),
('top_n', 'any', 1, true, 'id, below(1e5) AS a, moment AS b', 'SELECT * FROM @ ORDER BY a, b DESC LIMIT 100'),
('top_n_reversed', 'any', 1, true, 'id', 'SELECT * FROM @ ORDER BY id DESC LIMIT 100'),
('ten_rows_often', 'any', 20, false, 'id',
 'SELECT ARRAY(SELECT n FROM unnest(''{3,9,1,7,5,0,8,2,6,4}''::int[]) AS n ORDER BY n # id) FROM @'),
('top_n_by_key', 'key', 1, false, 'id, below(1e5) AS a, moment AS b',
 'SELECT * FROM @ ORDER BY schottky_key(a, schottky_desc(b)) LIMIT 100');

CREATE PROCEDURE load(wanted text, row_count int) LANGUAGE plpgsql AS $$
DECLARE
  found shapes := (SELECT shapes FROM shapes WHERE shape = wanted);
BEGIN
  PERFORM setseed(0.5);
  EXECUTE format($sql$
    CREATE UNLOGGED TABLE %I AS SELECT %s
    FROM (SELECT id, first.word || ' ' || last.word AS name, timestamptz '2030-01-01' + z * interval '1 year' AS moment
          FROM (SELECT generate_series(1, %s) AS id, below(5000) AS x, below(5000) AS y, random() AS z) AS picks
          LEFT JOIN words AS first ON first.n = x LEFT JOIN words AS last ON last.n = y
         ) AS source$sql$, wanted, found.columns, row_count / found.fewer);
END $$;

-- The least milliseconds that a shape takes with the server's Sort and with ours, run by turns. All
-- rows are made and then skipped. A sort by key is set against a sort by the key's columns.
CREATE FUNCTION race(wanted text, runs int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  ours text := (SELECT format('SELECT * FROM (%s OFFSET 0) AS result OFFSET 1e9', replace(query, '@', shape))
                FROM shapes WHERE shape = wanted);
  queries text[] := ARRAY[replace(ours, 'schottky_key(a, schottky_desc(b))', 'a, b DESC'), ours];
  best float8[];
  started timestamptz;
BEGIN
  PERFORM set_config('schottky.replace_sorts', 'on', true);
  -- Or the join would need no sort.
  PERFORM set_config('enable_hashjoin', 'off', true);
  FOR run IN 1 .. runs LOOP
    FOR side IN 1 .. 2 LOOP
      PERFORM set_config('schottky.enable_sort', (side = 2)::text, true);
      started := clock_timestamp();
      EXECUTE queries[side];
      best[side] := least(best[side], extract(epoch FROM clock_timestamp() - started) * 1000);
    END LOOP;
  END LOOP;
  RETURN round(best[1]::numeric, 1) || ' ' || round(best[2]::numeric, 1);
END $$;
