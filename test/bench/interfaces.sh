#!/usr/bin/env bash
# Each SQL interface, on keys of 1, 3 and 30 fields of which one in twenty is NULL.
source test/bench/lib.bash

bench_database interfaces
export PGOPTIONS="$PGOPTIONS -c work_mem=1GB -c maintenance_work_mem=1GB -c max_parallel_maintenance_workers=0"

types=(int8 timestamptz text) directions=(asc desc asc)
values=('(random() * 1e9)::int8' "now() + random() * interval '1 year'" 'left(md5(random()::text), 4 + i % 20)')

# list FORMAT: the format for each field, with NAME, TYPE, DIRECTION and VALUE filled in.
list() {
  local i item items=''
  for ((i = 0; i < count; i++)); do
    item=${1//NAME/f$i} item=${item//TYPE/${types[i % 3]}} item=${item//DIRECTION/${directions[i % 3]}}
    items+=", ${item//VALUE/"${values[i % 3]}"}"
  done
  echo "${items#, }"
}

# best STATEMENT...: milliseconds.
best() {
  sql -c "SELECT string_agg(round(time::numeric / 1e6, 1)::text, ' ')
          FROM unnest(best_times((ARRAY[$(printf "\$sql\$%s\$sql\$, " "$@") NULL])[:$#], 3)) AS time"
}

for count in 1 3 30; do
  key="schottky_key($(list 'schottky_DIRECTION(NAME)'))" order_by=$(list 'NAME DIRECTION')
  sql -c 'DROP TABLE IF EXISTS t, keys; SELECT setseed(0.3)' -c "SELECT schottky_define('key$count', '$(list 'NAME TYPE DIRECTION')')" \
    -c "CREATE UNLOGGED TABLE t AS SELECT $(list 'CASE WHEN random() > 0.05 THEN VALUE END AS NAME') FROM generate_series(1, 1500000 / ($count + 3)) AS i" \
    -c "CREATE UNLOGGED TABLE keys AS SELECT $key AS key, record_send(t) AS sent FROM t" \
    -c "CREATE TYPE row$count AS (r key${count}_fields)" -c 'VACUUM FREEZE ANALYZE t, keys' >/dev/null

  read -r ours typed defined sending < <(cost t "f$((count - 1))" "$key" \
    "schottky_key($(list "schottky_TYPE(NAME, 'DIRECTION')"))" "key$count($(list NAME))" "record_send(ROW($(list NAME)))")
  versus "$count fields: schottky_key, against record_send" "$sending" "$ours" at-least 1
  versus "$count fields: typed encoders, against schottky_key" "$ours" "$typed" at-least 0.9
  versus "$count fields: a defined function, against schottky_key" "$ours" "$defined" at-least 0.9

  read -r ours defined receiving < <(cost keys sent "schottky_populate_record(NULL::key${count}_fields, key, '$(list DIRECTION)')" \
    "key${count}_decode(key)" "receive_row(NULL::row$count, sent)")
  versus "$count fields: schottky_populate_record, against record_recv" "$receiving" "$ours" at-least 1
  versus "$count fields: a defined decoder, against record_recv" "$receiving" "$defined" at-least 1
  read -r ours receiving < <(best "SELECT count(f0) FROM keys, schottky_decode(key, '$(list DIRECTION)') AS ($(list 'NAME TYPE'))" \
    "SELECT count(r) FROM keys, receive_row(NULL::row$count, sent)")
  figure "$count fields: schottky_decode, against record_recv in FROM" "$(ratio "$receiving" "$ours")" at-least 1 "$ours ms against $receiving"

  read -r ours native < <(best "SELECT schottky_verify('t', '$order_by')" \
    "SELECT count(key) FROM (SELECT $key AS key FROM t ORDER BY $order_by) AS sorted")
  figure "$count fields: verify, over native sort plus encoding" "$(ratio "$ours" "$native")" at-most 1.5 "$ours ms against $native"

  read -r ours native < <(best "CREATE INDEX built ON t ($key); DROP INDEX built" "CREATE INDEX built ON t ($order_by); DROP INDEX built")
  figure "$count fields: index build, against a native index" "$(ratio "$native" "$ours")" "$ours ms against $native"
done

sql <<'SQL' >/dev/null
SELECT schottky_define('order_key', 'account bigint, day int DESC, code text');
CREATE UNLOGGED TABLE by_key AS SELECT i / 100::int8 AS account, i % 100 AS day, 'code-' || i % 7 AS code, i FROM generate_series(0, 999999) AS i;
CREATE UNLOGGED TABLE by_columns AS TABLE by_key;
CREATE INDEX ON by_key (order_key(account, day, code));
CREATE INDEX ON by_columns (account, day DESC, code);
VACUUM FREEZE ANALYZE by_key, by_columns;
SQL

# look_up_rate QUERY
look_up_rate() {
  printf '%s\n' '\set i random(0, 999999)' '\set account :i / 100' '\set day :i % 100' '\set code :i % 7' "$1" |
    pgbench -n -M prepared -t 20000 -f - | sed -n 's/^tps = \([0-9]*\).*/\1/p'
}
ours=0 native=0
for _ in 1 2 3 4 5; do
  rate=$(look_up_rate "SELECT i FROM by_key WHERE order_key(account, day, code) = order_key(:account, :day, 'code-' || :code)")
  ours=$((ours + rate))
  rate=$(look_up_rate "SELECT i FROM by_columns WHERE account = :account AND day = :day AND code = 'code-' || :code")
  native=$((native + rate))
done
figure "prepared look-ups by key, against a native index" "$(ratio $ours $native)" at-least 0.9 "$((ours / 5)) a second against $((native / 5))"
