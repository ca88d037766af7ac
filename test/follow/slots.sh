# shellcheck shell=bash
# Slots, and the two ways in which the stream and a snapshot disagree.

slot_is() { is_true "EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = 'board' AND $1)"; }

named_slot() {
  follow "${BOARD[@]}" --slot board
  stop
  sql -c 'UPDATE scores SET score = id WHERE id < 50'
  follow "${BOARD[@]}" --slot board
  mirrors board
  crash
  sql -c 'DELETE FROM scores WHERE id < 9'
  follow "${BOARD[@]}" --slot board
  mirrors board
  same 1 "$(times_logged ^exported)"
  stop

  # A slot that is gone, and one that has moved past a change.
  for loss in "pg_drop_replication_slot('board')" \
    "pg_replication_slot_advance('board', pg_current_wal_lsn())"; do
    wait_until slot_is 'NOT active'
    sql -c 'UPDATE scores SET score = score + 1' -c "SELECT $loss"
    follow "${BOARD[@]}" --slot board
    mirrors board
    stop
  done
  same 3 "$(times_logged ^exported)"
  wait_until slot_is 'NOT active'
  schottky-export --slot board --drop-slot
  leaves_nothing
}
check_on "$ALL" 'a named slot resumes, and a lost one is made anew' named_slot

restored_server() {
  follow "${BOARD[@]}" --slot board
  cluster_stop publisher
  cp -a "$PGHOST" "$WORK/backup"
  cluster_start publisher
  sql -c 'CREATE TABLE other AS SELECT generate_series(1, 10000)' -c 'DELETE FROM scores WHERE id > 9'
  mirrors board
  stop
  cluster_stop publisher
  rm -r "$PGHOST"
  mv "$WORK/backup" "$PGHOST"
  cluster_start publisher
  follow "${BOARD[@]}" --slot board
  mirrors board
  stop
}
check_on lmdb 'a store that is ahead of a restored server is exported afresh' restored_server

# As on two machines, one command follows into two stores, and both make the same publication.
twins() {
  local twin followers=()
  sql -c "BEGIN; LOCK scores IN SHARE MODE; PREPARE TRANSACTION 'gate'"
  for twin in a b; do
    mkdir "$WORK/$twin"
    env -C "$WORK/$twin" schottky-export --to lmdb:board --follow "${BOARD[@]}" 2>>"$LOG" &
    followers+=($!)
  done
  wait_until is_true '(SELECT count(*) FROM pg_locks WHERE NOT granted) = 2'
  sql -c "COMMIT PREPARED 'gate'"
  for FOLLOWER in "${followers[@]}"; do wait_until has_started_since 1; done
  sql -c 'UPDATE scores SET score = id'
  for twin in a b; do PLACE=$WORK/$twin/board mirrors board; done
  for FOLLOWER in "${followers[@]}"; do stop; done
  leaves_nothing
}
check_on lmdb 'two followers that start at once share a publication' twins

large_backlog() {
  local many='INSERT INTO scores SELECT max + i, i FROM generate_series(1, 25000) AS i,
    (SELECT max(id) FROM scores) AS last'
  follow "${BOARD[@]}" --slot board
  sql -c "$many"
  mirrors board
  wait_until has_started_since 1

  # An open transaction would hold up a new slot, so the old one has to serve.
  sql -c "BEGIN; UPDATE scores SET score = 1 WHERE id = 1; PREPARE TRANSACTION 'open'"
  sql -c "$many"
  mirrors board
  sql -c "COMMIT PREPARED 'open'"
  mirrors board
  same 2 "$(times_logged '^exporting afresh')"
  same 3 "$(times_logged ^exported)"
  stop
  wait_until slot_is 'NOT active'
  schottky-export --slot board --drop-slot
  leaves_nothing
}
check_on "$ALL" 'a large backlog is skipped, even beside an open transaction' large_backlog

# For two of an idle follower's rounds. The server itself writes now and then, so it may take tries.
wal_stands_still() {
  local position
  position=$(wal_position)
  sleep 2.5
  [[ $(wal_position) == "$position" ]]
}

other_tables() {
  local position
  follow "${BOARD[@]}" --slot board
  sql -c 'CREATE TABLE other AS SELECT generate_series(1, 10000)'
  position=$(wal_position)
  wait_until slot_is "confirmed_flush_lsn >= '$position'"
  has_reached "$position"
  wait_until wal_stands_still
  stop
}
check_on lmdb 'the slot advances while only other tables are written, and idling writes no WAL' other_tables

waits_for_standby() { is_true "EXISTS (SELECT FROM pg_stat_activity WHERE wait_event = 'SyncRep')"; }
holds() { diff -q <("$@") <(native rows) >/dev/null; }

decoded_before_visible() {
  follow "${BOARD[@]}" --slot board
  trap 'set_standbys ""; end_test' EXIT
  set_standbys absent
  # The checkpointer has to pass the setting on.
  sql -c CHECKPOINT
  sql -c 'UPDATE scores SET score = 1 WHERE id = 1' &
  local writer=$!
  wait_until waits_for_standby
  sql -c 'SET synchronous_commit = local' -c 'UPDATE scores SET score = 2 WHERE id = 2'
  wait_until holds board
  sleep 1.2 # For the position to be confirmed.
  crash
  follow "${BOARD[@]}" --slot board
  set_standbys ''
  wait "$writer"
  mirrors board
  same 1 "$(times_logged ^exported)"
  stop
}
check_on lmdb 'a commit that is decoded long before it is visible is not lost' decoded_before_visible

differs_from() { [[ $(native rows) != "$1" ]]; }

visible_before_flushed() {
  local before
  follow "${BOARD[@]}"
  before=$(native rows)
  WAL_WRITER=$(sql -c "SELECT pid FROM pg_stat_activity WHERE backend_type = 'walwriter'")
  trap 'kill -CONT "$WAL_WRITER"; end_test' EXIT
  kill -STOP "$FOLLOWER" "$WAL_WRITER"
  wait_until is_true "NOT EXISTS (SELECT FROM pg_stat_activity
    WHERE state = 'active' AND query LIKE '%schottky_flush_wal%' AND pid <> pg_backend_pid())"
  sql -c 'UPDATE scores SET score = 1 WHERE id = 1' -c 'SET synchronous_commit = off' \
    -c 'UPDATE scores SET score = 2 WHERE id <= 2'
  is_true 'pg_current_wal_flush_lsn() < pg_current_wal_insert_lsn()'
  kill -CONT "$FOLLOWER"
  wait_until differs_from "$before"
  same "$(board)" "$(native rows)"
  stop
}
check_on lmdb 'a commit that is visible before it is flushed arrives whole' visible_before_flushed
