# shellcheck shell=bash
# What cannot be followed is named, with its remedy, before anything is changed.

# declines PATTERN SOURCE [OPTION...]
declines() {
  fails_with "$1" timeout 120 schottky-export --to "$TARGET" --follow --source "$2" --order-by id "${@:3}"
  [[ ! -e $PLACE ]]
}

undetermined_sources() {
  local pattern source
  sql <<'SQL'
CREATE FUNCTION best() RETURNS int STABLE RETURN (SELECT max(score) FROM scores);
CREATE VIEW recent AS SELECT * FROM scores WHERE now() > '2000-01-01';
CREATE VIEW anonymous AS SELECT name AS id FROM scores;
CREATE MATERIALIZED VIEW frozen AS TABLE scores;
SQL
  while IFS='|' read -r pattern source; do
    declines "$pattern" "$source"
  done <<'CASES'
with a join|SELECT id FROM scores JOIN scores AS b USING (id)
with a subquery|SELECT id FROM scores WHERE score = (SELECT max(score) FROM scores)
with an aggregate|SELECT count(*) AS id FROM scores
with a window|SELECT rank() OVER (ORDER BY id) AS id FROM scores
with DISTINCT|SELECT DISTINCT score AS id FROM scores
with LIMIT|SELECT * FROM scores LIMIT 10
with UNION|TABLE scores UNION TABLE scores
with a set-returning|SELECT generate_series(1, id) AS id FROM scores
with no table|SELECT 1 AS id
with TABLESAMPLE|SELECT * FROM scores TABLESAMPLE SYSTEM (50)
with a system column|SELECT ctid AS id FROM scores
with the current date|SELECT * FROM scores WHERE current_date > '2000-01-01'
such as 'now'|SELECT * FROM scores WHERE timestamptz 'now' > '2000-01-01'
computed name of a setting|SELECT * FROM scores WHERE current_setting(name) > name
call of random|SELECT * FROM scores WHERE random() < 0.5
call of age|SELECT * FROM scores WHERE age(to_timestamp(id)) > '1 day'
call of best.*IMMUTABLE|SELECT * FROM scores WHERE score = best()
call of now|recent
hides column "id"|anonymous
is not a table|frozen
CASES
  declines 'call of now' scores --value 'now()'
  leaves_nothing
}
check_on lmdb "a source that one table's changes do not determine" undetermined_sources

unfit_tables() {
  sql <<'SQL'
CREATE TABLE keyless (id int);
CREATE UNLOGGED TABLE unlogged (id int PRIMARY KEY);
CREATE TABLE deferred (id int PRIMARY KEY DEFERRABLE);
CREATE TABLE computed (n int, id int GENERATED ALWAYS AS (n) STORED PRIMARY KEY);
CREATE TABLE parent (id int PRIMARY KEY);
CREATE TABLE child () INHERITS (parent);
CREATE TABLE parted (id int PRIMARY KEY) PARTITION BY LIST (id);
CREATE TABLE part PARTITION OF parted DEFAULT;
ALTER TABLE part REPLICA IDENTITY NOTHING;
SQL
  declines 'no primary key.*ADD PRIMARY KEY' keyless
  declines 'SET LOGGED' unlogged
  declines 'no primary key|not deferrable' deferred
  declines 'generated column' computed
  declines 'child tables' parent
  declines '"part" cannot be followed.*REPLICA IDENTITY DEFAULT' parted
  if (($(server_major) >= 18)); then
    sql -c 'ALTER TABLE scores ADD twice int GENERATED ALWAYS AS (2 * id), REPLICA IDENTITY FULL'
    declines 'virtual column' scores
  fi
  leaves_nothing
}
check_on lmdb 'a table whose writes a publication would fail or miss' unfit_tables

set_standbys() {
  sql -c "ALTER SYSTEM SET synchronous_standby_names = '$1'" -c 'SELECT pg_reload_conf()' >/dev/null
  wait_until is_true "current_setting('synchronous_standby_names') = '$1'"
}

unfit_servers() {
  PGHOST=$SCRATCH/main new_database follow
  PGHOST=$SCRATCH/main declines 'wal_level = logical.*ALTER SYSTEM' scores
  sql -c 'CREATE ROLE guest LOGIN' -c 'GRANT USAGE ON SCHEMA postgres TO guest' \
    -c 'GRANT SELECT ON scores TO guest'
  declines 'ALTER ROLE ... REPLICATION' postgres.scores -U guest
  sql -c 'ALTER ROLE guest REPLICATION'
  declines "table's owner.*--publication" postgres.scores -U guest
  set_standbys '*'
  declines 'synchronous standby' scores
  set_standbys ''
  fails_with 'a file cannot be kept current' schottky-export --to - --follow "${BOARD[@]}"
  fails_with 'only --follow takes' run "${BOARD[@]}" --slot board
  declines 'letters, digits' scores --slot a-b
  leaves_nothing

  sql -c "CREATE PUBLICATION inserts FOR TABLE scores WITH (publish = 'insert')" \
    -c 'CREATE PUBLICATION filtered FOR TABLE scores WHERE (id > 5)' \
    -c "SELECT pg_create_logical_replication_slot('theirs', 'pgoutput')"
  for publication in inserts filtered absent; do
    declines 'lacks changes' scores --publication "$publication"
  done
  declines 'does not belong to this export' scores --slot theirs
  same 1 "$(count_in pg_replication_slots)"
}
check_on lmdb 'a missing setting, privilege or publication' unfit_servers
