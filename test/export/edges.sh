# shellcheck shell=bash
# Stores with unusual options, targets as people mistype them, and unusual ways to be started.

# owner_saves SED_SCRIPT: makes an owner's database, with these changes to its saved options.
owner_saves() {
  same 1000 "$(owner plain write)"
  sed -i "$1" "$PLACE"/OPTIONS-*
}

fifo_compaction() {
  owner_saves 's/StyleLevel/StyleFIFO/; s/max_table_files_size=[0-9]*/max_table_files_size=20000/'
  fails_with 'drops its oldest rows.*FIFO' numbers true --prefix p --replace
  same 1000 "$(owner plain)"
}
check_each rocksdb -- "an export does not push an owner's rows out" fifo_compaction

copied_database() {
  local original=$PLACE.original
  owner_saves "/^\[DBOptions/a wal_dir=$original"
  cp -r "$PLACE" "$original"
  fails_with "may be another database's.*wal_dir" numbers true --prefix p
  TARGET=rocksdb:$original/. numbers true --prefix p
  same 1000 "$(PLACE=$original owner plain)"
}
check_each rocksdb -- "an export into a copy leaves the original's log alone" copied_database

created_exclusively() {
  owner_saves 's/error_if_exists=false/error_if_exists=true/'
  numbers true --prefix p
  same 1000 "$(owner plain)"
}
check_each rocksdb -- 'a database that was created with error_if_exists opens' created_exclusively

without_output() { "$@" >&-; }

closed_streams() {
  local export=(schottky-export --source numbers --order-by id --value id)
  "${export[@]}" --to "$TARGET" <&- >&- 2>&-
  same_lines "$(expected_numbers true)" "$(native rows)"
  fails_with 'could not write to "standard output"' without_output run --scan 1
}
check_each file -- 'nothing is printed into a store if the streams are closed' closed_streams

truncated_environment() {
  numbers true
  truncate -s $((4096 * ($(data_size) / 8192))) "$PLACE/data.mdb"
  fails_with 'cut short' run --scan
  exits_with 2 numbers true --check
}
check_each lmdb -- 'a truncated file is an error, not a crash' truncated_environment

empty_environment() {
  mkdir "$PLACE"
  touch "$PLACE/data.mdb"
  fails_with 'has an empty data.mdb.*remove it' run --scan
  fails_with 'has an empty data.mdb.*remove it' numbers true
}
check_each lmdb -- 'an empty data file is named' empty_environment

file_of_store() {
  local file=CURRENT
  [[ $STORE != lmdb ]] || file=data.mdb
  numbers 'id < 9'
  TARGET=$TARGET/$file fails_with "names a file.*store's directory" run --scan
}
check_each rocksdb lmdb -- "a store's file is not taken for its directory" file_of_store

closed_directory() {
  local stranger=()
  numbers 'id < 9'
  ((EUID != 0)) || stranger=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
  chmod 755 "$WORK" "${PLACE%/*}"
  chmod 0 "$PLACE"
  trap 'chmod 755 "$PLACE"' EXIT
  fails_with 'could not access ".*events/.*": Permission denied' \
    "${stranger[@]}" schottky-export --to "$TARGET" --scan
}
check_each rocksdb lmdb -- 'a directory that may not be read is named' closed_directory

disordered_file() {
  numbers 'id < 9'
  printf '00\t00\n' >>"$PLACE"
  refused 'out of order.*--replace --force' numbers true --replace
  numbers true --replace --force
  same_lines "$(expected_numbers true)" "$(native rows)"

  rm "$PLACE"
  numbers 'id < 9' --prefix a
  numbers 'id < 9' --prefix b
  sed -i '5i 62ff\t00' "$PLACE"
  refused 'out of order' numbers true --prefix a --replace --force
}
check_each file -- '--force replaces lines out of order, unless they may be shared' disordered_file

user_without_password() {
  own_valkey --user open on nopass '~*' +@all --requirepass closed
  TARGET=valkey://open:@127.0.0.1:$PLACE numbers 'id < 9'
  TARGET=valkey://closed:@127.0.0.1:$PLACE fails_with 'did not accept' run --scan
  same 8 "$(TARGET=valkey://closed@127.0.0.1:$PLACE run --scan | wc -l)"
}
check_each valkey -- 'a user name before a colon is never sent as the password' user_without_password

busy_owner() {
  local before round
  numbers 'id < 9' --prefix p
  start_gated --prefix p --replace
  wait_until test -s "$PLACE/schottky-staging/data.mdb"
  before=$(data_size)
  for round in {10..59}; do native put 71 "$round"; done
  (($(data_size) - before < 100000))
  open_gate
  wait "$EXPORTER"
  same $'71\t59' "$(native rows 71)"
  same 3000 "$(run --prefix p --scan | wc -l)"
}
check_each lmdb -- "an owner's commits reuse their pages during an export" busy_owner

database_in_path() {
  local server=redis://127.0.0.1:$VALKEY_PORT
  TARGET=$server/3/ fails_with 'ambiguous.*db=3\.' numbers true
  TARGET=$server/3/events fails_with 'ambiguous.*db=3\..*key=3/events' numbers true
  TARGET="$server/?key=3/events" numbers true
  same 3000 "$(valkey zcard 3/events)"
}
check_each valkey -- 'a path that starts with a number is ambiguous' database_in_path

mistyped_targets() {
  cd "${PLACE%/*}" || return
  TARGET='file:~/events' fails_with 'not expanded the ~.*HOME' numbers true
  TARGET=lmdb:/$PLACE fails_with 'ambiguous.*lmdb:/PATH' numbers true
  TARGET='rocksdb: events' fails_with 'space or line end' numbers true
  TARGET=$'file:events\r' fails_with 'space or line end' numbers true
  TARGET=valkey://127.0.0.1:$VALKEY_PORT/3$'\r' fails_with 'space or line end' numbers true
  same '' "$(ls)"
  TARGET=file://$PLACE numbers true
  same events "$(ls)"
}
check_each file -- 'a mistyped target makes no store in another place' mistyped_targets

# A process's wchan names the kernel function that it sleeps in.
sleeps_in() { [[ $(<"/proc/$1/wchan") == *$2* ]]; }
has_ended() { ! kill -0 "$1"; }

long_write_transaction() {
  local writer
  numbers 'id < 9' --prefix p
  exec 3> >(exec mdb_load -T -s mine "$PLACE")
  writer=$!
  wait_until sleeps_in "$writer" pipe
  schottky-export --to "$TARGET" --source numbers --order-by id --prefix p --replace 3>&- &
  EXPORTER=$!
  wait_until is_true "NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name =
    'schottky-export' AND query <> 'COMMIT') AND EXISTS (SELECT FROM pg_stat_activity
    WHERE application_name = 'schottky-export')"
  wait_until sleeps_in "$EXPORTER" futex
  kill -TERM "$EXPORTER"
  wait_until has_ended "$EXPORTER"
  exec 3>&-
  wait "$writer"
  numbers 'id < 9' --prefix p --check
}
check_each lmdb -- "SIGTERM ends a wait for another program's transaction" long_write_transaction

united_keys() {
  local one='SELECT schottky_key(1) AS key'
  refused 'encoded twice' run --source "$one UNION ALL SELECT schottky_key(2)" --order-by key
  refused 'cannot be told' run --source "$one UNION ALL SELECT schottky_key(2.5)" --key key
  refused 'cannot be told' run --key key \
    --source "WITH RECURSIVE r AS ($one UNION SELECT key FROM r) TABLE r"
  run --source "WITH c AS ($one) TABLE c UNION (SELECT schottky_key(2) UNION TABLE c)" --key key
  same $'1\n2' "$(run --scan)"
}
check_each file -- 'a key is seen through UNION, if its branches agree' united_keys

partitions_own_keys() {
  sql -c 'CREATE TABLE halves (id int, key bytea GENERATED ALWAYS AS (schottky_key(id)) STORED)
    PARTITION BY LIST (id)' -c 'CREATE TABLE alike PARTITION OF halves FOR VALUES IN (1)' \
    -c 'INSERT INTO halves VALUES (1)'
  run --source halves --key key
  sql -c 'CREATE TABLE unlike PARTITION OF halves
    (key GENERATED ALWAYS AS (schottky_key(schottky_desc(id))) STORED) DEFAULT' \
    -c 'INSERT INTO halves VALUES (2)'
  refused 'cannot be told' run --source halves --key key --replace
}
if (($(server_major) >= 16)); then
  check_each file -- "--key refuses a partition whose key is not its parent's" partitions_own_keys
else
  skip 'export: a partition with a key of its own' 'needs PostgreSQL 16'
fi
