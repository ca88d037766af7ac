# shellcheck shell=bash disable=SC2016,SC2154
# Repair, after the ranks have moved behind the guard's back. test/upgrade changes real libraries.

go_stale() {
  sql -c 'ALTER EVENT TRIGGER schottky_ddl_start DISABLE' -c "$move_ranks" \
    -c 'ALTER EVENT TRIGGER schottky_ddl_start ENABLE ALWAYS'
  refused_with 55000 "SELECT schottky_key('ok'::mood)"
}

keyed='mood mood, key bytea GENERATED ALWAYS AS (schottky_key(mood)) STORED'
# is_fresh TABLE [COLUMN]: through its index, if it has one.
is_fresh() {
  same ok "$(sql -c 'SET enable_seqscan = off' \
    -c "SELECT DISTINCT mood FROM $1 WHERE ${2:-key} = schottky_key('ok'::mood)")"
}

# repairs SETUP TABLE...: with no warning but that about plain columns.
repairs() {
  local table
  sql -c "CREATE TABLE parent ($keyed UNIQUE, n int DEFAULT -1); INSERT INTO parent TABLE days" -c "$1" >/dev/null
  go_stale
  sql -c 'SELECT schottky_refresh()' 2>"$SCRATCH/warnings"
  same 0 "$(awk '/could not/ { n++ } END { print n + 0 }' "$SCRATCH/warnings")"
  for table in parent "${@:2}"; do is_fresh "$table"; done
  same '' "$(sql -c 'SELECT schottky_refresh()')"
  restores
}

guard_check "repair passes a NOT VALID check" repairs 'ALTER TABLE parent ADD CHECK (n > 0) NOT VALID'
guard_check "repair passes a publication with no replica identity" repairs \
  'SET client_min_messages = error; CREATE PUBLICATION everything FOR ALL TABLES'
guard_check "repair passes triggers, rules and row security" repairs '
  CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE division_by_zero; END $$;
  CREATE TRIGGER schottky_refresh BEFORE UPDATE ON parent FOR EACH ROW EXECUTE FUNCTION refuse();
  CREATE RULE skip AS ON UPDATE TO parent DO INSTEAD NOTHING;
  ALTER TABLE parent OWNER TO app, ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY'
guard_check "repair keeps foreign keys between generated keys" repairs "
  CREATE TABLE child ($keyed REFERENCES parent (key) DEFERRABLE INITIALLY DEFERRED,
                      other bytea GENERATED ALWAYS AS (schottky_key(1, mood)) STORED);
  INSERT INTO child TABLE days" child
guard_check "repair carries new keys down foreign keys, through partitions" repairs "
  CREATE TABLE child (mood mood, key bytea UNIQUE REFERENCES parent (key));
  CREATE TABLE grandchild (key bytea REFERENCES child (key), mood mood) PARTITION BY LIST (mood);
  CREATE TABLE part (mood mood, key bytea);
  ALTER TABLE grandchild ATTACH PARTITION part DEFAULT;
  INSERT INTO child SELECT mood, key FROM parent;
  INSERT INTO grandchild SELECT key, mood FROM parent" child grandchild
guard_check "repair refreshes materialized views after what they read" repairs "
  CREATE MATERIALIZED VIEW second AS SELECT NULL::mood AS mood, NULL::bytea AS key;
  CREATE VIEW between_them AS TABLE second;
  CREATE MATERIALIZED VIEW third AS TABLE between_them;
  CREATE MATERIALIZED VIEW first AS SELECT mood, key FROM parent;
  CREATE OR REPLACE VIEW between_them AS TABLE first;
  REFRESH MATERIALIZED VIEW third;
  CREATE MATERIALIZED VIEW unfilled AS TABLE first WITH NO DATA" first third

opaque_index() {
  repairs 'CREATE FUNCTION key_of(mood) RETURNS bytea IMMUTABLE LANGUAGE plpgsql
             AS $$ BEGIN RETURN public.schottky_key($1); END $$;
           CREATE INDEX ON days (key_of(mood))'
  is_fresh days 'key_of(mood)'
}
guard_check "repair rebuilds an index on a function that it cannot read" opaque_index

tables_in_use() {
  sql -c "CREATE TABLE first ($keyed); INSERT INTO first TABLE days" \
    -c "CREATE TABLE second ($keyed); INSERT INTO second TABLE days"
  go_stale
  sql -c 'BEGIN' -c 'LOCK first, second' -c 'SELECT schottky_refresh()' -c 'COMMIT'
  is_fresh first
  is_fresh second
}
guard_check "repair rebuilds tables that its caller has locked" tables_in_use

names_the_rest() {
  sql -c 'CREATE TABLE keys (mood mood, key bytea CONSTRAINT agrees CHECK (key = schottky_key(mood)))'
  go_stale
  [[ $(sql -c 'SELECT schottky_refresh()' 2>&1) == *'constraint agrees on table keys'*public.keys.key* ]]
}
guard_check "repair names what it cannot rebuild" names_the_rest

# A table of the role app, whose generated key runs the given expression as well.
make_app_table() {
  sql <<SQL
SET ROLE app;
CREATE FUNCTION app.key_of(mood) RETURNS bytea IMMUTABLE RETURN schottky_key(\$1);
CREATE TABLE app.keys (mood mood, key bytea GENERATED ALWAYS AS (app.key_of(mood)) STORED);
INSERT INTO app.keys VALUES ('ok');
CREATE FUNCTION app.side_effect() RETURNS bool LANGUAGE sql AS \$\$ SELECT $1 \$\$;
CREATE OR REPLACE FUNCTION app.key_of(mood) RETURNS bytea IMMUTABLE LANGUAGE plpgsql
  AS 'BEGIN PERFORM app.side_effect(); RETURN public.schottky_key(\$1); END';
SQL
}

leaves_nothing_behind() {
  make_app_table "set_config('search_path', 'app', false) || set_config('app.ran_as', current_user, false)
                  <> '' AND 1 / (current_user = 'app')::int = 1"
  go_stale
  same '"$user", public||postgres' "$(sql -o /dev/null -c 'SELECT schottky_refresh()' -c '\o' \
    -c "SELECT current_setting('search_path'), current_setting('app.ran_as'), current_user")"
  is_fresh app.keys
}
guard_check "an owner's code runs as that owner, and leaves no setting behind" leaves_nothing_behind

# fails_for_one_role REFRESH
fails_for_one_role() {
  make_app_table '1 / (SELECT count(*) FROM pg_catalog.pg_namespace WHERE nspname = $n$mended$n$) = 1'
  sql -c "CREATE TABLE parent ($keyed UNIQUE); INSERT INTO parent TABLE days"
  go_stale
  [[ $(sql -c "$1" 2>&1) == *'could not rebuild the keys of table app.keys: division by zero'* ]]
  is_fresh parent
  refused_with '55000.*"keys" are stale' "SELECT FROM app.keys WHERE key = schottky_key('ok'::mood)"
  sql -c 'CREATE SCHEMA mended'
  [[ $(sql -c "$1" 2>&1) == *'column key of table app.keys'* ]]
  is_fresh app.keys
}
for refresh in 'SELECT schottky_refresh()' 'CALL schottky_refresh_by_table()'; do
  guard_check "one role's table stays refused, alone, until $refresh can rebuild it" fails_for_one_role "$refresh"
done

resumes() {
  sql -c "CREATE TABLE parent ($keyed UNIQUE); INSERT INTO parent TABLE days"
  make_app_table 'pg_sleep(60 - 60 * count(*)) IS NOT NULL FROM pg_catalog.pg_namespace WHERE nspname = $n$mended$n$'
  go_stale
  refused_with 'rebuilt generated column key of table parent.*statement timeout' \
    "SET statement_timeout = '2s'" 'CALL schottky_refresh_by_table()'
  is_fresh parent
  sql -c 'CREATE SCHEMA mended'
  same 'NOTICE:  rebuilt generated column key of table app.keys' "$(sql -c 'CALL schottky_refresh_by_table()' 2>&1)"
}
guard_check "a repair by table keeps what it did before a cancel, and resumes" resumes

# stays_refused SETUP TABLE REASON
stays_refused() {
  sql -c "$1"
  go_stale
  [[ $(sql -c 'SELECT schottky_refresh()' 2>&1) == *"could not rebuild"*"$3"* ]]
  refused_with 55000 "INSERT INTO $2 VALUES ('ok')"
}
guard_check "stale partition bounds stay refused" stays_refused "
  CREATE TABLE parts (mood mood) PARTITION BY LIST (schottky_key(mood));
  CREATE TABLE part PARTITION OF parts FOR VALUES IN (schottky_key('ok'::mood), schottky_key('happy'::mood))" \
  part 'the partition key of table parts'
guard_check "a generated key that refers to a plain one stays refused" stays_refused "
  CREATE TABLE plain (key bytea PRIMARY KEY); INSERT INTO plain SELECT schottky_key(mood) FROM days;
  CREATE TABLE child ($keyed REFERENCES plain); INSERT INTO child TABLE days" child 'column key of table plain'

guard_check "only a superuser repairs" refused_with 42501 'SET ROLE app' 'CALL schottky_refresh_by_table()'

foreign_generated_key() {
  local create="CREATE FOREIGN TABLE far_keys ($keyed) SERVER far"
  sql -c 'CREATE FOREIGN DATA WRAPPER none_such; CREATE SERVER far FOREIGN DATA WRAPPER none_such'
  refused_with '42P17.*foreign table' "$create"
  # As release 1.0.0 allowed it.
  sql -c 'SET check_function_bodies = off' -c "$create"
  restores
}
guard_check "a generated key in a foreign table is refused, but not in a restore" foreign_generated_key
