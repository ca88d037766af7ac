# shellcheck shell=bash
# ORDER BY a key, which needs no setting, and the node's use of memory and files.

random_field_lists() {
  local columns=(shelf price name note at sold weight age tag) wrappers=(schottky_asc schottky_desc)
  local round count column fields tie key
  RANDOM=6
  for round in {0..15}; do
    fields='' tie=''
    for ((count = RANDOM % 3; count >= 0; count--)); do
      column=${columns[RANDOM % ${#columns[@]}]}
      fields+=", ${wrappers[RANDOM % 2]}($column)" tie+=", $column"
    done
    key="schottky_key(${fields#, })"
    # Odd rounds select the key, and even rounds leave the node free to drop it.
    if ((round % 2)); then tie=$key; else tie="row(${tie#, })"; fi
    agrees "SELECT $tie, * FROM items ORDER BY $key ${ORDERS[RANDOM % 4]}"
  done
}
check 'sort: random field lists, with every kind of column' random_field_lists

shaped_keys() {
  local order
  for order in "${ORDERS[@]}"; do
    agrees "SELECT raw_key(bytes), id FROM shapes WHERE shape = '$1' ORDER BY 1 $order"
  done
}
for shape in sorted reversed equal empty null zeros prefixed nested; do
  check "sort: $shape keys" shaped_keys "$shape"
done

check 'sort: many merge passes' agrees \
  "SELECT md5(bytes), shape, id, copy FROM shapes, generate_series(1, 2) AS copy ORDER BY raw_key(bytes)"
check 'sort: huge keys and toasted rows' agrees 'SELECT raw_key(bytes), * FROM wide ORDER BY 1 DESC'
check 'sort: rows larger than work_mem' agrees \
  "SELECT id, body || '' FROM wide ORDER BY schottky_key(bytes, id)"
check 'sort: a toasted key' same_output \
  'SELECT md5(bytes), id FROM wide ORDER BY coalesce(bytes, schottky_key(id))'
check 'sort: expanded values, C strings, records and constants' agrees \
  "SELECT id, expanded(id), textout(name), items, 1, 1, id FROM items ORDER BY schottky_key(at, id)"
check 'sort: a key of expressions, constants and columns that are not selected' agrees \
  "SELECT id, shelf + 1 FROM items ORDER BY schottky_key(shelf + 1, NULL::int, 7, upper(name), at, at, id)"
check 'sort: a VARIADIC key' agrees 'SELECT id FROM items ORDER BY schottky_key(VARIADIC ARRAY[shelf, id])'
check 'sort: a key that the query groups by' agrees 'SELECT schottky_key(at), count(*) FROM items GROUP BY ROLLUP (1) ORDER BY 1 DESC'
check 'sort: no columns but the key' agrees 'SELECT FROM items ORDER BY schottky_key(tag)' \
  'SELECT count(*) FROM (SELECT FROM items ORDER BY schottky_key(tag)) AS sorted'
check 'sort: no rows and one row' same_output \
  'SELECT id FROM items WHERE id + 0 < 1 ORDER BY schottky_key(id);
   SELECT id FROM items WHERE id + 0 < 2 ORDER BY schottky_key(id)'

sql -c "SELECT schottky_define('item_key', 'name text DESC, id bigint')" >/dev/null
check 'sort: a defined key function' agrees 'SELECT id FROM items ORDER BY item_key(name, id)'
check 'sort: a view' agrees 'SELECT id FROM keyed ORDER BY key'
check 'sort: a security barrier' agrees 'SELECT id FROM guarded ORDER BY key DESC'
check 'sort: a partitioned table' agrees 'SELECT * FROM parts ORDER BY schottky_key(name, id)'
check 'sort: UNION ALL' agrees \
  'SELECT key, id FROM keyed UNION ALL SELECT schottky_key(at), id FROM parts ORDER BY 1'
check 'sort: NULL keys above an outer join' agrees \
  'SELECT key, items.id FROM items LEFT JOIN keyed ON keyed.id = items.id * 2 ORDER BY key'
check 'sort: aggregates and grouping sets' agrees \
  'SELECT row(count(*), at, sold), grouping(at, sold), sum(price) FROM items
   GROUP BY ROLLUP (at, sold) ORDER BY schottky_key(count(*), at, sold)'
check 'sort: subqueries in the select list' agrees \
  'SELECT id, (SELECT max(id) FROM wide), (SELECT count(*) FROM wide WHERE id = shelf) FROM items
   ORDER BY schottky_key((SELECT 1), name, id)'
check 'sort: a set-returning select list' agrees \
  'SELECT id, generate_series(1, length(schottky_key(name, id)) / 6) FROM items
   ORDER BY schottky_key(name, id)'
check 'sort: a set-returning key' agrees \
  'SELECT schottky_key(generate_series(1, 2), at), id FROM items ORDER BY 1'
volatile='SELECT id, random() + length(schottky_key(name, id)) FROM items ORDER BY schottky_key(name, id)'
check 'sort: a volatile column that reads the key' agrees "$volatile" "SELECT setseed(0); $volatile"
volatile='SELECT id, random(), random() FROM items ORDER BY schottky_key(random())'
check 'sort: a volatile key' agrees "$volatile" "SELECT setseed(0); $volatile"
check 'sort: WITH TIES' agrees \
  'SELECT shelf, id FROM items ORDER BY schottky_key(shelf) FETCH FIRST 200 ROWS WITH TIES'
check 'sort: a large LIMIT and OFFSET' with '-c work_mem=64kB' same_output \
  'SELECT id FROM items ORDER BY schottky_key(at, id) LIMIT 3000 OFFSET 1000'

sorted='SELECT schottky_key(price) AS key, id FROM items ORDER BY 1'
check 'sort: a merge join that marks and restores' \
  with '-c enable_hashjoin=off -c enable_nestloop=off' agrees \
  "SELECT 1, a.id, b.id FROM ($sorted) AS a JOIN ($sorted) AS b USING (key)"
check 'sort: rescans with a parameter' agrees \
  'SELECT n, ARRAY(SELECT id FROM items WHERE id > n ORDER BY schottky_key(id % n, name, id))
   FROM generate_series(2, 5) AS n'
check 'sort: rescans that stop early' agrees \
  "SELECT n, (SELECT id FROM (SELECT id FROM items ORDER BY schottky_key(tag) OFFSET 0) AS sorted
              WHERE id % n = 0 FETCH FIRST 1 ROW ONLY FOR KEY SHARE)
   FROM generate_series(500, 505) AS n"
check 'sort: rescans of an unchanged input' with '-c enable_material=off' agrees \
  "SELECT n, id FROM generate_series(1, 3) AS n
   LEFT JOIN (SELECT id FROM items ORDER BY schottky_key(tag)) AS sorted ON id % 7 <> n"

# cursor OPTIONS: moves about at random, off both ends too, and across a commit if it may.
cursor() {
  local query='SELECT schottky_key(name, id), * FROM items ORDER BY 1 DESC' script moves
  RANDOM=7
  script="BEGIN; DECLARE c $1 FOR $query;"
  for _ in {1..40}; do
    moves=("FORWARD $((RANDOM % 9))" "BACKWARD $((RANDOM % 9))" "ABSOLUTE $((RANDOM % 6100))"
      "RELATIVE $((RANDOM % 4000 - 2000))" FIRST LAST NEXT PRIOR)
    script+="FETCH ${moves[RANDOM % ${#moves[@]}]} FROM c;"
  done
  script+='MOVE ALL IN c; FETCH NEXT FROM c; FETCH PRIOR FROM c; MOVE BACKWARD ALL IN c; FETCH 2 FROM c;'
  [[ $1 != *HOLD ]] || script+='COMMIT; FETCH 3 FROM c; FETCH PRIOR FROM c;'
  agrees "DECLARE c $1 FOR $query" "$script"
}
check 'sort: a SCROLL cursor' cursor 'SCROLL CURSOR'
check 'sort: a cursor that scrolls without saying so' cursor CURSOR
check 'sort: a held cursor' cursor 'SCROLL CURSOR WITH HOLD'
check 'sort: a cursor that outlives a savepoint' agrees "$sorted" \
  "BEGIN; DECLARE c NO SCROLL CURSOR FOR SELECT id FROM keyed ORDER BY key;
   SAVEPOINT s; FETCH 5 FROM c; ROLLBACK TO s; FETCH ALL FROM c"

# Another session changes rows after the cursor's snapshot, so locking them reruns the plan.
locking='SELECT id, shelf FROM contended WHERE shelf > 0 ORDER BY schottky_key(name, id) FOR UPDATE'
sql -c 'CREATE TABLE contended AS SELECT id, shelf, name FROM items' -c 'ANALYZE contended'
check 'sort: FOR UPDATE rechecks changed rows' agrees "$locking" \
  "TRUNCATE contended; INSERT INTO contended SELECT id, shelf, name FROM items;
   BEGIN; DECLARE c CURSOR FOR $locking;
   \\! psql -qc 'UPDATE contended SET shelf = shelf - 9 WHERE id % 5 = 0'
   FETCH ALL FROM c"

in_parallel() {
  local query='SELECT id, name FROM items ORDER BY schottky_key(name, id) DESC'
  plan_has "Parallel $NODE" "$query"
  agrees "$query"
  with '-c parallel_leader_participation=off' \
    plan_has 'Worker 0:  Sort Method: radix sort' "$query" ANALYZE
  with '-c enable_material=off' agrees \
    "SELECT n, id FROM generate_series(1, 3) AS n LEFT JOIN ($query) AS sorted ON id % 7 <> n"
}
check 'sort: under Gather Merge' with "$PARALLEL" in_parallel

planning() {
  not_offered 'SELECT * FROM items ORDER BY name'
  not_offered 'SELECT * FROM indexed ORDER BY stored'
  not_offered 'SELECT * FROM items ORDER BY schottky_key(name), id'
  not_offered 'SELECT * FROM items ORDER BY length(schottky_key(name))'
  not_offered 'SELECT * FROM indexed ORDER BY schottky_key(id)'
  with '-c enable_sort=off' not_offered 'SELECT * FROM items ORDER BY schottky_key(id)'
  ordinary fails_with 'a plan with' plan_has "$NODE" 'SELECT * FROM keyed ORDER BY key'
}
check 'sort: without the setting, serves only a sort by one key' planning

check 'sort: a plan that loaded the library runs again' same_output "
  SET plan_cache_mode = force_generic_plan;
  PREPARE q AS SELECT id FROM items ORDER BY schottky_key(name, id) LIMIT 9; EXECUTE q; EXECUTE q"

# Each level doubles the number of ways down to the first.
nested_subqueries() {
  local query='SELECT relname::text::bytea AS h FROM pg_class LIMIT 3'
  for _ in {1..60}; do query="SELECT sha256(h || h) AS h FROM ($query OFFSET 0) AS s"; done
  same 3 "$(timeout 60 psql -qAt -c "LOAD 'schottky'" -c "$query ORDER BY h" | wc -l)"
}
check 'sort: plans deeply nested subqueries' nested_subqueries

check 'sort: a LIMIT over an underestimated input does not spill' with '-c work_mem=1MB' \
  plan_has 'top-N radix sort  Memory' \
  "SELECT id, repeat(name, 0) || repeat('x', 900) FROM items WHERE id % 1 = 0
   ORDER BY schottky_key(tag) LIMIT 1001" ANALYZE

check 'sort: a LIMIT over a parallel join' with "$PARALLEL" same_output \
  'SELECT a.id FROM items AS a JOIN parts AS b USING (id) ORDER BY schottky_key(a.name, b.id) LIMIT 10'

overestimated() {
  local used
  used=$(with '-c work_mem=64MB' sql -c "
    CREATE FUNCTION pg_temp.few() RETURNS SETOF int ROWS 1000000 LANGUAGE plpgsql
      AS 'BEGIN RETURN NEXT 1; END'" -c "
    SELECT sort_memory() FROM (SELECT * FROM pg_temp.few() AS x ORDER BY schottky_key(x)) AS sorted")
  echo "used $used bytes"
  ((used > 0 && used < 16384))
}
check 'sort: an overestimated input takes little memory' overestimated

# Labels are added between the scans of two partitions.
enum_grows() {
  sql -c "CREATE TYPE grade AS ENUM ('b', 'c', 'd');
    CREATE TABLE graded (part int, x grade) PARTITION BY LIST (part);
    CREATE TABLE graded_1 PARTITION OF graded FOR VALUES IN (1);
    CREATE TABLE graded_2 PARTITION OF graded FOR VALUES IN (2);
    INSERT INTO graded SELECT part, unnest(enum_range(NULL::grade)) FROM generate_series(1, 2) AS part;
    CREATE FUNCTION add_labels() RETURNS bool LANGUAGE plpgsql AS \$\$ BEGIN
      ALTER TYPE grade ADD VALUE IF NOT EXISTS 'a1' BEFORE 'b';
      ALTER TYPE grade ADD VALUE IF NOT EXISTS 'a2' BEFORE 'b';
      RETURN true; END \$\$"
  same 'b b c c d d' "$(with '-c client_min_messages=warning' sql -c \
    'SELECT x FROM graded WHERE CASE WHEN part = 1 THEN true ELSE add_labels() END
     ORDER BY schottky_key(x)' | xargs)"
}
check 'sort: an enum that gains labels during the sort' enum_grows

check 'sort: a key of a type that has none still fails' fails_with 'has no key' \
  sql -c "SELECT id FROM items ORDER BY schottky_key(id, ARRAY[point(id, 1)])"

check 'sort: a layout that its values do not fit fails before they are compared' \
  fails_with 'does not fit a field' \
  sql -c "SELECT id FROM items ORDER BY schottky_key('boolean, integer[]'::schottky_layout, sold, id)"
check 'sort: a key of a record that cannot be compared still fails' fails_with 'has no key' \
  sql -c 'SELECT id FROM items ORDER BY schottky_key(id, row(point(id, 1)))'
check 'sort: a field that fails only for a row beyond the LIMIT' fails_with 'division by zero' \
  sql -c 'SELECT id FROM items ORDER BY schottky_key(id, 1 / (5000 - id)) LIMIT 1'

# The key would fail for the rows that are hidden.
sql -c 'CREATE ROLE sort_reader; CREATE TABLE secured AS SELECT id, name FROM items;
  ALTER TABLE secured ENABLE ROW LEVEL SECURITY; CREATE POLICY odd ON secured USING (id % 2 = 1);
  GRANT SELECT ON secured TO sort_reader'
check 'sort: row security' with '-c role=sort_reader' agrees \
  'SELECT * FROM secured ORDER BY schottky_key(1 / (id % 2), name, id)'

check 'sort: needs the privilege to call the key function' \
  fails_with 'permission denied for function schottky_key' sql -c "
    CREATE ROLE sort_guest; GRANT SELECT ON items TO sort_guest;
    REVOKE EXECUTE ON ALL FUNCTIONS IN SCHEMA public FROM PUBLIC; SET ROLE sort_guest;
    SELECT id FROM items ORDER BY schottky_key(id)"

explains() {
  local query='SELECT id FROM items ORDER BY schottky_key(id) DESC NULLS LAST'
  plan_has 'id) DESC NULLS LAST' "$query"
  plan_has '"Sort Space Type": "Memory"' "$query" 'ANALYZE, FORMAT JSON'
  with '-c work_mem=64kB' plan_has 'temp read=' "$query" 'ANALYZE, BUFFERS'
}
check 'sort: EXPLAIN' explains

# keeps_to KILOBYTES: samples the node's memory while it reads and while it returns rows.
keeps_to() {
  local used
  used=$(with "-c work_mem=$1" sql -c "
    SELECT ceil(greatest(max(reading), max(sort_memory()) FILTER (WHERE id % 499 = 0)) / 1024)
    FROM (SELECT id, reading
          FROM (SELECT *, CASE WHEN id % 499 = 0 THEN sort_memory() END AS reading FROM shapes) AS read
          ORDER BY raw_key(bytes)) AS sorted" 2>&1)
  echo "used $used kB"
  # The memory contexts' own first blocks come on top.
  ((used > $1 / 2 && used <= $1 + 12))
}
check 'sort: keeps to a small work_mem' keeps_to 64
check 'sort: keeps to a larger work_mem' keeps_to 1024

spilling='SELECT id FROM shapes ORDER BY raw_key(bytes)'
# leaves_no_files PATTERN SCRIPT: the script fails so, and its session then has no temporary files.
leaves_no_files() {
  local output
  output=$(with '-c work_mem=64kB' sql -v ON_ERROR_STOP=0 2>&1 \
    <<<"$2; RESET ALL; SELECT 'files: ' || count(*) FROM pg_ls_tmpdir()")
  [[ $output == *$1*'files: 0' ]] || same "$1" "$output"
}
check 'sort: temp_file_limit' leaves_no_files temp_file_limit "SET temp_file_limit = 100; $spilling"
check 'sort: an error in the input' leaves_no_files 'division by zero' \
  'SELECT 1 / (4000 - id) FROM shapes ORDER BY raw_key(bytes)'
check 'sort: cancelling' leaves_no_files 'statement timeout' \
  'SET statement_timeout = 200; SELECT 1 FROM shapes, items ORDER BY schottky_key(bytes, name)'

in_tablespace() {
  with '-c allow_in_place_tablespaces=on' sql -c "CREATE TABLESPACE sort_space LOCATION ''"
  local files="SELECT count(*) FROM pg_tablespace, pg_ls_tmpdir(oid) WHERE spcname = 'sort_space'"
  local counts
  counts=$(with '-c work_mem=1MB -c temp_tablespaces=sort_space' sql \
    <<<"BEGIN; DECLARE c NO SCROLL CURSOR FOR $spilling; MOVE 1 IN c; $files; CLOSE c; $files")
  sql -c 'DROP TABLESPACE sort_space'
  same $'1\n0' "$counts"
}
check 'sort: temp_tablespaces' in_tablespace
