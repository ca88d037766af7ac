#!/usr/bin/env bash
# Key ranks against the server's own dense_rank(), and decoded values against the originals.
# For a longer run, set DIFFERENTIAL_SCALE, DIFFERENTIAL_SEED and DIFFERENTIAL_LOCALES (glibc's,
# in UTF-8). DIFFERENTIAL_ONLY is a pattern for the names of the databases to use.
source test/lib.sh
source test/differential/samples.sh

scale=${DIFFERENTIAL_SCALE:-1}
seed=${DIFFERENTIAL_SEED:-1}
read -ra locales <<<"${DIFFERENTIAL_LOCALES:-fr_CA.UTF-8}"
ranked=0

# try NAME CALL: each check has a seed of its own, so that it can be run again alone.
try() {
  check "$PGDATABASE: $1" seeded "$(($(cksum <<<"$seed $PGDATABASE $1" | cut -d ' ' -f 1) / 2))" "CALL $2"
}

# add_collation NAME OPTIONS
add_collation() {
  sql -c "CREATE COLLATION \"$1\" ($2)" -c "INSERT INTO collations VALUES ('\"$1\"')"
}

add_icu_collations() {
  server_has_icu || return 0
  add_collation swedish "provider = icu, locale = 'sv'"
  add_collation caseless "provider = icu, locale = 'und-u-ks-level2', deterministic = false"
}

# in_database NAME OPTIONS COMMAND...
in_database() {
  [[ $1 =~ ${DIFFERENTIAL_ONLY:-.} ]] || return 0
  sample_database "$1" "$2"
  sql -f test/differential/compare.sql -f test/differential/checks.sql
  "${@:3}"
  ((ranked += $(sql -c 'SELECT coalesce(sum(ranked), 0) FROM tally'))) || true
  sql -d postgres -c "DROP DATABASE $1"
}

# check_types ONLY_TEXT LISTS
check_types() {
  try "edge values" "check_edge_values($1)"
  try "random scalars" "check_scalars($1, $((100 * scale)))"
  try "random field lists" "check_field_lists($(($2 * scale)), 100)"
}

check_default_collation() {
  check_types true 10
  try "similar texts" "check_texts('\"default\"', $scale)"
}

notices_wrong_keys() {
  local sample="CALL load_sample(ARRAY[field_of('numeric')], 'SELECT unnest(\$1)', '{1, 1.0, 2}')"
  fails_with 'wrong ranks' sql -c "$sample" -c "CALL check_ranks('f1', 'schottky_key(f1::text)')"
  fails_with 'wrong ranks' sql -c "$sample" -c "CALL check_ranks('f1', 'schottky_key(-f1)')"
  fails_with 'wrong decodes' sql -c "$sample" -c "UPDATE sample SET f1 = 1" \
    -c "CREATE FUNCTION pg_temp.off_by_one(numeric, schottky_ordering) RETURNS schottky_field
        RETURN schottky_numeric(\$1 + 1, \$2)" \
    -c "CALL check_fields(ARRAY[('numeric', NULL, true, 'pg_temp.off_by_one', false)::field], '{ASC}')"
}

# Every server must give the same digests, so every server gives the same bytes.
same_bytes_everywhere() {
  seeded 1 'SELECT * FROM key_digests()' | diff test/differential/digests.txt -
}

check_everything() {
  check "wrong keys are noticed" notices_wrong_keys
  check "the bytes are the same on every server" same_bytes_everywhere
  add_icu_collations
  check_types false 40
  try "toasted and expanded values" "check_stored_forms($((100 * scale)))"
  try "typed encoders" "check_typed_encoders($((30 * scale)))"
}

check_latin1() {
  add_icu_collations
  check_default_collation
}

check_locales() {
  local locale
  for locale in "${locales[@]}"; do
    add_collation "$locale" "locale = '$locale'"
    try "similar texts in $locale" "check_texts('\"$locale\"', $scale)"
  done
}

in_database bytewise "" check_everything
in_database sql_ascii "ENCODING SQL_ASCII" check_default_collation

if (($(PGDATABASE=postgres server_major) >= 17)); then
  in_database builtin "LOCALE_PROVIDER builtin BUILTIN_LOCALE 'C.UTF-8'" check_default_collation
else
  skip "the builtin provider" "it needs PostgreSQL 17"
fi

if server_has_icu; then
  in_database icu "LOCALE_PROVIDER icu ICU_LOCALE 'en-US'" check_default_collation
else
  skip "ICU collations" "the server has no ICU"
fi

if need_locales en_US.UTF-8 en_US.ISO-8859-1 "${locales[@]}"; then
  in_database glibc "LOCALE 'en_US.UTF-8'" check_default_collation
  in_database latin1 "ENCODING LATIN1 LOCALE 'en_US.ISO-8859-1'" check_latin1
  in_database locales "" check_locales
else
  skip "glibc collations" "no locale sources"
  in_database latin1 "ENCODING LATIN1" check_latin1
fi
echo "    $ranked values ranked, with seed $seed"
