# shellcheck shell=bash
# The library's keys, decodes and bounds against the server's. For a longer run, set
# DIFFERENTIAL_SCALE and DIFFERENTIAL_SEED. DIFFERENTIAL_ONLY is a pattern for the databases to use.
# shellcheck source=test/differential/samples.sh
source test/differential/samples.sh

scale=${DIFFERENTIAL_SCALE:-1}
seed=${DIFFERENTIAL_SEED:-1}

# agrees CALL: has the server list calls, the library answer them, and the server judge.
agrees() {
  sql -c 'TRUNCATE calls, answers'
  seeded "$(($(cksum <<<"$seed $PGDATABASE $1" | cut -d ' ' -f 1) / 2))" "CALL $1" 2>&1 | sed '/^INFO/d'
  sql -c 'TABLE call_lines' | "$PROGRAMS/library_calls" >"$SCRATCH/answers"
  sql -c 'COPY answers FROM STDIN (FORMAT csv)' -c 'ANALYZE calls, answers' <"$SCRATCH/answers"
  same '' "$(sql -x -c 'SELECT * FROM faults LIMIT 6')"
  same t "$(sql -c 'SELECT count(*) FILTER (WHERE status = 0) > greatest(100, count(*) / 2) FROM answers')"
}

notices_faults() {
  agrees 'list_floats(50)'
  sql -c "UPDATE answers SET first = replace(encode(first, 'escape'), '1', '2')::bytea"
  same 'bounds decode decode_prefix encode encode_text prefix_bounds' \
    "$(sql -c "SELECT string_agg(DISTINCT operation, ' ') FROM faults")"
}

add_collation() { sql -c "CREATE COLLATION $1 ($2)" -c "INSERT INTO collations VALUES ('$1')"; }

# in_database NAME OPTIONS COMMAND
in_database() {
  [[ $1 =~ ${DIFFERENTIAL_ONLY:-.} ]] || return 0
  sample_database "library_$1" "$2"
  sql -f test/differential/compare.sql -f test/differential/checks.sql -f test/library/calls.sql
  if has_our_icu && [[ $1 != sql_ascii ]]; then
    add_collation swedish "provider = icu, locale = 'sv'"
    add_collation caseless "provider = icu, locale = 'und-u-ks-level2', deterministic = false"
    (($(server_major) < 16)) || add_collation ruled "provider = icu, locale = 'de-u-co-phonebk', rules = '&b < a'"
  fi
  "$3"
  sql -d postgres -c "DROP DATABASE library_$1"
}

# Under another ICU the library must refuse to encode, which library_test checks.
has_our_icu() {
  server_has_icu && [[ $(sql -c "SELECT schottky_describe('pg_am', 'oid') #>> '{versions,icu}'") == \
    "$(PKG_CONFIG_PATH=$TOOLS/lib/pkgconfig pkg-config --modversion icu-uc)" ]]
}

check_everything() {
  check "wrong answers are noticed" notices_faults
  check "edge values" agrees 'list_edge_values()'
  check "floats" agrees "list_floats($((1000 * scale)))"
  check "the characters of every encoding" agrees 'list_encodings()'
  check "mistyped values" agrees "list_mistyped($((30 * scale)))"
  check "random scalars" agrees "list_scalars(false, $((40 * scale)))"
  check "random field lists" agrees "list_field_lists($((60 * scale)), 20)"
}

check_text() {
  check "$PGDATABASE: random text" agrees "list_scalars(true, $((30 * scale)))"
  check "$PGDATABASE: random field lists" agrees "list_field_lists($((10 * scale)), 20)"
}

in_database bytewise "" check_everything
in_database sql_ascii "ENCODING SQL_ASCII" check_text
if PGDATABASE=library has_our_icu; then
  in_database icu "LOCALE_PROVIDER icu ICU_LOCALE 'en-US'" check_text
else
  skip "ICU collations" "the server has no ICU, or another than the library"
fi
if need_locales en_US.UTF-8 en_US.ISO-8859-1; then
  in_database glibc "LOCALE 'en_US.UTF-8'" check_text
  in_database latin1 "ENCODING LATIN1 LOCALE 'en_US.ISO-8859-1'" check_text
else
  skip "glibc collations" "no locale sources"
fi
