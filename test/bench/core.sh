#!/usr/bin/env bash
# The key (bigint, timestamptz DESC, 18 bytes of "C" text) in SQL and C++, ICU text, and memory.
source test/bench/lib.bash

program kernel_bench
bench_database core
sql <<'SQL'
SELECT setseed(0.1) \g /dev/null
CREATE UNLOGGED TABLE events AS
SELECT (random() * 1e5)::bigint AS account, timestamptz '2030-01-01Z' + random() * interval '1 year' AS at,
       left(md5(i::text), 18) COLLATE "C" AS name
FROM generate_series(1, 2000000) AS i;
CREATE UNLOGGED TABLE varied AS
SELECT account, at, left(repeat(name, 3), 3 + (random() * random() * 45)::int) AS name FROM events;
VACUUM FREEZE events, varied;
SQL

plain="'\\x00'::bytea || int8send(account # (1::int8 << 63))
  || '\\x01'::bytea || int8send(~((extract(epoch FROM at) * 1e6)::int8 - 946684800000000) # (1::int8 << 63))
  || '\\x00'::bytea || convert_to(name, 'UTF8') || '\\x0000'::bytea"
key='schottky_key(account, schottky_desc(at), name)'
by_hand='hand_written(account, at, name)'
same t "$(sql -c "SELECT bool_and($plain = $key AND $by_hand = $key) FROM (TABLE events LIMIT 1000) AS sample")"

# race TABLE LABEL: sets `peer` to DuckDB's time and `ours` to that of schottky_key.
race() {
  local hand empty
  sql -c "\\copy $1 TO '$SCRATCH/events.csv' CSV"
  peer=$(duckdb_cost "CREATE TABLE t (account BIGINT, \"at\" TIMESTAMPTZ, name VARCHAR); COPY t FROM '$SCRATCH/events.csv' (HEADER false)" \
    'count(name)' \
    "create_sort_key(account, 'ASC NULLS LAST', \"at\", 'DESC NULLS FIRST', name, 'ASC NULLS LAST')")
  read -r ours hand empty < <(cost "$1" name "$key" "$by_hand" 'empty_call(account, at, name)')
  figure "$2, over a hand-written function" "$(ratio "$ours" "$hand")" at-most 1.2 "$ours ns against $hand"
  versus "$2, against DuckDB" "$peer" "$ours"
  versus "$2, against an empty function" "$empty" "$ours"
}
race varied "SQL key with text of 3 to 48 bytes"
race events "SQL key"
versus "SQL key, against plain SQL" "$(cost '(TABLE events LIMIT 300000) AS t' name "$plain")" "$ours" at-least 12

read -r encoding decoding < <("$PROGRAMS/kernel_bench" key)
versus "C++ encoding, against DuckDB" "$peer" "$encoding" at-least 5
versus "C++ decoding, against DuckDB's encoding" "$peer" "$decoding" at-least 4

if server_has_icu; then
  for size in 18 200; do
    sql -c "CREATE UNLOGGED TABLE words_$size AS SELECT left(repeat(initcap(name) || ' ', 11), $size) COLLATE \"en-x-icu\" AS word
            FROM events LIMIT 3000000 / $size" -c "VACUUM FREEZE words_$size"
    bare=$(sql -c "TABLE words_$size" | "$PROGRAMS/kernel_bench" icu en)
    ours=$(cost words_$size word 'schottky_key(word)')
    figure "ICU text of $size bytes in SQL, over bare ICU" "$(ratio "$ours" "$bare")" at-most 1.15 "$ours ns against $bare"
  done
fi

peak_memory() {
  sql -c "SELECT count(schottky_key(i, schottky_desc(i::text), ARRAY[i])) FROM (SELECT generate_series(1, $1)) AS t (i)" \
    -c "SELECT substring(pg_read_file('/proc/self/status') FROM 'VmHWM:\\s*(\\d+)')" | tail -n 1
}
few=$(peak_memory 500000) many=$(peak_memory 20000000)
figure "peak memory over 20M rows, against 0.5M" "$(ratio "$many" "$few")" at-most 1.05 "$many kB against $few"
