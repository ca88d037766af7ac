#!/usr/bin/env bash
# Stores keys with the last release, installs this tree over it, and finds everything whole, both
# before and after ALTER EXTENSION schottky UPDATE.
# shellcheck source=test/export/lib.sh
source test/export/lib.sh

release=10e625b
if ! git cat-file -e "$release^{commit}" 2>/dev/null; then
  skip "upgrade from the last release" "this tree lacks commit $release"
  exit
elif ! command -v valkey-server >/dev/null || ! need_locales en_US.UTF-8 sv_SE.UTF-8; then
  skip "upgrade from the last release" "it needs micromamba and glibc's locale sources"
  exit
fi

# The extension is built for each server, and the exporter once. Neither needs to be fast.
old_tree=$BUILD/release/$release/$(basename "$(extension_dir)")
old_exporter=$BUILD/release/$release/export/schottky-export
build_release() {
  local make=(make -C "$old_tree" -j "$JOBS" PG_CONFIG="$PG_CONFIG" WERROR=-O0)
  mkdir -p "$old_tree"
  git archive "$release" | tar -x -C "$old_tree"
  quietly "${make[@]}"
  [[ -f $old_exporter ]] || quietly "${make[@]}" export EXPORT_BUILD="${old_exporter%/*}" \
    EXPORT_PREFIX="$TOOLS" EXPORT_CXX="$TOOLS_CXX"
}

# with_weights LOCALE: what the collation "changing" means to the connections made from now on.
with_weights() { ln -sfn "$BUILD/locales/$1.UTF-8" "$LOCPATH/xx_XX.UTF-8"; }

order='mood, name DESC, town, login, place, id'
key='person_key(mood, name, town, login, place, id)'

# has_versions LIBRARY CATALOG
has_versions() {
  same "$1|$2" "$(sql -c "SELECT schottky_describe('pg_am', 'oid') #>> '{versions,schottky}', extversion
    FROM pg_extension WHERE extname = 'schottky'")"
}

fingerprints() {
  sql -c "SELECT fingerprint, stale FROM schottky_definitions WHERE name = 'person_key'" \
    -c "SELECT schottky_describe('people', '$order') ->> 'fingerprint'"
}

indexes_are_whole() {
  same 9 "$(sql -c "SELECT count(bt_index_parent_check(indexrelid, true)) FROM pg_index
    WHERE indexrelid::regclass::text LIKE 'by\_%'")"
}

# holds_keys RELATION COLUMN
holds_keys() {
  same 't|t' "$(sql -c "SELECT ok, rows >= 500 FROM schottky_verify('$1', '$order', '$2')")"
  same 0 "$(sql -c "SELECT count(*) FROM $1 WHERE $2 IS DISTINCT FROM $key")"
}

# finds_all INDEX EXPRESSION: each row is found in the index by its own key.
finds_all() {
  local query="SELECT count(*) FROM people AS wanted, LATERAL (SELECT $2 AS key OFFSET 0) AS sought
    WHERE wanted.id IS DISTINCT FROM (SELECT id FROM people WHERE $2 = sought.key)"
  [[ $(sql -c 'SET enable_seqscan = off' -c "EXPLAIN $query") == *" $1 "* ]]
  same 0 "$(sql -c 'SET enable_seqscan = off' -c "$query")"
}

keys_are_whole() {
  same "$released_fingerprints" "$(fingerprints)"
  indexes_are_whole
  holds_keys people plain
  holds_keys people generated
  holds_keys snapshot key
  finds_all by_definition "$key"
  finds_all by_enum 'schottky_key(mood, id)'
  finds_all by_linguistic 'schottky_key(schottky_desc(name), id)'
  finds_all by_glibc 'schottky_key(town, id)'
  finds_all by_citext 'schottky_key(login, id)'
  finds_all by_composite 'schottky_key(place, id)'
  same 0 "$(sql -c "SELECT count(*) FROM people, person_key_decode(generated) AS decoded
    WHERE (decoded.mood, decoded.name, decoded.id) IS DISTINCT FROM (people.mood, people.name, people.id)")"
  same "$(sql -c "SELECT count(*) FROM people WHERE mood = 'calm'")" \
    "$(sql -c "SELECT count(*) FROM people, person_key_bounds_mood('calm', 'happy')
      WHERE generated >= start AND generated < stop")"
  same 0 "$(sql -c "SELECT count(*) FROM ranged WHERE (tableoid = 'ranged_low'::regclass) <> (mood = 'sad')")"
  same 1 "$(sql -c "SELECT id FROM ranged WHERE schottky_key(mood, id) = schottky_key('calm'::mood, 1)")"
}

takes_writes() {
  sql -c 'CALL add_people(20)' -c 'REFRESH MATERIALIZED VIEW CONCURRENTLY snapshot' \
    -c 'UPDATE people SET login = upper(login), plain = generated WHERE id > 500' \
    -c 'REINDEX INDEX by_glibc' -c 'CREATE INDEX later ON people (schottky_key(mood, town))' \
    -c 'DROP INDEX later'
  fails_with 'duplicate key.*by_plain' sql -c "INSERT INTO people (id, plain) SELECT 0, $key FROM people WHERE id = 1"
  keys_are_whole
}

refused() { fails_with "ERROR:  $1" sql -v VERBOSITY=verbose -c "$2"; }

guards_types() {
  refused 2BP01 "ALTER TYPE mood ADD VALUE 'glum' BEFORE 'calm'"
  refused 2BP01 'ALTER TYPE place ADD ATTRIBUTE wing text'
  sql -c BEGIN -c "ALTER TYPE mood ADD VALUE 'elated'" -c ROLLBACK
}

guards_weights() {
  trap 'with_weights en_US' EXIT
  with_weights sv_SE
  refused 55000 "SELECT id FROM people WHERE schottky_key(town, id) = schottky_key(text 'Ada0' COLLATE changing, 6)"
  refused 55000 'CALL add_people(1)'
}

# exports PROGRAM TARGET CONDITION [OPTION...]
exports() {
  "$1" --to "$2" --source "SELECT * FROM people WHERE $3" --order-by "$order" --value name::bytea "${@:4}"
}
exported='name IS NOT NULL AND id <= 400'

export_is_whole() {
  exports schottky-export "${targets[$1]}" "$exported" --check
  schottky-export --to "${targets[$1]}" --scan | diff "$WORK/$1.scan" -
  same "$(sql -c "SELECT count(*) FROM people WHERE $exported AND mood = 'calm'")" \
    "$(schottky-export --to "${targets[$1]}" --scan calm | wc -l)"
}

export_grows() {
  exports schottky-export "${targets[$1]}" 'name IS NOT NULL AND id > 400' --append
  exports schottky-export "${targets[$1]}" 'name IS NOT NULL' --check
}

# all_is_whole WHEN
all_is_whole() {
  check "$1: changed weights are noticed" guards_weights
  check "$1: changes to keyed types are refused" guards_types
  check "$1: stored keys are whole" keys_are_whole
  check "$1: writes keep them whole" takes_writes
  for store in "${!targets[@]}"; do
    check "$1: the $store export is whole" export_is_whole "$store"
  done
}

updates() {
  sql -c 'ALTER EXTENSION schottky UPDATE'
  sql -f test/release/catalog.sql >"$WORK/updated.catalog"
  grep -q '^function schottky_key("any")' "$WORK/updated.catalog"
  new_database fresh
  sql -f test/release/catalog.sql | diff - "$WORK/updated.catalog"
}

# The database "bars" has a definition whose fields are named as the parameters of its bounds
# functions are.
bars_query="SELECT fields, fingerprint, bar_key(1, 2, 3, 4), bar_key_decode(bar_key(1, 2, 3, 4)),
  bar_key_bounds_high(1, 2), bar_key_bounds_low(1, 2, 3), bar_key_bounds_bounds(1, 2, 3, 4, '[]'),
  bar_key_bounds_id(1, 2, 3, 4, 5, '(]'), (TABLE bar_span) FROM schottky_definitions WHERE name = 'bar_key'"
bars_are_whole() {
  same "$released_bars" "$(sql -c "$bars_query")"
  sql -c "SELECT bt_index_parent_check('bars_by_key', true)"
}

# These two are for the database "owners".
released_calls_work() {
  sql -c "SELECT schottky_define(name => 'brief', fields => 'title text')" -c "SELECT schottky_drop(name => 'brief')"
  same t "$(sql -c 'TABLE audit')"
}
has_new_functions() {
  same 't|(1,)|t|squatted' "$(sql -c "SELECT page_key_from_cursor(page_key_cursor(key)) = key,
      page_key_decode_prefix(page_key(1)), key >= start AND key < stop, taken_cursor('')
    FROM page_key(1, 'banana') AS key, page_key_prefix_title(1, 'ban')")"
  same 'author|9|0' "$(sql -c "SELECT proowner::regrole, count(*), count(objid) FROM pg_proc
    LEFT JOIN pg_depend ON objid = pg_proc.oid AND deptype = 'e' WHERE proname LIKE 'page\_key%' GROUP BY 1")"
}

# restores DUMP CHECK...
restores() {
  local whole
  export PGDATABASE=restored
  dropdb --if-exists restored
  createdb restored "${database_options[@]}"
  pg_restore --exit-on-error -d restored "$1"
  for whole in "${@:2}"; do "$whole"; done
}

# dumps_and_restores CHECK...
dumps_and_restores() {
  pg_dump -Fc -f "$WORK/updated.dump"
  restores "$WORK/updated.dump" "$@"
}

# Leaves the cluster "moved" running in place of "released".
upgrades_cluster() {
  cluster_stop released
  cluster_create moved
  quietly as_server_user "$SERVER_BIN/pg_upgrade" --no-sync -U postgres -b "$SERVER_BIN" \
    -B "$SERVER_BIN" -d "$SCRATCH/released" -D "$SCRATCH/moved"
  cluster_start moved
}

build_release
install_exporter
new_version=$(sql -d postgres -c "SELECT default_version FROM pg_available_extensions WHERE name = 'schottky'")

export LOCPATH=$SCRATCH/release-locales PGHOST=$SCRATCH/released PGDATABASE=stores
mkdir "$LOCPATH"
ln -s "$BUILD/locales/en_US.UTF-8" "$LOCPATH/"
with_weights en_US
database_options=(--template template0 --locale en_US.UTF-8)
linguistic="locale = 'en_US.UTF-8'"
! server_has_icu || linguistic="provider = icu, locale = 'sv'"
# shellcheck disable=SC2119  # it needs no options
declare -A targets=([rocksdb]=rocksdb:$WORK/rocksdb [lmdb]=lmdb:$WORK/lmdb [file]=file:$WORK/file
  [valkey]=valkey://127.0.0.1:$(start_valkey)/people)

SERVER_BIN=$(EXTENSION_DIR=$old_tree stage_server)
stage=${SERVER_BIN%"$("$PG_CONFIG" --bindir)"}
# Some servers share one copy of the extension with the suites that follow.
trap 'stop_valkeys; install_extension "$stage"' EXIT
cluster_create released
cluster_start released
createdb stores "${database_options[@]}"
sql -o /dev/null -c 'CREATE EXTENSION schottky' -c "CREATE COLLATION linguistic ($linguistic)" \
  -c "CREATE COLLATION changing (locale = 'xx_XX.UTF-8')" -f test/release/stores.sql
check "the release is what stores the keys" has_versions 1.0.0 1.0.0
released_fingerprints=$(fingerprints)
pg_dump -Fc -f "$WORK/released.dump"
createdb untouched --template stores
createdb bars
sql -d bars -o /dev/null -f test/release/bars.sql
createdb owners
sql -d owners -o /dev/null -f test/release/owners.sql
released_bars=$(sql -d bars -c "$bars_query")
for store in "${!targets[@]}"; do
  quietly exports "$old_exporter" "${targets[$store]}" "$exported"
  "$old_exporter" --to "${targets[$store]}" --scan >"$WORK/$store.scan"
done

install_extension "$stage"

check "the new library runs on the release's catalog" has_versions "$new_version" 1.0.0
all_is_whole "before the update"
check "the update gives the catalog of a fresh installation" updates
all_is_whole "after the update"
for store in "${!targets[@]}"; do
  check "after the update: the $store export takes more rows" export_grows "$store"
done
check "after the update: a dump restores whole" \
  dumps_and_restores keys_are_whole guards_types guards_weights
check "a dump made by the release restores whole" \
  restores "$WORK/released.dump" keys_are_whole guards_types guards_weights

PGDATABASE=bars
check "before the update: fields named high, low and bounds work" bars_are_whole
check "the update of such a definition gives the catalog of a fresh installation" updates
check "after the update: fields named high, low and bounds work" bars_are_whole
check "after the update: such a definition can be restored" dumps_and_restores bars_are_whole

PGDATABASE=owners
check "before the update: the release's calls work" released_calls_work
check "the update copes with names that are taken or too long" updates
check "after the update: the release's calls work" released_calls_work
check "after the update: old definitions have the new functions" has_new_functions
check "after the update: those functions can be restored" dumps_and_restores has_new_functions

# Here the new library has written nothing yet, so all that it knows comes from the release.
PGDATABASE=untouched
check "an update at once gives the catalog of a fresh installation" updates
check "after an update at once: changed weights are noticed" guards_weights
check "after an update at once: changes to keyed types are refused" guards_types

upgrades_cluster
PGHOST=$SCRATCH/moved
check "after pg_upgrade: changed weights are noticed" guards_weights
check "after pg_upgrade: changes to keyed types are refused" guards_types
check "after pg_upgrade: stored keys are whole" keys_are_whole
PGDATABASE=bars
check "after pg_upgrade: fields named high, low and bounds work" bars_are_whole
PGDATABASE=owners
check "after pg_upgrade: old definitions have the new functions" has_new_functions
cluster_stop moved
