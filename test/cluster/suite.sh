#!/usr/bin/env bash
# Keys across servers: postgres_fdw and logical replication.
source test/lib.sh

has_locale=true
need_locales en_US.UTF-8 || has_locale=false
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

# The shard has other labels, and compares text bytewise.
differing_shard_gives_no_wrong_rows() {
  local table="CREATE TABLE people (name text COLLATE shared, mood mood)" remote=(sql -h "$SCRATCH/remote" -d shard_0)
  "${remote[@]}" -c "CREATE TYPE mood AS ENUM ('awful', 'sad', 'ok')" -c 'CREATE COLLATION shared FROM "C"' \
    -c "$table" -c "INSERT INTO people VALUES ('ada', 'sad'), ('Bob', 'ok')"
  sql -c "CREATE TYPE mood AS ENUM ('sad', 'ok')" -c "CREATE COLLATION shared (locale = 'en_US.UTF-8')" \
    -c "${table/TABLE/FOREIGN TABLE} SERVER shard_0"
  fails_with 'would give other keys' \
    sql -c "SELECT name FROM people WHERE schottky_key(name) = schottky_key('Bob'::text COLLATE shared)"
  local query
  for query in "schottky_key(mood) = schottky_key('ok'::mood)" \
    "schottky_text(name) = schottky_text('Bob' COLLATE shared)" "schottky_desc(mood) = schottky_desc('ok'::mood)" \
    "schottky_key(VARIADIC ARRAY[mood]) = schottky_key('ok'::mood)"; do
    same Bob "$(sql -c "SELECT name FROM people WHERE $query")"
  done
}
if $has_locale; then
  check "a shard that would give other keys refuses, or is not asked" differing_shard_gives_no_wrong_rows
else
  skip "a shard with another collation" "no glibc locale sources"
fi

# The repair of a table with no replica identity must not stop its subscriber.
subscriber_outlasts_repair() {
  local schema="CREATE TYPE mood AS ENUM ('sad', 'ok');
    CREATE TABLE days (mood mood, key bytea GENERATED ALWAYS AS (schottky_key(mood)) STORED)"
  local publisher=(sql -h "$SCRATCH/remote" -d everything)
  PGHOST=$SCRATCH/remote new_database everything
  "${publisher[@]}" -c "$schema" -c "INSERT INTO days VALUES ('ok')" -c 'CREATE PUBLICATION everything FOR ALL TABLES'
  new_database subscriber
  sql -c "$schema" -c "CREATE SUBSCRIPTION everything CONNECTION 'host=$SCRATCH/remote dbname=everything' PUBLICATION everything"
  eventually 1 'SELECT count(*) FROM days'
  "${publisher[@]}" -c 'ALTER EVENT TRIGGER schottky_ddl_start DISABLE' -c "ALTER TYPE mood ADD VALUE 'awful' BEFORE 'sad'"
  "${publisher[@]}" -c 'SELECT schottky_refresh()' -c "INSERT INTO days VALUES ('sad')"
  eventually 'sad,ok' "SELECT string_agg(mood::text, ',' ORDER BY key) FROM days"
  sql -c 'DROP SUBSCRIPTION everything'
  same f "$(sql -c "SELECT schottky_key('ok'::mood) IS NULL")"
}

# eventually EXPECTED QUERY
eventually() {
  for _ in {1..300}; do
    [[ $(sql -c "$2") != "$1" ]] || return 0
    sleep 0.1
  done
  same "$1" "$(sql -c "$2")"
}
check "a FOR ALL TABLES subscriber outlasts its publisher's repair" subscriber_outlasts_repair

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

  local query='SELECT key, score FROM scores ORDER BY key' expected
  expected=$(sql -c "$query")
  export PGHOST=$SCRATCH/main PGDATABASE=coordinator
  eventually "$expected" "$query"
  sql -c 'DROP SUBSCRIPTION keys'
}

if (($(server_major) >= 18)); then
  check "logical replication carries the old key on UPDATE and DELETE" old_keys_arrive
else
  skip "logical replication of a stored key" "needs PostgreSQL 18"
fi
cluster_stop remote
