#!/usr/bin/env bash
# Keys across connections and servers: concurrent DDL, postgres_fdw and logical replication.
source test/lib.sh

# Runs SQL with a second connection, "other", at hand.
with_other() {
  sql -c 'CREATE EXTENSION IF NOT EXISTS dblink' -o /dev/null \
    -c "SELECT dblink_connect('other', 'host=$PGHOST dbname=$PGDATABASE')" -c '\o' -f -
}

plans_are_discarded() {
  same $'\\x0000000001\nALTER TYPE\n\\x0000000002' "$(
    with_other <<'SQL'
CREATE TYPE mood AS ENUM ('low', 'high');
SET plan_cache_mode = force_generic_plan;
PREPARE folded AS SELECT schottky_key('high'::mood);
EXECUTE folded;
SELECT dblink_exec('other', $$ALTER TYPE mood ADD VALUE 'middle' BEFORE 'high'$$);
EXECUTE folded;
SQL
  )"
}

# The label waits for the index's transaction, and then sees the index.
no_label_slips_past_a_new_index() {
  fails_with 'index days_key depends on their keys' with_other <<'SQL'
CREATE TABLE days AS SELECT 'high'::mood AS mood;
BEGIN;
CREATE INDEX days_key ON days (schottky_key(mood));
SELECT dblink_send_query('other', $$ALTER TYPE mood ADD VALUE 'lowest' BEFORE 'low'$$);
SET statement_timeout = '30s';
DO $$ BEGIN WHILE NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted) LOOP PERFORM pg_sleep(0.01); END LOOP; END $$;
COMMIT;
SELECT * FROM dblink_get_result('other') AS (status text);
SQL
}

new_database sessions
check "another connection's DDL discards folded keys" plans_are_discarded
check "no label slips past an index that is being built" no_label_slips_past_a_new_index

cluster_create remote
cluster_start remote '-c wal_level=logical'
for shard in shard_0 shard_1; do
  PGHOST=$SCRATCH/remote new_database $shard
  PGHOST=$SCRATCH/remote sql -c 'CREATE TABLE events (account int, at date, name text COLLATE "C")' \
    -c 'CREATE INDEX events_key ON events (schottky_key(account::bigint, schottky_desc(at), name))'
done
new_database coordinator
sql -v host="$SCRATCH/remote" -f test/cluster/shards.sql >/dev/null
for shard in shard_0 shard_1; do sql -h "$SCRATCH/remote" -d $shard -c ANALYZE; done

fingerprints_agree() {
  local describe="SELECT schottky_describe('events', 'account::bigint, at DESC, name') ->> 'fingerprint'"
  for shard in shard_0 shard_1; do
    same "$(sql -c 'SELECT fingerprint FROM schottky_definitions')" \
      "$(sql -h "$SCRATCH/remote" -d $shard -c "$describe")"
  done
}

# pushes_down CONDITION NATIVE_CONDITION
pushes_down() {
  local query="SELECT name FROM events WHERE $1 ORDER BY event_key(account, at, name) LIMIT 20" plan rows
  plan=$(sql -c "EXPLAIN (VERBOSE, COSTS OFF) $query")
  echo "$plan"
  [[ $plan == *'Merge Append'*'Remote SQL'*WHERE*schottky_key*'ORDER BY'* && $plan != *Filter* ]]
  rows=$(sql -c "$query")
  [[ -n $rows ]]
  same "$(sql -c "SELECT name FROM local_events WHERE $2 ORDER BY account, at DESC, name LIMIT 20")" "$rows"
}

# What the coordinator sends for the narrower column must still find the shard's index.
shard_uses_its_index() {
  local remote
  remote=$(sql -c "EXPLAIN (VERBOSE) SELECT name FROM events_1 WHERE event_key(account, at, name) = event_key(3, NULL, 'n63')" |
    sed -n 's/.*Remote SQL: //p')
  [[ $(sql -h "$SCRATCH/remote" -d shard_1 -c 'SET enable_seqscan = off' -c "EXPLAIN $remote") == *events_key*'Index Cond'* ]]
}

lone_field_keeps_its_cast() {
  sql -c 'CREATE FUNCTION wide(n bigint) RETURNS bytea IMMUTABLE RETURN schottky_desc(n)'
  [[ $(sql -c 'EXPLAIN (VERBOSE) SELECT FROM events_1 WHERE wide(account) = wide(3)') == *Remote*schottky_desc* ]]
  same 200 "$(sql -c 'SELECT count(*) FROM events_1 WHERE wide(account) = wide(3)')"
}

check "shards have the definition's fingerprint" fingerprints_agree
check "a defined key is pushed down and merged in order" pushes_down \
  "event_key(account, at, name) >= event_key(3, '2030-01-20') AND event_key(account, at, name) < event_key(5)" \
  "account = 4 OR account = 3 AND at <= '2030-01-20'"
check "a DESC field is pushed down" pushes_down \
  "schottky_key(schottky_desc(account)) < schottky_key(schottky_desc(17))" 'account > 17'
check "a prefix is pushed down" pushes_down \
  'schottky_starts_with(event_key(account, at, name), event_key(7, NULL))' 'account = 7 AND at IS NULL'
check "a shard uses its index for a pushed-down key" shard_uses_its_index
check "a field outside schottky_key keeps its cast" lone_field_keeps_its_cast

# The subscriber is given nothing but keys and values, as an external store would be.
old_keys_arrive() {
  export PGHOST=$SCRATCH/remote
  new_database publisher
  sql <<'SQL'
CREATE TABLE scores (id int, score int, key bytea NOT NULL GENERATED ALWAYS AS (schottky_key(schottky_desc(score), id)) STORED);
CREATE UNIQUE INDEX scores_key ON scores (key);
ALTER TABLE scores REPLICA IDENTITY USING INDEX scores_key;
CREATE PUBLICATION keys FOR TABLE scores (key, score) WITH (publish_generated_columns = stored);
SQL
  sql -h "$SCRATCH/main" -d coordinator -c 'CREATE TABLE scores (key bytea PRIMARY KEY, score int)' \
    -c "CREATE SUBSCRIPTION keys CONNECTION 'host=$PGHOST dbname=publisher' PUBLICATION keys WITH (copy_data = false)"
  sql -c 'INSERT INTO scores VALUES (1, 10), (2, 20), (3, 30)' -c 'UPDATE scores SET score = 5 WHERE id > 1' \
    -c 'DELETE FROM scores WHERE id = 2'

  local query='SELECT key, score FROM scores ORDER BY key' arrived
  for _ in {1..300}; do
    arrived=$(sql -h "$SCRATCH/main" -d coordinator -c "$query")
    [[ $arrived != "$(sql -c "$query")" ]] || break
    sleep 0.1
  done
  sql -h "$SCRATCH/main" -d coordinator -c 'DROP SUBSCRIPTION keys'
  same "$(sql -c "$query")" "$arrived"
}

if (($(server_major) >= 18)); then
  check "logical replication carries the old key on UPDATE and DELETE" old_keys_arrive
else
  skip "logical replication of a stored key" "needs PostgreSQL 18"
fi
cluster_stop remote
