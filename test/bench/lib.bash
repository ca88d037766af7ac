# shellcheck shell=bash
# What the benchmarks of the encoder share.
source test/lib.sh

# A new current database, with the peers of floor.cpp and one process for each query.
bench_database() {
  "$TOOLS_CXX" -std=c++20 -O2 -fPIC -shared -Isrc -D_GNU_SOURCE \
    -isystem "$("$PG_CONFIG" --includedir-server)" -o "$SCRATCH/floor.so" test/bench/floor.cpp
  cluster_stop main
  cluster_start main '-c shared_buffers=2GB -c autovacuum=off -c max_wal_size=8GB'
  new_database "$@"
  export PGOPTIONS='-c jit=off -c max_parallel_workers_per_gather=0 -c client_min_messages=warning'
  sql -v floor="$SCRATCH/floor.so" -f test/bench/timing.sql
}

# Makes a new server the current one, on the same processor as this shell and its clients. Waking
# another processor takes a time that varies more than small overheads do.
start_pinned() {
  taskset -cp "$(taskset -cp $$ | grep -o '[0-9]*$')" $$ >/dev/null
  cluster_create pinned
  cluster_start pinned '-c autovacuum=off -c max_wal_size=8GB'
  export PGHOST=$SCRATCH/pinned
  trap 'cluster_stop pinned && rm -rf "$SCRATCH/pinned"' EXIT
}

# cost TABLE BARE EXPRESSION...: the nanoseconds that each expression adds to a row of a scan that
# evaluates BARE, separated by spaces.
cost() {
  local table=$1 expressions
  shift
  expressions=$(printf ", \$sql\$%s\$sql\$" "$@")
  sql -c "SELECT array_to_string(costs('$table' $expressions), ' ')"
}

duckdb() {
  "$(conda_env duckdb duckdb-cli)/bin/duckdb" -noheader -list "$@"
}

# duckdb_cost SETUP BARE KEY: the same for DuckDB on one thread, over the table t that SETUP makes.
duckdb_cost() {
  local rounds=''
  for _ in {1..9}; do
    rounds+="EXPLAIN ANALYZE SELECT $2 FROM t; EXPLAIN ANALYZE SELECT count($3) FROM t;"
  done
  duckdb -c "SET threads = 1; $1; SELECT 'rows', count(*) FROM t; $rounds" |
    awk -F '[|: ]+' '/^rows/ { rows = $2 }
      /Total Time/ { for (i = 1; i < NF; i++) if ($i == "Time") time = $(i + 1) + 0
                     side = n++ % 2; if (!(side in best) || time < best[side]) best[side] = time }
      END { printf "%.1f\n", (best[1] - best[0]) * 1e9 / rows }'
}

# versus NAME PEER_NS OUR_NS [at-least TARGET]: reports how many times faster we are.
versus() { figure "$1" "$(ratio "$2" "$3")" "${@:4}" "$3 ns against $2"; }
