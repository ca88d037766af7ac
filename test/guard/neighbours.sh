# shellcheck shell=bash disable=SC2016,SC2154
# Work that has nothing to do with keys goes on as if the extension were not there.

guard_check "a database owner can GRANT ON ALL" sql -c 'SET client_min_messages = error' \
  -c 'ALTER DATABASE guard OWNER TO app; ALTER TABLE days OWNER TO app; SET ROLE app' \
  -c 'GRANT SELECT ON ALL TABLES IN SCHEMA public TO stranger' \
  -c 'REVOKE ALL ON ALL TABLES IN SCHEMA public FROM stranger' \
  -c 'GRANT EXECUTE ON ALL ROUTINES IN SCHEMA public TO stranger'

records_stay_home() {
  sql -c 'CREATE INDEX ON days (schottky_key(mood))' -c 'SET client_min_messages = error' \
    -c 'CREATE PUBLICATION everything FOR ALL TABLES'
  same days "$(sql -c 'SELECT tablename FROM pg_publication_tables')"
  [[ $(pg_dump) != *schottky_premises* ]]
}
guard_check "the records are neither published nor dumped" records_stay_home

bodies_are_not_read() {
  sql <<'SQL'
CREATE FUNCTION app.bucket(int) RETURNS bytea LANGUAGE sql AS 'SELECT public.schottky_key($1)';
CREATE FUNCTION app.lower() RETURNS bytea RETURN schottky_key('untyped');
CREATE FUNCTION bucket(name text) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT pg_catalog.lower(name)';
CREATE FUNCTION outer_bucket(name text) RETURNS text IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN public.bucket(name); END';
CREATE TABLE names (name text) PARTITION BY LIST (outer_bucket(name));
CREATE FUNCTION unquote(s text) RETURNS text IMMUTABLE LANGUAGE plpgsql
  SET standard_conforming_strings = off SET escape_string_warning = off AS $$ BEGIN RETURN replace(s, '\'', ''); END $$;
CREATE INDEX ON names (unquote(name), bucket(name));
SELECT schottky_refresh();
SQL
  same 0 "$(sql -c 'SELECT count(*) FROM schottky_premises')"
  restores
}
guard_check "functions that only share a name with an encoding one do not count" bodies_are_not_read

temporary_objects_hold_up_no_one() {
  local admin="SELECT name FROM schottky_definitions WHERE name = 'admin_key'; SELECT schottky_refresh();
    $move_ranks; ALTER TABLE days ADD extra int; SELECT schottky_drop('admin_key')"
  sql -c "SELECT schottky_define('admin_key', 'a int')"
  sql <<SQL
SET ROLE stranger;
CREATE FUNCTION pg_temp.f(mood) RETURNS bytea IMMUTABLE RETURN schottky_key(\$1);
CREATE TEMP TABLE scratch AS SELECT 'ok'::mood AS mood;
CREATE INDEX ON scratch (pg_temp.f(mood));
CREATE INDEX ON scratch (schottky_key(mood));
CREATE OR REPLACE FUNCTION pg_temp.f(mood) RETURNS bytea IMMUTABLE RETURN schottky_key('untyped');
SELECT schottky_define('pg_temp.of_days', 'day days'), schottky_define('pg_temp.broken', 'a int');
CREATE OR REPLACE FUNCTION pg_temp.broken(a int) RETURNS bytea IMMUTABLE RETURN schottky_key('untyped');
RESET ROLE;
BEGIN; $admin; ROLLBACK;
\\! psql -c "$(tr -d '\n' <<<"$admin")"
SQL
  same 4 "$(sql -c "SELECT cardinality(enum_range(NULL::mood))")"
}
guard_check "a role's temporary objects hold up no one" temporary_objects_hold_up_no_one

fields_named_as_parameters() {
  sql -c "SELECT schottky_define('bar_key', 'low int, high numeric DESC, high_ int, bounds int, id bigint')"
  restores
  same t "$(sql -d restored -c 'SELECT start = bar_key(1, 2, 3, 4, 5) FROM bar_key_bounds_id(1, 2, 3, 4, 5, 6)')"
}
guard_check "a definition with fields named low, high and bounds restores" fields_named_as_parameters

library_is_missing() {
  sql -c "UPDATE pg_proc SET probin = 'missing' WHERE prosrc LIKE 'schottky\\_ddl\\_%'"
  refused_with 'could not access file "missing"' 'DROP EXTENSION schottky'
  sql -c 'ALTER EVENT TRIGGER schottky_ddl_start DISABLE' -c 'ALTER EVENT TRIGGER schottky_ddl_end DISABLE' \
    -c 'DROP EXTENSION schottky'
}
guard_check "the manual's way out works when the library cannot be loaded" library_is_missing
