# shellcheck shell=bash
# What needs ICU or several connections. sql/redefine.sql has the rest.

new_database definitions

verify_names_the_collation() {
  sql -o /dev/null -c 'CREATE TABLE people (id int, name text COLLATE "sv-x-icu")' \
    -c "SELECT schottky_define('retyped', 'name text COLLATE \"en-x-icu\", id bigint')" \
    -c "SELECT schottky_define('taken', source => 'people', order_by => 'name, id')"
  local verify="SELECT ok, first_fault ->> 'cause' FROM schottky_verify('people', definition =>"
  [[ $(sql -c "$verify 'retyped')" 2>&1) == *WARNING*sv-x-icu* ]]
  sql -c "INSERT INTO people VALUES (1, 'Zorn'), (2, 'Åberg'), (3, 'Berg')"
  same 't|' "$(sql -c "$verify 'taken')")"
  same 'f|Field 1 is text COLLATE "en-x-icu" in the definition, but text COLLATE "sv-x-icu" in the source.' \
    "$(sql -c "$verify 'retyped')")"
}

# races FIRST SECOND: the first statement commits only once the second is waiting for it, in another
# connection. Prints what the second one says.
races() {
  echo "$2" >"$SCRATCH/second.sql"
  rm -f "$SCRATCH/second.done"
  sql -o /dev/null -c 'SET statement_timeout = 60000' -c BEGIN -c "$1" \
    -c "\\! cd $SCRATCH; (psql -qAt -f second.sql; touch second.done) >second.log 2>&1 &" \
    -c "DO 'BEGIN WHILE NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted)
        LOOP PERFORM pg_sleep(0.02); END LOOP; END'" -c COMMIT
  until [[ -f $SCRATCH/second.done ]]; do sleep 0.05; done
  cat "$SCRATCH/second.log"
}

is_defined_once() {
  local define="SELECT schottky_define('raced', 'id int', if_not_exists => true)"
  [[ $(races "$define" "$define") == *'already exists, skipping'* ]]
}

is_replaced_once() {
  local replace="SELECT schottky_define('raced', 'id bigint', replace => true)"
  same '' "$(races "$replace; CREATE TABLE runners (id bigint); CREATE INDEX ON runners (raced(id))" "$replace")"
}

is_dropped_once() {
  local drop="SELECT schottky_drop('raced', if_exists => true, cascade => true)"
  [[ $(races "$drop" "$drop") == *'does not exist, skipping'* ]]
}

# Prints each function of "owned" that is not for its owner alone, and the owner of its row type.
rights() {
  sql -c "SELECT proname, proowner::regrole, proacl FROM pg_proc WHERE proname LIKE 'owned%'
    AND (proowner <> 'definer'::regrole OR proacl::text IS DISTINCT FROM '{definer=X/definer}')" \
    -c "SELECT typowner::regrole FROM pg_type WHERE typname = 'owned_fields'"
}

# A definition of another role in a 1.0.0 catalog. Only its decode function is granted.
owned_database() {
  new_database owned
  sql -o /dev/null -c 'DROP EXTENSION schottky' -c "CREATE EXTENSION schottky VERSION '1.0.0'" \
    -c 'GRANT CREATE ON SCHEMA public TO definer' -c 'SET ROLE definer' \
    -c "SELECT schottky_define('owned', 'price numeric(4, 1)')" \
    -c 'REVOKE ALL ON FUNCTION owned, owned_bounds_price, owned_decode FROM PUBLIC' \
    -c 'GRANT EXECUTE ON FUNCTION owned_decode TO reader'
}

keeps_rights_through() {
  sql -c "$1"
  same $'owned_decode|definer|{definer=X/definer,reader=X/definer}\ndefiner' "$(rights)"
  refused 'privileges for function owned_decode' 'DROP ROLE reader'
}

spares_a_borrowed_type() {
  sql -c 'CREATE TYPE address AS (street text)' -c 'CREATE TABLE homes (at address)' -c 'SET ROLE definer' \
    -c 'CREATE FUNCTION lure(street text) RETURNS bytea RETURN schottky_key(street)' \
    -c "CREATE FUNCTION lure_decode(key bytea) RETURNS address
        RETURN schottky_decode_defined(NULL::address, key, 'asc', 'lure(text)')"
  sql -c "SELECT schottky_drop('lure', cascade => true)" -c 'SELECT at FROM homes'
}

if server_has_icu; then check "verify names a collation that differs" verify_names_the_collation; fi
check "two migrations can define one key at once" is_defined_once
check "two migrations can replace one key at once" is_replaced_once
check "two migrations can drop one key at once" is_dropped_once

sql -c 'CREATE ROLE definer' -c 'CREATE ROLE reader'
owned_database
check "the update gives new functions the key's owner and grants" keeps_rights_through \
  'ALTER EXTENSION schottky UPDATE'
check "a new typmod keeps the owner and grants" keeps_rights_through \
  "SELECT schottky_define('owned', 'price numeric(6, 1)', replace => true)"
check "other fields keep the owner and grants" keeps_rights_through \
  "SELECT schottky_define('owned', 'price float8, title text', replace => true)"
check "dropping a definition spares another role's type" spares_a_borrowed_type
sql -d postgres -c 'DROP DATABASE owned' -c 'DROP ROLE definer, reader'
