# shellcheck shell=bash disable=SC2016,SC2154
# Every way of storing a key holds its type's ranks, and nothing else does.

holds_ranks() {
  sql -c "$1" >/dev/null
  ranks_are_held "${2:-}"
}
guard_check "a plain column holds the ranks" holds_ranks \
  'CREATE TABLE keys AS SELECT schottky_key(mood) FROM days'
guard_check "a column that a trigger fills holds the ranks" holds_ranks '
  ALTER TABLE days ADD key bytea;
  CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN EXECUTE $e$ SELECT schottky_key($1) $e$ INTO NEW.key USING NEW.mood; RETURN NEW; END $$;
  CREATE TRIGGER fill BEFORE UPDATE ON days FOR EACH ROW EXECUTE FUNCTION fill();
  UPDATE days SET mood = mood'
guard_check "an index on a function that casts its argument holds the ranks" holds_ranks '
  CREATE TABLE names AS SELECT mood::text AS name FROM days;
  CREATE FUNCTION key_of(text) RETURNS bytea IMMUTABLE LANGUAGE sql
    AS $$ SELECT public.schottky_key($1::public.mood) $$;
  CREATE INDEX ON names (key_of(name))'
guard_check "an index whose function is replaced holds the ranks" holds_ranks '
  CREATE FUNCTION key_of(mood) RETURNS bytea IMMUTABLE RETURN int4send(0);
  CREATE INDEX by_key ON days (key_of(mood));
  CREATE OR REPLACE FUNCTION key_of(mood) RETURNS bytea IMMUTABLE RETURN schottky_key($1);
  REINDEX INDEX by_key' 'index by_key'

own_transaction_counts() {
  refused_with 2BP01 "BEGIN; CREATE TABLE keys AS SELECT schottky_key(mood) FROM days; $move_ranks"
}
guard_check "keys of the same transaction hold the ranks" own_transaction_counts

folded_key_counts() {
  sql -c 'CREATE TABLE keys (key bytea)' -c "PREPARE put AS INSERT INTO keys VALUES (schottky_key('ok'::mood))" \
    -c 'BEGIN' -c 'EXECUTE put' -c 'ROLLBACK' -c 'EXECUTE put'
  ranks_are_held
}
guard_check "a key that was folded in an earlier transaction holds the ranks" folded_key_counts

workers_count() {
  sql -c 'CREATE TABLE many AS SELECT mood FROM days, generate_series(1, 1000)'
  local plan
  plan=$(PGOPTIONS='-c parallel_leader_participation=off -c parallel_setup_cost=0 -c parallel_tuple_cost=0
    -c min_parallel_table_scan_size=0' sql -c 'EXPLAIN ANALYZE CREATE TABLE keys AS SELECT schottky_key(mood) FROM many')
  [[ $plan == *'Workers Launched: 2'* ]]
  ranks_are_held
}
guard_check "keys from parallel workers hold the ranks" workers_count

reading_writes_nothing() {
  same '' "$(sql -c 'BEGIN' -c 'SELECT FROM days WHERE schottky_key(mood) IS NULL' \
    -c 'SELECT pg_current_xact_id_if_assigned()' -c 'COMMIT')"
  sql -c "SELECT ok FROM schottky_verify('days', 'mood')" -c 'INSERT INTO days TABLE days' -c "$move_ranks"
}
guard_check "reading and verifying hold nothing" reading_writes_nothing

recorded_once() {
  sql -c 'CREATE TABLE keys (key bytea)'
  for _ in 1 2 3; do sql -c 'INSERT INTO keys SELECT schottky_key(mood) FROM days'; done
  same 1 "$(sql -c 'SELECT count(*) FROM schottky_premises')"
}
guard_check "a premise is recorded once" recorded_once

appended_label_is_held() {
  sql -c 'CREATE TABLE keys AS SELECT schottky_key(mood) FROM days' -c "ALTER TYPE mood ADD VALUE 'elated'"
  refused_with 2BP01 "ALTER TYPE mood ADD VALUE 'glad' BEFORE 'elated'"
}
guard_check "a label can be appended, and then keeps its rank" appended_label_is_held

records_survive_cleaners() {
  sql -c 'CREATE TABLE keys AS SELECT schottky_key(mood) FROM days' \
    -c 'REFRESH MATERIALIZED VIEW schottky_premises'
  sql <<<"SELECT format('TRUNCATE %I', table_name) FROM information_schema.tables
          WHERE table_schema = 'public' AND table_type = 'BASE TABLE' \\gexec"
  ranks_are_held
  sql -c "INSERT INTO keys VALUES (schottky_key('ok'::mood))" \
    -c 'REFRESH MATERIALIZED VIEW schottky_premises WITH NO DATA' -c 'UPDATE keys SET schottky_key = schottky_key'
  ranks_are_held
}
guard_check "records outlast a script that empties tables, and come back if lost" records_survive_cleaners

release_works() {
  sql -c 'CREATE TABLE keys AS SELECT mood, schottky_key(mood) AS key FROM days'
  refused_with "42501.*must be owner" 'SET ROLE stranger' "SELECT schottky_release('mood')"
  refused_with 42809 "SELECT schottky_release('int')"
  refused_with 2BP01 "BEGIN; SAVEPOINT s; SELECT schottky_release('mood'); ROLLBACK TO s; $move_ranks"
  sql -c "BEGIN; SELECT schottky_release('mood'); $move_ranks; UPDATE keys SET key = schottky_key(mood); COMMIT"
  same ok "$(sql -c "SELECT mood FROM keys WHERE key = schottky_key('ok'::mood)")"
  refused_with 2BP01 "ALTER TYPE mood ADD VALUE 'worse' BEFORE 'sad'"
  sql -c 'CREATE INDEX by_key ON days (schottky_key(mood))'
  refused_with 'index by_key' "SELECT schottky_release('mood'); ALTER TYPE mood ADD VALUE 'worse' BEFORE 'sad'"
}
guard_check "the owner can release a type, but not from under an index" release_works

drop_alter_create() {
  local create='CREATE INDEX by_key ON days (schottky_key(mood))'
  same ok "$(sql -c "$create" -c "BEGIN; DROP INDEX by_key; $move_ranks; $create; COMMIT" \
    -c 'SET enable_seqscan = off' -c "SELECT mood FROM days WHERE schottky_key(mood) = schottky_key('ok'::mood)")"
}
guard_check "drop, alter and create again needs no release" drop_alter_create

# The index that the catalogs show must not answer for the other one.
hidden_beside_visible() {
  sql -c 'CREATE FUNCTION key_of(mood[]) RETURNS bytea IMMUTABLE LANGUAGE plpgsql
            AS $$ BEGIN RETURN public.schottky_key($1); END $$' \
    -c 'CREATE INDEX hidden ON days (key_of(ARRAY[mood]))' -c 'CREATE INDEX by_key ON days (schottky_key(mood))' \
    -c 'DROP INDEX by_key'
  ranks_are_held 'index hidden'
  same ok "$(sql -c "BEGIN; DO \$\$ BEGIN PERFORM schottky_release('mood'); END \$\$; $move_ranks; REINDEX INDEX hidden; COMMIT" \
    -c 'SET enable_seqscan = off' -c "SELECT mood FROM days WHERE key_of(ARRAY[mood]) = key_of('{ok}')")"
}
guard_check "an index on a function that cannot be read holds the ranks after a visible one is gone" hidden_beside_visible

undone_drop_forgets_nothing() {
  sql <<'SQL'
CREATE TABLE keys AS SELECT schottky_key(mood) FROM days;
CREATE FUNCTION forbid() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN RAISE division_by_zero; END';
CREATE EVENT TRIGGER protect ON sql_drop EXECUTE FUNCTION forbid();
DO $$ BEGIN DROP TYPE mood CASCADE; EXCEPTION WHEN division_by_zero THEN END $$;
SQL
  ranks_are_held
}
guard_check "a DROP TYPE that is rolled back leaves the ranks held" undone_drop_forgets_nothing

temporary_types_leave_no_record() {
  sql -c 'CREATE TABLE keys (key bytea)' -c 'BEGIN' -c 'CREATE TEMP TABLE batch ON COMMIT DROP AS SELECT 1 AS n' \
    -c 'INSERT INTO keys SELECT schottky_key(batch) FROM batch' -c 'COMMIT'
  same 0 "$(sql -c 'SELECT count(*) FROM schottky_premises')"
}
guard_check "the row type of a temporary table leaves no record" temporary_types_leave_no_record

domain_forgets_folded_key() {
  refused_with 'violates check constraint' \
    "CREATE DOMAIN pg_temp.cheerful AS mood CHECK (schottky_key(VALUE) >= schottky_key('ok'::mood))" \
    "SELECT 'ok'::pg_temp.cheerful" "\\! psql -c \"$move_ranks\"" "SELECT 'sad'::pg_temp.cheerful"
}
guard_check "a domain's CHECK forgets its folded key" domain_forgets_folded_key

temporary_index_goes_stale() {
  refused_with '55000.*"scratch.*stale' 'CREATE TEMP TABLE scratch AS TABLE days' \
    'CREATE INDEX ON scratch (schottky_key(mood))' "\\! psql -c \"$move_ranks\"" \
    "SELECT FROM scratch WHERE schottky_key(mood) = schottky_key('ok'::mood)"
}
guard_check "a temporary index holds up no one, and is refused once stale" temporary_index_goes_stale

own_cursor_holds() {
  refused_with '55006.*cursor' "BEGIN; DECLARE c CURSOR FOR
    SELECT FROM days WHERE schottky_key(mood) = schottky_key('ok'::mood); $move_ranks"
}
guard_check "an open cursor holds the ranks against its own transaction" own_cursor_holds

unusual_writers() {
  cluster_create unusual
  cluster_start unusual '-c max_prepared_transactions=1'
  export PGHOST=$SCRATCH/unusual PGDATABASE=postgres
  sql -c 'CREATE EXTENSION schottky' -c "CREATE TYPE mood AS ENUM ('sad', 'ok')" -c "CREATE TYPE size AS ENUM ('big')" \
    -c "BEGIN; CREATE TABLE keys AS SELECT schottky_key('big'::size); PREPARE TRANSACTION 'p'"
  refused_with 'lock timeout' "SET lock_timeout = '50ms'" "ALTER TYPE size ADD VALUE 'small' BEFORE 'big'"
  sql -c "COMMIT PREPARED 'p'"
  refused_with 2BP01 "ALTER TYPE size ADD VALUE 'small' BEFORE 'big'"

  cluster_stop unusual
  echo "CREATE TABLE days AS SELECT 'ok'::mood AS mood; CREATE INDEX by_key ON days (schottky_key(mood))" |
    as_server_user "$SERVER_BIN/postgres" --single -D "$SCRATCH/unusual" postgres
  cluster_start unusual
  ranks_are_held 'index by_key'
  cluster_stop unusual
}
check "prepared transactions and single-user mode hold the ranks" unusual_writers
