#!/usr/bin/env bash
# The version, which schottky.control states, the PGXN metadata, and the way up from a release.
source test/lib.sh

new_database release
version=$(sql -c "SELECT extversion FROM pg_extension WHERE extname = 'schottky'")
meta() { sql -v meta="$(<META.json)" <<<"SELECT $1 FROM (SELECT :'meta'::jsonb) AS file (meta)"; }

versions_agree() {
  same "$version|$version" "$(meta "meta ->> 'version', meta #>> '{provides,schottky,version}'")"
  same "## $version" "$(grep -m 1 '^## ' CHANGELOG.md)"
  same "$version" "$(sql -c "SELECT schottky_describe('pg_am', 'oid') #>> '{versions,schottky}'")"
}

meta_is_complete() {
  same t "$(meta "meta ?& '{name,abstract,version,maintainer,license,provides,meta-spec}'")"
  ls "$(meta "meta #>> '{provides,schottky,file}'")" "$(meta "meta #>> '{provides,schottky,docfile}'")"
}

check "every file has the control file's version" versions_agree
check "META.json has what PGXN requires" meta_is_complete

bash test/release/upgrade.sh
