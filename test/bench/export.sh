# shellcheck shell=bash
# schottky-export beside psql piped into each store's own loader, and beside a bare binary COPY.
# ROWS sets the size. Memory is measured at ten times that.
# shellcheck source=test/export/lib.sh
source test/export/lib.sh

ROWS=${ROWS:-2000000}
ORDER='account, at DESC, id'
KEY='schottky_key(account, schottky_desc(at), id)'

install_exporter
program peak_memory
need_debian_program ldb rocksdb-tools || true
new_database export_bench
sql -c 'SELECT setseed(0.25)' -c "CREATE UNLOGGED TABLE events AS
  SELECT (random() * 10000)::bigint AS account,
         timestamptz '2030-01-01' + random() * interval '365 days' AS at,
         id, decode(md5(id::text), 'hex') AS payload
  FROM generate_series(1::bigint, $ROWS) AS id" -c 'VACUUM ANALYZE events' >/dev/null
port=$(start_valkey --appendonly no)
store=$WORK/store

valkey() { valkey-cli -h 127.0.0.1 -p "$port" "$@"; }

clear_stores() {
  rm -rf "$store"
  valkey flushall sync >/dev/null
}

# seconds COMMAND...: the better of two runs, each into an empty store.
seconds() {
  local started
  for _ in 1 2; do
    clear_stores
    started=$EPOCHREALTIME
    quietly "$@"
    echo "$started $EPOCHREALTIME"
  done | awk 'NR == 1 || $2 - $1 < best { best = $2 - $1 } END { printf "%.2f", best }'
}

export_to() { schottky-export --source events --order-by "$ORDER" --value payload --to "$1"; }

# The peers get the same sort: OFFSET 0 keeps their formatting above it.
sorted="SELECT $KEY AS key, payload FROM events ORDER BY 1"
copy_out() { sql -c "COPY (SELECT $1 FROM ($sorted OFFSET 0) AS q) TO STDOUT ${2:-}"; }

bare_copy() { sql -c "COPY ($sorted) TO STDOUT (FORMAT binary)" >/dev/null; }

pipe_rocksdb() {
  copy_out "'0x' || encode(key, 'hex') || ' ==> 0x' || encode(payload, 'hex')" |
    ldb --db="$store" --create_if_missing --hex load --bulk_load --disable_wal --compact
}

pipe_lmdb() {
  mkdir "$store"
  {
    printf '%s\n' VERSION=3 format=bytevalue type=btree "mapsize=$((ROWS * 200))" HEADER=END
    copy_out "' ' || encode(key, 'hex'), ' ' || encode(payload, 'hex')" | tr '\t' '\n'
    echo DATA=END
  } | mdb_load -a -s data "$store"
}

# Hex members, since text cannot carry raw bytes; they sort the same.
pipe_valkey() {
  copy_out "'ZADD events 0 ' || encode(key, 'hex'),
    'HSET values ' || encode(key, 'hex') || ' ' || encode(payload, 'hex')" |
    tr '\t' '\n' | valkey --pipe
}

# The same rows as binary commands, with nothing left to do but send them.
ready_valkey() { valkey --pipe <"$WORK/commands"; }
sql -c "CREATE FUNCTION word(bytea) RETURNS bytea
  RETURN ('\$' || length(\$1) || E'\r\n')::bytea || \$1 || E'\r\n'"
copy_out "upper(encode(E'*4\r\n' || word('ZADD') || word('events') || word('0') || word(key) ||
  E'*4\r\n' || word('HSET') || word('values') || word(key) || word(payload), 'hex'))" |
  basenc --base16 --decode >"$WORK/commands"

copy=$(seconds bare_copy)

# compare STORE TARGET PEER'S_NAME GOAL
compare() {
  local ours peer
  ours=$(seconds export_to "$2")
  if command -v "${3%% *}" >/dev/null; then
    peer=$(seconds "pipe_$1")
    figure "export to $1, speed-up over psql | $3" "$(ratio "$peer" "$ours")" at-least "$4" \
      "$ours s against $peer s"
  else
    echo "       ${3%% *} is not installed (Debian has ldb in rocksdb-tools)"
  fi
  if [[ $1 == valkey ]]; then
    peer=$(seconds ready_valkey)
    figure "export to $1, time over $3 of a ready file" "$(ratio "$ours" "$peer")" \
      at-most 1.2 "$ours s against $peer s"
  else
    figure "export to $1, time over a bare binary COPY" "$(ratio "$ours" "$copy")" \
      at-most 1.3 "$ours s against $copy s"
  fi
}
compare rocksdb "rocksdb:$store" 'ldb load --bulk_load' 2
compare lmdb "lmdb:$store" 'mdb_load -a' 2
compare valkey "valkey://127.0.0.1:$port/events" 'valkey-cli --pipe' 1.5

# scan_seconds [OPTION...]
scan_seconds() {
  local started=$EPOCHREALTIME
  schottky-export --to "lmdb:$store" --scan "$@" >/dev/null
  awk -v from="$started" -v to="$EPOCHREALTIME" 'BEGIN { printf "%.2f", to - from }'
}
clear_stores
quietly export_to "lmdb:$store"
as_text=$(scan_seconds) as_json=$(scan_seconds --json)
figure "--scan --json, speed-up over --scan" "$(ratio "$as_text" "$as_json")" at-least 2 \
  "$as_json s against $as_text s"

# An index lets the rows stream, since only the client is measured. Replacing is the harder case.
sql -c 'CREATE INDEX ON events (id)'
tenfold='SELECT *, generate_series(1, 10) AS copy FROM events'
for target in "rocksdb:$store" "lmdb:$store" "file:$store" "valkey://127.0.0.1:$port/events"; do
  clear_stores
  megabytes=$(for _ in 1 2; do
    "$PROGRAMS/peak_memory" schottky-export --source "$tenfold" --order-by 'id, copy' \
      --value payload --to "$target" --replace 2>"$WORK/errors" || die "$(<"$WORK/errors")"
  done | sort -n | tail -n 1)
  limit=256
  [[ $target != lmdb:* ]] || limit=600 # LMDB keeps up to 512 MB of a transaction's pages there.
  figure "export and replace $((10 * ROWS)) rows in ${target%%:*}, MB of heap" "$megabytes" \
    at-most "$limit"
done
clear_stores
