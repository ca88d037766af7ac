# shellcheck shell=bash
# Transfers keep the total of all scores, so a reader that sees another total has seen no snapshot.

POINTS=(--source scores --order-by 'score DESC, id' --value score)

start_transfers() {
  pgbench -n -f test/follow/transfer.sql -c 2 -R 300 -T 600 --random-seed 1 &>/dev/null &
  TRANSFERS=$!
}

# pgbench has ended already if the server was killed.
stop_transfers() {
  kill "$TRANSFERS" 2>/dev/null || true
  wait "$TRANSFERS" || true
}

# Prints the count and total of the scores that a reader sees. Valkey's reader asks for no pause.
totals() {
  if [[ $STORE == valkey ]]; then
    valkey hvals "{${PLACE#*/}}:values"
  else
    run --scan --json | sed -E 's/.*"value": "(.*)"\}/\1/'
  fi | awk '{ total += $1 } END { print NR, total }'
}

has_moved_from() { [[ $(stored_position) != "$1" ]]; }

transfers() {
  local first
  start_transfers
  follow "${POINTS[@]}"
  first=$(stored_position)
  for _ in {1..25}; do same '200 20000' "$(totals)"; done
  same 200 "$(run --scan | wc -l)"
  run "${POINTS[@]}" --check
  wait_until has_moved_from "$first"
  stop_transfers
  stop
}
check_on "$ALL" 'a reader always sees the same total, and --check allows for the lag' transfers

two_prefixes() {
  start_transfers
  follow "${POINTS[@]}" --prefix a/
  local first=$FOLLOWER
  follow --source scores --order-by id --value score --prefix b/
  sql -c "INSERT INTO scores SELECT i, 0 FROM generate_series(201, 4200) AS i"
  stop_transfers
  catch_up
  run "${POINTS[@]}" --prefix a/ --check
  run --source scores --order-by id --value score --prefix b/ --check
  same 8400 "$(native rows | wc -l)"
  stop
  FOLLOWER=$first stop
  leaves_nothing
}
check_on 'lmdb valkey' 'two prefixes are followed at once' two_prefixes

kill_follower() {
  crash
  launch "$@"
  sleep "0.$((RANDOM % 3))$((RANDOM % 10))"
  crash
  follow "$@"
}

kill_server() {
  quietly as_server_user "$SERVER_BIN/pg_ctl" stop -D "$PGHOST" -m immediate
  cluster_start publisher
}

kill_sessions() {
  sql -c "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE application_name = 'schottky-export' AND backend_type = 'walsender'"
}

# It comes back with the older rows that it saved.
kill_store() {
  [[ $STORE == valkey ]] || return 0
  local dir
  valkey save
  sleep 1.2
  dir=$(valkey config get dir | sed -n 2p)
  valkey shutdown nosave
  wait_until test ! -e "$dir/pid"
  start_valkey --port "$VALKEY_PORT" --dir "$dir"
}

kills() {
  local victim options=("${POINTS[@]}" "$@")
  RANDOM=7
  follow "${options[@]}"
  for victim in follower server sessions store follower; do
    start_transfers
    sleep "0.$((1 + RANDOM % 4))"
    "kill_$victim" "${options[@]}"
    stop_transfers
    same '200 20000' "$(totals)"
    sql -c 'UPDATE scores SET score = score + 3 - 2 * id WHERE id <= 2'
    catch_up
    same '' "$(run "${POINTS[@]}" --check)"
  done
  stop
}
kills_with_slot() { kills --slot board; }
check_on "$ALL" 'each party is killed in turn' kills
check_on "$ALL" 'each party is killed in turn, with a named slot' kills_with_slot

clean_shutdown() {
  follow "${BOARD[@]}" --slot board
  sql -c 'UPDATE scores SET score = 1 WHERE id = 1'
  cluster_stop publisher
  cluster_start publisher
  sql -c 'UPDATE scores SET score = 2 WHERE id = 2'
  mirrors board
  same 1 "$(times_logged ^exported)"
  stop
}
check_on lmdb 'it does not hold up a shutdown, and resumes after it' clean_shutdown
