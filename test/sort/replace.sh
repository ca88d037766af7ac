# shellcheck shell=bash
# schottky.replace_sorts, on queries that never mention a key.

export PGOPTIONS="$PGOPTIONS -c session_preload_libraries=schottky -c schottky.replace_sorts=on"
VERIFY='-c schottky.replace_sorts=verify'
MERGING='-c enable_hashjoin=off -c enable_nestloop=off -c enable_material=off -c enable_hashagg=off'

no_disagreements() { same '' "$(sql -c "SELECT disagreements($1, $2)")"; }
check 'replace: random queries over random types' no_disagreements 0.1 "${SORT_QUERIES:-250}"
check 'replace: random queries in parallel' with "$PARALLEL" no_disagreements 0.2 40

# Pairs and triples of characters from many scripts, so that each meets many neighbours.
every_script() {
  local collation
  sql -c "SELECT setseed(0.5)" -c "
    CREATE TABLE scripts AS
    SELECT block, chr(block + random_below(256)) || chr(block + random_below(256))
                  || chr(1 + random_below(126)) AS word
    FROM unnest('{1,256,880,1024,1536,2304,3584,4352,7680,8192,12352,19968,44032,64256,127744}'::int[]) AS block,
         generate_series(1, 1200)" >/dev/null
  while read -r collation; do
    # In groups of a few, since one text that is not plain changes how its whole group is weighed.
    with "$VERIFY" sql -c "SELECT count(*) FROM (SELECT FROM scripts
      ORDER BY block, hashtext(word) % 100, word COLLATE $collation) AS sorted"
  done < <(sql -c 'SELECT quote_ident(name) FROM collations')
}
check 'replace: characters of many scripts under each collation' every_script

check 'replace: contractions, expansions and marks after shared prefixes' \
  with "$VERIFY" sql -f test/sort/alphabets.sql

in_latin1() {
  new_database sort_latin1 "ENCODING 'LATIN1' LOCALE 'en_US.ISO-8859-1'"
  sql -c "CREATE TABLE words AS SELECT id, translate(left(md5(id::text), 1 + id % 9), '0123456789', 'äÄéßA -ÿ·l') AS word
    FROM generate_series(1, 6000) AS id"
  agrees 'SELECT * FROM words ORDER BY word, id'
  if server_has_icu; then agrees 'SELECT * FROM words ORDER BY word COLLATE "da-x-icu", id'; fi
}
if need_locales en_US.ISO-8859-1; then
  check 'replace: a LATIN1 database' in_latin1
else
  skip 'replace: a LATIN1 database' 'no locale sources'
fi

# replaced QUERY: no Sort is left in its plan, and it agrees.
replaced() {
  local plan
  plan=$(sql -c "EXPLAIN (COSTS OFF) $1")
  ! grep -E '(^|->  )Sort$' <<<"$plan" || return
  agrees "$@"
}
check 'replace: ORDER BY' replaced 'SELECT id, * FROM items ORDER BY shelf DESC, name, id'
check 'replace: a window' replaced 'SELECT id, rank() OVER (PARTITION BY sold ORDER BY age) FROM items ORDER BY 1'
check 'replace: DISTINCT' with "$MERGING" replaced 'SELECT DISTINCT name, price FROM items'
check 'replace: GROUP BY' with "$MERGING" replaced 'SELECT tag, sum(price) FROM items GROUP BY tag'
check 'replace: a set operation' with "$MERGING" replaced \
  'SELECT name FROM items INTERSECT ALL SELECT name FROM parts ORDER BY 1'
check 'replace: a merge join' with "$MERGING" replaced \
  'SELECT price, a.id, b.id FROM items AS a FULL JOIN items AS b USING (price) ORDER BY 2, 3'
check 'replace: a subplan' replaced \
  'SELECT n, ARRAY(SELECT id FROM items ORDER BY id % n, tag) FROM generate_series(2, 4) AS n'
check 'replace: a common table expression' replaced \
  'WITH sorted AS MATERIALIZED (SELECT id FROM items ORDER BY tag) TABLE sorted'

merge_append() {
  local query='SELECT id, name FROM parts ORDER BY id DESC'
  sql -c 'CREATE INDEX ON parts_0 (id)'
  plan_has 'Merge Append' "$query"
  replaced "$query"
  plan_has top-N "$query LIMIT 5" ANALYZE
}
check 'replace: Merge Append' with '-c random_page_cost=0.1' merge_append

gather_merge() {
  local query='SELECT id, name FROM items ORDER BY name, id'
  plan_has 'Gather Merge' "$query"
  replaced "$query"
  with '-c parallel_leader_participation=off' plan_has ':  Sort Method: top-N' "$query LIMIT (SELECT 5)" ANALYZE
}
check 'replace: Gather Merge' with "$PARALLEL" gather_merge

# The greatest comes first, because the server's workers never return more rows than the first wanted.
changing_bound() {
  local query="SELECT ARRAY(SELECT * FROM (SELECT id FROM items ORDER BY tag) AS sorted LIMIT n)
    FROM unnest('{700,3,500,1,5}'::int[]) AS n"
  plan_has "Parallel $NODE" "$query"
  same_output "$query"
}
check 'replace: workers follow a LIMIT that changes' \
  with "$PARALLEL -c parallel_leader_participation=off" changing_bound

limits() {
  local limit query='SELECT id FROM items ORDER BY tag'
  for limit in 1 '20 OFFSET 300' '(SELECT 7)' '7 + 0 * random()'; do
    plan_has top-N "$query LIMIT $limit" ANALYZE
  done
  same_output "$query LIMIT 5999; $query LIMIT NULL; $query LIMIT 9223372036854775807 OFFSET 5990"
  same_output "SELECT * FROM ($query OFFSET 0) AS sorted WHERE id % 100 = 0 LIMIT 5"
  with '-c work_mem=64kB' same_output 'SELECT id, * FROM items ORDER BY tag LIMIT 2000'
  # The bound changes while the input does not.
  same_output "SELECT n, ARRAY($query LIMIT n) FROM unnest('{2,500,1,NULL,3}'::int[]) AS n"
}
check 'replace: any LIMIT' limits

same_keys() {
  local query='SELECT rank() OVER (ORDER BY shelf + 1 DESC) FROM items AS i
    ORDER BY name COLLATE "POSIX" NULLS FIRST, note USING ~>~ NULLS LAST, 1 DESC'
  local options
  for options in 'COSTS OFF' 'VERBOSE, COSTS OFF'; do
    same "$(ordinary sql -c "EXPLAIN ($options) $query" | grep 'Sort Key')" \
      "$(sql -c "EXPLAIN ($options) $query" | grep 'Sort Key')"
  done
}
check 'replace: EXPLAIN shows the keys that a Sort would' same_keys

unknown_order() {
  local query='SELECT id FROM mixed ORDER BY flag, document, id'
  plan_has 'comparison of document, because its type or operator has no weights' "$query" ANALYZE
  plan_has '"Fallback Rows"' "$query" 'ANALYZE, FORMAT JSON'
  not_offered 'SELECT id FROM mixed ORDER BY document'
  with "$VERIFY" plan_has "$NODE" 'SELECT id FROM mixed ORDER BY document'
}
check 'replace: falls back for an unknown type' unknown_order
check 'replace: leaves many columns by an integer to Sort' not_offered 'SELECT * FROM mixed ORDER BY id'

refused_string() {
  local collation='"provider = icu, locale = '\''en-u-ka-shifted'\''"'
  local query="SELECT id FROM items
    ORDER BY CASE WHEN id = 5000 THEN U&' \\0301\\00AD\\0301' ELSE name END COLLATE $collation, id"
  agrees "$query"
  plan_has 'because ICU compares a mark' "$query" ANALYZE
  same 1 "$(sql -c "SELECT id FROM items
    ORDER BY schottky_key(id, (U&' \\0301\\00AD\\0301' || id) COLLATE $collation) LIMIT 1")"
}
if server_has_icu; then
  check 'replace: falls back for a refused string late in the input' refused_string
else
  skip 'replace: falls back for a refused string late in the input' 'no ICU'
fi

check 'replace: huge values' same_output \
  "SELECT id FROM wide ORDER BY body, bytes, id; SELECT id FROM wide ORDER BY bytes DESC, id LIMIT 3"

same_errors() {
  local query
  for query in 'SELECT FROM (SELECT a || b AS c FROM conflicting) AS joined ORDER BY c' \
    'SELECT FROM items ORDER BY sold, row(point(sold::int, 1))'; do
    same "$(ordinary sql -c "$query" 2>&1 || echo fails)" "$(sql -c "$query" 2>&1 || echo fails)"
    fails_with 'could not' sql -c "$query"
  done
}
sql -c 'CREATE TABLE conflicting (a text COLLATE "C", b text COLLATE "POSIX")'
check 'replace: raises the errors of a Sort' same_errors

# A Sort compares each row with the first one only, and so never comes to the points.
check 'replace: raises no error that a Sort does not' with "$VERIFY" same_output \
  'SELECT id FROM items ORDER BY least(id, 9), row(point(id, 1)) LIMIT 1;
   SELECT id FROM items ORDER BY least(id, 9), ARRAY[row(point(id, 1))] LIMIT 1'

# Without a projection the node reads the tuples as they are stored.
stored_tuples() {
  local source
  sql -c "CREATE TABLE layouts AS
    SELECT id, shelf, id::int2 AS a, -id AS b, id::int8 AS c, sold, grade, (id % 9)::int2 AS d, name,
           id % 2 = 0 AS e, note, weight, tag, place, at, samples, label, age, price
    FROM items;
    ALTER TABLE layouts ADD COLUMN late int; INSERT INTO layouts SELECT * FROM layouts;
    UPDATE layouts SET late = id WHERE id % 3 = 0;
    CREATE TABLE altered AS TABLE layouts; ALTER TABLE altered DROP COLUMN b, ADD COLUMN f int DEFAULT 7;
    CREATE TABLE many AS SELECT id, $(seq 1599 | sed 's/.*/nullif(id, &)::int2 AS c&/' | paste -sd ,)
    FROM generate_series(1, 1200, 20) AS id"
  for source in layouts altered copied; do
    agrees "WITH copied AS MATERIALIZED (TABLE layouts) SELECT * FROM $source ORDER BY c, d DESC, tag"
  done
  agrees 'SELECT * FROM mixed ORDER BY tag'
  agrees 'SELECT * FROM many ORDER BY c1501 DESC, c21, id'
}
check 'replace: tuples of any layout, with added and dropped columns' with "$VERIFY" stored_tuples

check 'replace: a slot for tuples that holds only values' agrees \
  'SELECT * FROM generate_series(1, 6000) WITH ORDINALITY ORDER BY 1 DESC'

late_nulls() {
  local order
  sql -c 'CREATE TABLE late AS
    SELECT id, CASE WHEN id < 5990 THEN id % 50 END AS a, CASE WHEN id < 5995 THEN tag::text END AS b FROM items'
  for order in "${ORDERS[@]}"; do
    same_output "SELECT * FROM late ORDER BY a $order, b $order, id;
      SELECT id FROM late ORDER BY b $order, id LIMIT 20"
  done
}
check 'replace: NULLs that come after a spill or a cutoff' with '-c work_mem=64kB' late_nulls

# The view fails if it is read from within the node.
verifies_natively() {
  sql -c 'CREATE VIEW watched AS SELECT id, name FROM items
    WHERE CASE WHEN id < 9 THEN 1 / (sort_memory() IS NULL)::int = 1 END'
  fails_with 'division by zero' sql -c 'SELECT * FROM watched ORDER BY name, id'
  same t "$(sql -c "SELECT ok FROM schottky_verify('watched', 'name, id')")"
}
check "replace: schottky_verify uses the server's Sort" with "$VERIFY" verifies_natively

sql -c "CREATE FUNCTION coin_toss(int, int) RETURNS int RETURN random_below(3) - 1;
  CREATE OPERATOR <<< (FUNCTION = int4lt, LEFTARG = int, RIGHTARG = int);
  CREATE OPERATOR === (FUNCTION = int4eq, LEFTARG = int, RIGHTARG = int);
  CREATE OPERATOR CLASS tossed FOR TYPE int USING btree
    AS OPERATOR 1 <<<, OPERATOR 3 ===, FUNCTION 1 coin_toss(int, int)"
check 'replace: verify reports rows out of order' with "$VERIFY" \
  fails_with 'returned rows out of order' sql -c 'SELECT id FROM items ORDER BY id USING <<<'

disk_used() {
  with '-c work_mem=256kB' sql -c "EXPLAIN ANALYZE $1" | sed -n 's/.*Disk: \([0-9]*\)kB/\1/p'
}
spills_no_more() {
  local columns query
  for columns in id name 'nullif(id, id)' 'name, note, price' 'items.*'; do
    query="SELECT $columns FROM items, generate_series(1, 15) ORDER BY 1"
    echo "$columns: $(disk_used "$query") kB against $(ordinary disk_used "$query") kB"
    (($(disk_used "$query") <= $(ordinary disk_used "$query")))
  done
}
check 'replace: spills no more than a Sort' spills_no_more

follows_settings() {
  same 'Custom Sort Custom Sort' "$(sql <<<"
    PREPARE q AS SELECT id FROM items ORDER BY name; EXPLAIN EXECUTE q;
    SET schottky.replace_sorts = off; EXPLAIN EXECUTE q;
    SET schottky.replace_sorts = true; EXPLAIN EXECUTE q;
    SET schottky.enable_sort = off; EXPLAIN EXECUTE q" | grep -o '^[A-Z][a-z]*' | xargs)"
}
check 'replace: a prepared statement follows the settings' follows_settings

# A small cluster of its own, since the standby is a copy of all of it.
on_standby() {
  local query='SELECT * FROM visits ORDER BY clock, span, address, page, page::bytea, id'
  export PGHOST=$SCRATCH/sort_primary PGDATABASE=postgres
  cluster_create sort_primary
  cluster_start sort_primary
  sql -c "CREATE ROLE guest LOGIN IN ROLE pg_read_all_data;
    ALTER DATABASE postgres SET session_preload_libraries = 'schottky';
    ALTER DATABASE postgres SET schottky.replace_sorts = on;
    CREATE TABLE visits AS
    SELECT id, ('1:00+' || id % 3)::timetz AS clock, id % 5 * interval '1 day' AS span,
           inet '10.0.0.0' + id % 7 AS address, md5(id::text) AS page
    FROM generate_series(1, 5000) AS id"
  quietly as_server_user pg_basebackup -D "$SCRATCH/sort_standby" -R --no-sync -c fast
  rm "$SCRATCH"/sort_standby/.s.PGSQL.*.lock
  cluster_start sort_standby "-k $SCRATCH/sort_standby"
  export PGHOST=$SCRATCH/sort_standby PGUSER=guest PGOPTIONS=''
  same t "$(sql -c 'SELECT pg_is_in_recovery()')"
  agrees "$query"
  cluster_stop sort_standby
  cluster_stop sort_primary
}
check 'replace: on a standby, without the extension or any privilege' on_standby
