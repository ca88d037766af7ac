#!/usr/bin/env bash
# What the guard against stale keys adds to work that has nothing to do with it.
source test/bench/lib.bash

start_pinned
new_database guarded
# Loading the library is paid once for each connection, and would dwarf the rest in runs this short.
sql -d postgres -c 'CREATE DATABASE bare' -c "ALTER DATABASE guarded SET session_preload_libraries = 'schottky'"
for database in guarded bare; do quietly pgbench -i -s 1 $database; done
# Each guarded connection has encoded under a recorded premise, so every commit has one to check.
sql -c "CREATE TYPE mood AS ENUM ('sad', 'happy')" -c "CREATE TABLE keys AS SELECT schottky_key('sad'::mood)"

# Each client's first transaction encodes. Nothing else differs between the two databases.
write_script() {
  printf '%s\n' '\if :first' "SELECT $1;" '\set first false' '\endif'
  pgbench --show-script tpcb-like 2>&1
}
write_script "schottky_key('sad'::mood)" >"$SCRATCH/guarded.writes"
write_script 1 >"$SCRATCH/bare.writes"
for database in guarded bare; do
  printf '%s;\n' 'CREATE TABLE churn (a int, b text)' 'CREATE INDEX ON churn (lower(b))' \
    'ALTER TABLE churn ADD c int' 'DROP TABLE churn' >"$SCRATCH/$database.ddl"
done

# slowdown SCRIPT TRANSACTIONS: the median over pairs of short runs, which take turns to go first.
slowdown() {
  local round database order
  local -A rate
  for round in {1..41}; do
    order='guarded bare'
    ((round % 2)) || order='bare guarded'
    for database in $order; do
      rate[$database]=$(pgbench -n -M prepared -D first=true -t "$2" -f "$SCRATCH/$database.$1" "$database" |
        sed -n 's/^tps = \([0-9.]*\).*/\1/p')
    done
    ratio "${rate[bare]}" "${rate[guarded]}"
  done | sort -g | sed -n 21p
}

figure "pgbench writes, over the same without the extension" "$(slowdown writes 1000)" at-most 1.02
figure "unrelated DDL, over the same without the extension" "$(slowdown ddl 100)" at-most 1.05
