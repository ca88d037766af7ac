# shellcheck shell=bash
# ORDER BY schottky_key(...) against native ORDER BY on the same columns, encoding included.
#
# SORT_ROWS lists the table sizes: add 20000000 for the large run, which takes half an hour.
# SORT_CASES and SORT_MODES pick some of the cases and modes below, and SORT_RUNS the repetitions.
# shellcheck source=test/lib.sh
source test/lib.sh

TARGET_ROWS=2000000
declare -A SETTINGS=(
  [memory]='-c work_mem=8GB -c max_parallel_workers_per_gather=0'
  [spilling]='-c max_parallel_workers_per_gather=0'
  [memory-parallel]='-c work_mem=8GB'
  [defaults]=''
)
declare -A TARGETS=([memory]=2 [spilling]=1.5 [memory-parallel]=2 [defaults]=1.5)
read -ra modes <<<"${SORT_MODES:-memory spilling memory-parallel defaults}"

# Each case has a table of an id and the columns a, b and so on.
declare -A COLUMNS_OF ORDER_OF KEY_OF
cases=()
# define NAME COLUMNS ORDER_BY KEY_FIELDS
define() {
  [[ " ${SORT_CASES:-$1} " == *" $1 "* ]] || return 0
  cases+=("$1") COLUMNS_OF[$1]=$2 ORDER_OF[$1]=$3 KEY_OF[$1]=$4
}

new_database bench_sort
sql <<'SQL'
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
SELECT setseed(0.5) \gset
CREATE TABLE words AS SELECT n, word() FROM generate_series(0, 4999) AS n;

-- The least time that each of two queries takes, in milliseconds, when run by turns.
CREATE FUNCTION race(queries text[], runs int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  best float8[] := '{Infinity,Infinity}';
  started timestamptz;
BEGIN
  FOR run IN 1 .. runs LOOP
    FOR i IN 1 .. 2 LOOP
      started := clock_timestamp();
      EXECUTE queries[i];
      best[i] := least(best[i], extract(epoch FROM clock_timestamp() - started) * 1000);
    END LOOP;
  END LOOP;
  RETURN round(best[1]::numeric, 1) || ' ' || round(best[2]::numeric, 1);
END $$;
SQL

name="(first.word || ' ' || last.word)"
define integers 'below(1000)::int AS a, below(2e12) - 1e12::bigint AS b' 'a, b' 'a, b'
define mixed "below(1e5) AS a, timestamptz '2030-01-01' + random() * interval '1 year' AS b, $name AS c" \
  'a, b DESC, c' 'a, schottky_desc(b), c'
define c_text "$name COLLATE \"C\" AS a" a a
if server_has_icu; then
  define icu_text "$name COLLATE \"en-US-x-icu\" AS a" a a
fi
if need_locales en_US.UTF-8; then
  sql -c "CREATE COLLATION glibc (locale = 'en_US.UTF-8')"
  define glibc_text "$name COLLATE glibc AS a" a a
fi
define numeric_uuid '(below(1e6) / 100.0)::numeric(8, 2) AS a, md5(id::text)::uuid AS b' 'a, b' 'a, b'
# The native sort at its best: it has a comparison of its own for one integer.
define one_integer 'below(2e9)::int AS a' a a

# load CASE ROWS
load() {
  sql -c 'SELECT setseed(0.5)' -c "
    CREATE UNLOGGED TABLE $1 AS SELECT id, ${COLUMNS_OF[$1]}
    FROM (SELECT generate_series(1, $2) AS id, below(5000) AS x, below(5000) AS y) AS picks
    LEFT JOIN words AS first ON first.n = x LEFT JOIN words AS last ON last.n = y" \
    -c "VACUUM (FREEZE, ANALYZE) $1" >/dev/null
}

# race CASE RUNS: prints the native time and ours. Every column is read after the sort.
race() {
  local counts
  counts=$(sql -c "SELECT string_agg(format('count(%I)', attname), ', ') FROM pg_attribute
                   WHERE attrelid = '$1'::regclass AND attnum > 0")
  sql -c "SELECT race(ARRAY[
    'SELECT $counts FROM (SELECT * FROM $1 ORDER BY ${ORDER_OF[$1]}) AS sorted',
    'SELECT $counts FROM (SELECT * FROM $1 ORDER BY schottky_key(${KEY_OF[$1]})) AS sorted'], $2)"
}

for rows in ${SORT_ROWS:-10000 $TARGET_ROWS}; do
  declare -A ratios=()
  runs=${SORT_RUNS:-$((rows < TARGET_ROWS ? 30 : rows == TARGET_ROWS ? 2 : 1))}
  for case in "${cases[@]}"; do
    load "$case" "$rows"
    for mode in "${modes[@]}"; do
      times=$(PGOPTIONS=${SETTINGS[$mode]} race "$case" "$runs")
      speed=$(ratio "${times% *}" "${times#* }")
      ratios[$mode]+=" $speed"
      figure "sort $rows rows, $mode, $case: x native" "$speed" at-least 1 \
        "${times% *} ms native, ${times#* } ms by key"
    done
    sql -c "DROP TABLE $case"
  done
  ((rows == TARGET_ROWS)) || continue
  for mode in "${modes[@]}"; do
    mean=$(awk '{ for (i = 1; i <= NF; i++) sum += log($i); print exp(sum / NF) }' <<<"${ratios[$mode]}")
    figure "sort $rows rows, $mode: geometric mean x native" "$mean" at-least "${TARGETS[$mode]}"
  done
done
