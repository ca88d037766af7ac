# shellcheck shell=bash
# What the follower's tests, benchmark and demo share.
# shellcheck source=test/export/lib.sh
source test/export/lib.sh

# start_publisher [SETTING...]: makes a server that can be followed the current one.
start_publisher() {
  rm -rf "$SCRATCH/publisher"
  cluster_create publisher
  printf '%s\n' 'wal_level = logical' 'max_prepared_transactions = 2' 'autovacuum = off' "$@" \
    >>"$SCRATCH/publisher/postgresql.conf"
  cluster_start publisher
  export PGHOST=$SCRATCH/publisher
  new_database follow
}

wal_position() { sql -c 'SELECT pg_current_wal_insert_lsn()'; }

# stored_position: that of the export in $STORE at $PLACE, or the least if there are several.
stored_position() {
  { "$PROGRAMS/native_store" "$STORE" "$PLACE" manifests 2>/dev/null || true; } |
    sed -nE 's/.*"position":"([^"]*)".*/\1/p' | sort | sed -n 1p
}

# has_reached POSITION
has_reached() {
  local stored
  stored=$(stored_position)
  [[ -n $stored ]] && (((0x${stored%/*} << 32) + 0x${stored#*/} >= (0x${1%/*} << 32) + 0x${1#*/}))
}
