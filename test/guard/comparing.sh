# shellcheck shell=bash disable=SC2016,SC2154
# Keys whose fields visibly differ cannot be compared. Each query is the first of its connection,
# which loads the library, and then a later one.

new_database guard
sql >/dev/null <<'SQL'
CREATE TABLE items (id bigint, name text COLLATE "C", key bytea GENERATED ALWAYS AS (schottky_key(id, name)) STORED);
INSERT INTO items VALUES (42, 'ok');
CREATE VIEW shown AS SELECT schottky_key(id) AS key FROM items;
SELECT schottky_define('item_key', 'id bigint, name text COLLATE "C"');
SQL

mismatch() {
  refused_with "42804.*$2" "SELECT FROM items WHERE $1"
  refused_with "42804.*$2" "LOAD 'schottky'" 'SELECT' "SELECT FROM items WHERE $1"
}
while IFS='|' read -r condition pattern; do
  check "refused: $condition" mismatch "$condition" "$pattern"
done <<'CASES'
schottky_key(id) = schottky_key(42)|field 1 \(id\).*value::bigint for that field on the right
schottky_key(42) <= key|value::bigint for that field on the left
schottky_starts_with(key, schottky_int4(42))|value::bigint
key < schottky_prefix_end(schottky_key(42))|value::bigint
key > schottky_key(42::int8, 5)|field 2 \(name\).*value::text COLLATE "C"
item_key(id) > schottky_key(schottky_desc(42::int8))|schottky_asc\(value, 'ASC NULLS LAST'\)
key IN (item_key(1), schottky_key(42))|value::bigint
(key, 1) > (schottky_key(42), 1)|value::bigint
key IS DISTINCT FROM (SELECT schottky_key(42))|value::bigint
schottky_key(42) IN (SELECT key FROM shown)|value::bigint
schottky_key(ROW(id)) = schottky_key(ROW(42))|Cast each column
CASES

comparable() { same 1 "$(sql -c "SELECT count(*) FROM items WHERE $1")"; }
for condition in 'schottky_key(id) = schottky_key(42::bigint)' 'key > item_key(42)' \
  "key = schottky_key(42::int8, 'ok'::varchar COLLATE \"POSIX\")" "key = schottky_int8(42) || schottky_bpchar('ok ')" \
  'key = (SELECT key FROM items UNION SELECT key FROM items)'; do
  check "allowed: $condition" comparable "$condition"
done

check "a prepared comparison is refused" refused_with 42804 \
  'PREPARE find (int) AS SELECT FROM items WHERE key = schottky_key($1)' 'EXECUTE find(42)'
check "a comparison in PL/pgSQL is refused" refused_with 42804 \
  'DO $$ DECLARE n int := 42; BEGIN PERFORM FROM items WHERE key = schottky_key(n); END $$'

predicate_keeps_its_meaning() {
  sql -c 'CREATE TABLE numbers (id int)' \
    -c 'CREATE UNIQUE INDEX ON numbers (id) WHERE schottky_key(id) >= schottky_key(100)'
  refused_with 42804 'ALTER TABLE numbers ALTER id TYPE bigint'
  # As release 1.0.0 allowed it.
  sql -c 'SET check_function_bodies = off' -c 'ALTER TABLE numbers ALTER id TYPE bigint'
  restores
}
check "a stored predicate holds up ALTER COLUMN TYPE, but never a restore" predicate_keeps_its_meaning

view_restores() {
  sql -c 'SET check_function_bodies = off' \
    -c 'CREATE MATERIALIZED VIEW never AS SELECT id FROM items WHERE key = schottky_key(42)'
  restores
  sql -c 'DROP MATERIALIZED VIEW never'
}
check "a materialized view with such a comparison restores" view_restores

# Plain "character" and "bit" mean a length of one.
hint_keeps_the_value() {
  refused_with 'Write value::bpchar COLLATE' "SELECT schottky_key('ab'::char(2)) = schottky_key(12)"
  refused_with 'Write value::"bit" for' "SELECT schottky_key(B'10') = schottky_key('10'::text)"
}
check "the cast in a hint does not cut the value short" hint_keeps_the_value

parameters_keep_their_collation() {
  sql -c 'CREATE FUNCTION pair_key(a text, b text) RETURNS bytea IMMUTABLE SET work_mem = 1024 RETURN schottky_key(a, b)'
  comparable "pair_key(name, 'x') = pair_key('ok', 'x')"
}
check "a function's body is read under the collations of its parameters" parameters_keep_their_collation

record_of_a_nested_with() {
  refused_with '0A000.*named composite type' \
    "SELECT schottky_expression('with w as (select row(1, 2) r) select * from w', '(r).f1')"
  sql -c 'CREATE TYPE pair AS (f1 int, f2 int)'
  same 'schottky_key((r).f1)' \
    "$(sql -c "SELECT schottky_expression('with w as (select row(1, 2)::pair r) select * from w', '(r).f1')")"
}
check "a field of an anonymous row from the source's WITH is refused, with a way out" record_of_a_nested_with

joined_off_the_path() {
  local query='SELECT public.schottky_key(public.schottky_asc(1) || public.schottky_asc(2))'
  same "$(sql -c 'SELECT schottky_key(1, 2)')" "$(sql -c "$query")"
  refused_with 'encoded twice' 'SET search_path = pg_catalog' "$query"
  refused_with 'encoded twice' "LOAD 'schottky'" 'SET search_path = pg_catalog' "$query"
}
check "|| off the search path never gives other bytes" joined_off_the_path
