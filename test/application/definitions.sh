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

# The first connection commits only once the second is waiting for it.
is_defined_once() {
  local define="SELECT schottky_define('raced', 'id int', if_not_exists => true)"
  sql -c 'SET statement_timeout = 60000' -c BEGIN -c "$define" \
    -c "\\! psql -c \"$define\" >$SCRATCH/second.log 2>&1 &" \
    -c "DO 'BEGIN WHILE NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted)
        LOOP PERFORM pg_sleep(0.02); END LOOP; END'" -c COMMIT
  until grep -qE 'NOTICE|ERROR' "$SCRATCH/second.log"; do sleep 0.05; done
  grep 'already exists, skipping' "$SCRATCH/second.log"
}

if server_has_icu; then check "verify names a collation that differs" verify_names_the_collation; fi
check "two migrations can define one key at once" is_defined_once
