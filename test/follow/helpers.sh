# shellcheck shell=bash disable=SC2034
# The verbs of the follower's tests, on top of the exporter's.
# shellcheck source=test/export/helpers.sh
source test/export/helpers.sh

BOARD=(--source scores --order-by 'score DESC, id' --value 'to_jsonb(scores)')
LOG=$WORK/follower.log

# launch OPTION...: starts a follower, as $FOLLOWER.
launch() {
  schottky-export --to "$TARGET" --follow "$@" 2>>"$LOG" &
  FOLLOWER=$!
}

times_logged() { grep -cE "$1" "$LOG" || true; }

has_started_since() {
  (($(times_logged ^following) > $1)) && return
  kill -0 "$FOLLOWER" || die "the follower has ended"
  return 1
}

# follow OPTION...: also waits until it follows.
follow() {
  local before
  before=$(times_logged ^following)
  launch "$@"
  wait_until has_started_since "$before"
}

stop() {
  kill -TERM "$FOLLOWER"
  wait "$FOLLOWER"
}

crash() {
  kill -KILL "$FOLLOWER"
  exits_with 137 wait "$FOLLOWER"
}

has_ended() { ! kill -0 "$FOLLOWER" 2>/dev/null; }

# ends_with PATTERN
ends_with() {
  wait_until has_ended
  exits_with 2 wait "$FOLLOWER"
  [[ $(<"$LOG") =~ $1 ]] || same "$1" "$(<"$LOG")"
}

catch_up() { wait_until has_reached "$(wal_position)"; }

# rows_of KEY VALUE REST: what the store should have, by a query that ends with REST.
rows_of() {
  sql -F $'\t' -c "SELECT encode($1, 'hex'), encode(convert_to(($2)::text, 'UTF8'), 'hex') $3"
}

# board [CONDITION]
board() {
  rows_of 'schottky_key(schottky_desc(score), id)' 'to_jsonb(scores)' \
    "FROM scores WHERE ${1:-true} ORDER BY score DESC, id"
}

# A read-only RocksDB can fail to open, or miss rows, while the follower replaces its files.
read_undisturbed() {
  local files=("$PLACE"/*)
  native rows >"$WORK/rows" && [[ ${files[*]} == "$(echo "$PLACE"/*)" ]]
}

# mirrors COMMAND...: once caught up, the store has just the rows that the command prints.
mirrors() {
  catch_up
  wait_until read_undisturbed
  diff <("$@") "$WORK/rows"
}

count_in() { sql -c "SELECT count(*) FROM $1"; }

leaves_nothing() {
  same 0 "$(count_in pg_publication)"
  wait_until is_true 'NOT EXISTS (SELECT FROM pg_replication_slots)'
}

end_test() {
  local job
  for job in $(jobs -p); do kill -KILL "$job" 2>/dev/null || true; done
  tail -n 20 "$LOG"
}

in_clean_database() {
  trap end_test EXIT
  : >"$LOG"
  wait_until is_true 'NOT EXISTS (SELECT FROM pg_replication_slots WHERE active)'
  sql -f test/follow/setup.sql >/dev/null
  "$@"
}

# check_on STORES NAME FUNCTION: one test for each store, with a new target and a new table.
check_on() {
  for STORE in $1; do
    new_target
    check "follow, $STORE: $2" in_clean_database "$3"
  done
}
ALL='rocksdb lmdb valkey'
