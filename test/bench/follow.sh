# shellcheck shell=bash
# schottky-export --follow beside PostgreSQL's own logical subscriber, with the same index.
# ROWS sets the size. Memory is measured under a transaction of ten times that.
# PARTS picks some of: speed memory.
# shellcheck source=test/follow/lib.sh
source test/follow/lib.sh

ROWS=${ROWS:-1000000}
STORES=(rocksdb lmdb valkey)
SETTINGS=('shared_buffers = 512MB' 'max_wal_size = 8GB' 'fsync = on')
TABLE='CREATE TABLE scores (id int PRIMARY KEY, score int NOT NULL, name text)'

install_exporter
program native_store peak_memory follow_lag
start_publisher "${SETTINGS[@]}"
port=$(start_valkey --appendonly no --latency-tracking-info-percentiles 100)
sql -c "$TABLE" -c 'SELECT setseed(0.25)' -c "INSERT INTO scores VALUES (0, 2000000000, '')" \
  -c "INSERT INTO scores SELECT i, random() * 1e6, 'player ' || i FROM generate_series(1, $ROWS) AS i" \
  -c 'VACUUM ANALYZE scores' >/dev/null

subscriber() { sql -h "$SCRATCH/subscriber" -d postgres "$@"; }
valkey() { valkey-cli -h 127.0.0.1 -p "$port" "$@"; }
since() { awk -v from="$1" -v to="$EPOCHREALTIME" 'BEGIN { printf "%.2f", to - from }'; }

# As wait_until, but with patience, and without taking a core.
await() { until "$@"; do sleep 0.1; done; }

choose() {
  STORE=$1 PLACE=$WORK/$1 TARGET=$1:$WORK/$1
  [[ $1 != valkey ]] || PLACE=$port/board TARGET=valkey://127.0.0.1:$port/board
}

is_there() {
  kill -0 "$FOLLOWER" || die "$(<"$WORK/log")"
  has_reached "$1"
}

# start [WRAPPER]: starts a follower, and waits until the store has all that is committed.
start() {
  local position
  position=$(wal_position)
  "$@" schottky-export --source scores --order-by 'score DESC, id' --value name --to "$TARGET" \
    --follow --slot "$STORE" 2>"$WORK/log" &
  FOLLOWER=$!
  await is_there "$position"
}

stop() {
  await grep -q ^following "$WORK/log"
  kill "${1:-$FOLLOWER}"
  wait "$FOLLOWER"
}

subscriber_is_ready() { [[ $(subscriber -c 'SELECT srsubstate FROM pg_subscription_rel') == r ]]; }
subscriber_shows() { [[ $(subscriber -c 'SELECT name FROM scores WHERE id = 0') == "$1" ]]; }

# lag KIND PLACE: the median under 500 updates a second.
lag() {
  printf '%s\n' "\\set id random(1, $ROWS)" 'UPDATE scores SET score = score + 1 WHERE id = :id' |
    pgbench -n -f - -R 500 -T 600 &>/dev/null &
  "$PROGRAMS/follow_lag" "$@"
  kill $!
}

cpu_ticks() { awk '{ print $14 + $15 }' "/proc/$FOLLOWER/stat"; }

speed() {
  local store started ours peer peer_lag ticks position
  cluster_create subscriber
  printf '%s\n' "${SETTINGS[@]}" 'wal_retrieve_retry_interval = 50ms' >>"$SCRATCH/subscriber/postgresql.conf"
  cluster_start subscriber
  sql -c 'CREATE PUBLICATION peer FOR TABLE scores'
  quietly subscriber -c "$TABLE" -c "CREATE SUBSCRIPTION peer
    CONNECTION 'host=$PGHOST dbname=$PGDATABASE user=$PGUSER' PUBLICATION peer"
  await subscriber_is_ready
  subscriber -c 'CREATE INDEX ON scores (score DESC, id)' -c 'ALTER SUBSCRIPTION peer DISABLE'
  for store in "${STORES[@]}"; do
    choose "$store"
    start
    stop
  done

  sql -c "DO \$\$ BEGIN FOR low IN 1 .. $ROWS BY 1000 LOOP
      UPDATE scores SET score = random() * 1e6 WHERE id BETWEEN low AND low + 999; COMMIT;
    END LOOP; END \$\$" -c "UPDATE scores SET name = 'last' WHERE id = 0" -c 'VACUUM scores'
  started=$EPOCHREALTIME
  subscriber -c 'ALTER SUBSCRIPTION peer ENABLE'
  await subscriber_shows last
  peer=$(since "$started")
  peer_lag=$(lag subscriber "host=$SCRATCH/subscriber dbname=postgres")
  quietly subscriber -c 'DROP SUBSCRIPTION peer'
  cluster_stop subscriber

  for store in "${STORES[@]}"; do
    choose "$store"
    started=$EPOCHREALTIME
    start
    ours=$(since "$started")
    figure "catch up on $ROWS updates in $store, speed-up over a subscriber" "$(ratio "$peer" "$ours")" \
      at-least "$([[ $store == valkey ]] && echo 1 || echo 2)" "$ours s against $peer s"
    if [[ $store != rocksdb ]]; then
      ours=$(lag "$store" "${PLACE%/board}")
      figure "commit to readable in $store, over a subscriber's median" "$(ratio "$ours" "$peer_lag")" \
        at-most 3 "$ours ms against $peer_lag ms"
      figure "commit to readable in $store, ms" "$ours" at-most 25
    fi
    [[ $store == valkey ]] || stop
  done

  valkey config resetstat >/dev/null
  sql -c 'UPDATE scores SET score = random() * 1e6 WHERE id BETWEEN 1 AND 3000'
  await is_there "$(wal_position)"
  figure "the largest step holds Valkey up, ms" "$(valkey info latencystats |
    awk -F = '/^latency_percentiles_usec_exec:/ { print $2 / 1000 }')" at-most 50

  ticks=$(cpu_ticks) position=$(wal_position)
  sleep 5
  figure 'idle, percent of a core' \
    "$(ratio $((100 * ($(cpu_ticks) - ticks))) $((5 * $(getconf CLK_TCK))))" at-most 1
  figure "idle for 5 s, bytes of the whole server's WAL" \
    "$(sql -c "SELECT pg_current_wal_insert_lsn() - '$position'")" at-most 100
  stop
}

memory() {
  choose rocksdb
  start "$PROGRAMS/peak_memory" >"$WORK/megabytes"
  await grep -q ^following "$WORK/log"
  sql -c "INSERT INTO scores SELECT -i, i, '' FROM generate_series(1, 10 * $ROWS) AS i"
  await is_there "$(wal_position)"
  stop "$(tr -d ' ' <"/proc/$FOLLOWER/task/$FOLLOWER/children")"
  figure "a transaction of $((10 * ROWS)) rows into rocksdb, MB of heap" "$(<"$WORK/megabytes")" \
    at-most 256
}

for part in ${PARTS:-speed memory}; do "$part"; done
cluster_stop publisher
rm -rf "$SCRATCH/publisher" "$SCRATCH/subscriber"
