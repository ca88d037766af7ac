#!/usr/bin/env bash
# Stored keys across dump and restore, pg_upgrade, a standby, and a change of collation weights.
# With OLD_PG_CONFIG, a server with another ICU, it also upgrades from that one.
source test/lib.sh

stale='keys stored in this database are stale.*schottky_refresh'

# with_weights LOCALE: what the locale xx_XX means to the servers started from now on.
with_weights() {
  rm -rf "$SCRATCH/locales"
  mkdir "$SCRATCH/locales"
  cp -r "$BUILD/locales/$1.UTF-8" "$SCRATCH/locales/xx_XX.UTF-8"
}

use() { export PGHOST=$SCRATCH/$1 PGDATABASE=postgres; }

# fill NAME COLLATION: a new cluster with the stores.
fill() {
  cluster_create "$1"
  cluster_start "$1"
  use "$1"
  sql -c 'CREATE EXTENSION schottky' -c "CREATE COLLATION changing ($2)" -f test/upgrade/stores.sql >/dev/null
}

fingerprint() { sql -c 'SELECT fingerprint FROM schottky_definitions'; }
verified() { sql -c "SELECT ok FROM schottky_verify('people', 'name DESC, mood, id', '$1')"; }

is_whole() {
  sql -c "SELECT bt_index_parent_check(indexrelid, true) FROM pg_index WHERE indrelid = 'people'::regclass"
  same t "$(verified key)"
  same f "$(sql -c 'SELECT stale FROM schottky_definitions')"
  same '(Åsa1,low,10)' "$(sql -c "SET enable_seqscan = off" \
    -c "SELECT person_key_decode(key) FROM people WHERE key = person_key('Åsa1', 'low', 10)")"
  fails_with 'depends on their keys' sql -c "ALTER TYPE mood ADD VALUE 'middle' BEFORE 'high'"
  sql -c "INSERT INTO parts VALUES ('low', 2)"
}

is_stale() {
  fails_with "$stale" sql -c "INSERT INTO people VALUES (0, 'new', 'low')"
  fails_with "$stale" sql -c "SELECT id FROM people WHERE key = person_key('Åsa1', 'low', 10)"
  [[ $(sql -c 'SELECT reason FROM schottky_definitions WHERE stale') == *weights*changing* ]]
  [[ $(fingerprint) != "$original" ]]
  same 2000 "$(sql -c 'SELECT count(*) FROM people WHERE (person_key_decode(key)).name = name')"
  same 1 "$(sql -c "SELECT count(*) FROM people WHERE schottky_key(id, mood) = schottky_key(2, 'low'::mood)")"
}

refreshes() {
  same $'index by_expression\ngenerated column key of table people\ndefinition person_key' \
    "$(sql -c 'SELECT schottky_refresh()')"
  is_whole
  same f "$(verified copied_key)"
}

restores() {
  cluster_create "$1"
  cluster_start "$1"
  use "$1"
  sql -c 'CREATE ROLE keeper'
  pg_restore --exit-on-error -d postgres "$SCRATCH/stores.dump"
  is_whole
}

# upgrade FROM TO OLD_BIN
upgrade() {
  cluster_create "$2" "${@:4}"
  quietly as_server_user "$SERVER_BIN/pg_upgrade" --no-sync -U postgres -b "$3" -B "$SERVER_BIN" \
    -d "$SCRATCH/$1" -D "$SCRATCH/$2"
  cluster_start "$2"
  use "$2"
}

if need_locales en_US.UTF-8 sv_SE.UTF-8; then
  export LOCPATH=$SCRATCH/locales
  with_weights en_US
  fill first "locale = 'xx_XX.UTF-8'"
  original=$(fingerprint)
  pg_dump -Fc -f "$SCRATCH/stores.dump"

  check "dump and restore keep every store" restores restored
  use restored
  check "dump and restore keep the fingerprint" same "$original" "$(fingerprint)"
  cluster_stop restored

  cluster_stop first
  upgrade first upgraded "$SERVER_BIN"
  check "pg_upgrade keeps every store" is_whole
  check "pg_upgrade keeps the fingerprint" same "$original" "$(fingerprint)"

  # Each new backend loads the locale anew, so this is a package upgrade under a running server.
  with_weights sv_SE
  quietly as_server_user pg_basebackup -D "$SCRATCH/standby" -R --no-sync -c fast
  rm "$SCRATCH"/standby/.s.PGSQL.*.lock
  cluster_start standby "-k $SCRATCH/standby"
  use standby
  check "a standby with other weights refuses to encode" \
    fails_with "$stale" sql -c "SELECT person_key('Ada')"
  cluster_stop standby

  use upgraded
  check "other weights stop encoding, and not decoding" is_stale
  check "schottky_refresh rebuilds the stale stores" refreshes
  cluster_stop upgraded
  check "a restore under other weights just works" restores moved
  cluster_stop moved
else
  skip "changed weights" "no glibc locale sources"
fi

# C.UTF-8 has weights in glibc 2.28, and none from 2.35.
c_utf8_is_guarded() {
  local old_glibc query="SELECT s FROM words WHERE schottky_key(s) = schottky_key('b'::text COLLATE c_utf8)"
  old_glibc=$(conda_env glibc-2.28 "sysroot_$CONDA_PLATFORM=2.28")
  export LOCPATH=$SCRATCH/c_locales
  mkdir "$LOCPATH"
  localedef -i C -f UTF-8 "$LOCPATH/C.UTF-8"
  cluster_create c_utf8
  cluster_start c_utf8
  use c_utf8
  sql -c 'CREATE EXTENSION schottky' -c "CREATE COLLATION c_utf8 (locale = 'C.UTF-8')" \
    -c "CREATE TABLE words AS SELECT unnest('{a,b}'::text[]) COLLATE c_utf8 AS s" \
    -c 'CREATE INDEX ON words (schottky_key(s))'
  cp "$old_glibc"/*/sysroot/usr/lib/locale/C.utf8/LC_COLLATE "$LOCPATH/C.UTF-8/"
  fails_with "$stale" sql -c "$query"
  same b "$(sql -o /dev/null -c 'SELECT schottky_refresh()' -c '\o' -c 'SET enable_seqscan = off' -c "$query")"
  cluster_stop c_utf8
}
if command -v micromamba >/dev/null && [[ -f /usr/share/i18n/locales/C ]]; then
  check "C.UTF-8 is guarded across glibc versions" c_utf8_is_guarded
else
  skip "C.UTF-8 across glibc versions" "needs micromamba and the glibc locale sources"
fi

if [[ -n ${OLD_PG_CONFIG:-} ]]; then
  old_bin=$(PG_CONFIG=$OLD_PG_CONFIG stage_server)
  SERVER_BIN=$old_bin fill old "provider = icu, locale = 'sv'"
  original=$(fingerprint)
  pg_dump -Fc -f "$SCRATCH/stores.dump"
  SERVER_BIN=$old_bin cluster_stop old

  check "a restore onto another ICU just works" restores new_icu_restored
  cluster_stop new_icu_restored
  upgrade old new_icu "$old_bin" --no-data-checksums
  check "pg_upgrade onto another ICU stops encoding" is_stale
  check "schottky_refresh rebuilds under the new ICU" refreshes
  cluster_stop new_icu
fi
