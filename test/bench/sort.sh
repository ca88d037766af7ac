# shellcheck shell=bash
# Whole queries with schottky.replace_sorts on, against the server's own Sort, and DuckDB's time.
# It also writes the times to build/bench/sort.csv, and the README's chart to build/bench/sorts.svg.
#
# SORT_ROWS lists the table sizes; the larger of the two takes about half an hour. SORT_SHAPES and
# SORT_MODES pick some of the shapes in sort.sql and the modes below, and SORT_RUNS the repetitions.
# SORT_PGBENCH is the number of rounds of pgbench.
# shellcheck source=test/bench/lib.bash
source test/bench/lib.bash

declare -A SETTINGS=(
  [memory]='-c work_mem=8GB -c max_parallel_workers_per_gather=0'
  [spilling]='-c max_parallel_workers_per_gather=0'
  [memory-parallel]='-c work_mem=8GB'
  [defaults]=''
)
read -ra modes <<<"${SORT_MODES:-memory spilling memory-parallel defaults}"

need_locales en_US.UTF-8 || die "The sort benchmark needs glibc's locale sources."
cluster_stop main
cluster_start main '-c shared_buffers=2GB -c autovacuum=off -c max_wal_size=8GB'
new_database bench_sort "LOCALE 'en_US.UTF-8'"
sql -f test/bench/sort.sql >/dev/null

results=$BUILD/bench/sort.csv
mkdir -p "${results%/*}"
echo 'rows,mode,shape,kind,native_ms,schottky_ms,duckdb_ms' >"$results"

# duckdb_time SHAPE: its best milliseconds for the same rows, in memory and on one thread.
duckdb_time() {
  local query file=$SCRATCH/rows.csv
  query=$(sql -c "SELECT replace(query, '@', 't') FROM shapes WHERE shape = '$1'")
  [[ $1 != icu_text ]] || query+=' COLLATE en_us'
  sql -c "COPY $1 TO STDOUT (FORMAT csv, HEADER)" >"$file"
  query="EXPLAIN ANALYZE $query;"
  duckdb -c "SET threads = 1; CREATE TABLE t AS FROM '$file'; $query $query $query" |
    grep -o 'Total Time: [0-9.]*' | awk '{ print $3 * 1000 }' | sort -g | sed -n 1p
  rm "$file"
}

# measure ROWS SHAPE KIND IN_DUCKDB
measure() {
  local rows=$1 shape=$2 kind=$3 duck='' target=0.95 mode native ours
  [[ $kind != key ]] || target=0.9
  [[ $shape != icu_text ]] || target=2.5
  sql -c "CALL load('$shape', $rows)" -c "VACUUM (FREEZE, ANALYZE) $shape"
  [[ $4 == f ]] || duck=$(duckdb_time "$shape")
  for mode in "${modes[@]}"; do
    read -r native ours < <(PGOPTIONS="${SETTINGS[$mode]} -c session_preload_libraries=schottky" \
      sql -c "SELECT race('$shape', ${SORT_RUNS:-$((rows > 1000000 ? 1 : 3))})")
    echo "$rows,$mode,$shape,$kind,$native,$ours,$duck" >>"$results"
    figure "sort $rows rows, $mode, $shape: x native" "$(ratio "$native" "$ours")" at-least $target \
      "$ours ms against $native${duck:+; DuckDB $duck}"
  done
  sql -c "DROP TABLE $shape"
}

mapfile -t shapes < <(sql -F ' ' -c 'SELECT shape, kind, in_duckdb FROM shapes ORDER BY place')
for rows in ${SORT_ROWS:-1000000 10000000}; do
  for line in "${shapes[@]}"; do
    read -r shape kind in_duckdb <<<"$line"
    [[ " ${SORT_SHAPES:-$shape} " == *" $shape "* ]] || continue
    [[ $shape != icu_text ]] || server_has_icu || continue
    measure "$rows" "$shape" "$kind" "$in_duckdb"
  done
  [[ -z ${SORT_SHAPES:-} ]] || continue
  for mode in "${modes[@]}"; do
    figure "sort $rows rows, $mode: geometric mean x native" "$(awk -F , -v rows="$rows" -v mode="$mode" '
      $1 == rows && $2 == mode && $4 == "mean" { sum += log($5 / $6); count++ }
      END { print exp(sum / count) }' "$results")" at-least 3
  done
done

awk -v rows=1000000 -v mode=spilling -f scripts/lib/chart.awk "$results" >"${results%/*}/sorts.svg"

# tps SCRIPT OPTIONS
tps() {
  local transactions=1000
  [[ $1 != select-only ]] || transactions=10000
  PGOPTIONS=$2 pgbench -n -b "$1" -t $transactions | sed -n 's/^tps = \([0-9.]*\).*/\1/p'
}

rounds=${SORT_PGBENCH:-41}
((rounds > 0)) || exit 0
start_pinned
new_database bench_pgbench
sql -c 'DROP EXTENSION schottky'
quietly pgbench -i
loaded='-c session_preload_libraries=schottky'

# relative_rate SCRIPT OPTIONS: the rate with the setting on, over that with these options. It is the
# median of many short pairs that take turns to go first, since the machine drifts.
relative_rate() {
  local round on other
  for ((round = 0; round < rounds; round++)); do
    ((round % 2)) || other=$(tps "$1" "$2")
    on=$(tps "$1" "$loaded -c schottky.replace_sorts=on")
    ((round % 2 == 0)) || other=$(tps "$1" "$2")
    ratio "$on" "$other"
  done | sort -g | sed -n "$((rounds / 2 + 1))p"
}

for script in select-only tpcb-like; do
  figure "pgbench $script, setting on: x setting off" "$(relative_rate $script "$loaded")" at-least 0.99
  figure "pgbench $script, setting on: x without the library" "$(relative_rate $script '')"
done
