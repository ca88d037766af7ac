#!/usr/bin/env bash
# Collation keys against the libraries' own comparisons, and the C++ collator against the server.
# For a longer run, set COLLATION_LOCALES (glibc's), COLLATION_ROUNDS and COLLATION_SEED.
source test/lib.sh

export COLLATION_LOCALES=${COLLATION_LOCALES:-en_US.UTF-8 fr_CA.UTF-8 cs_CZ.UTF-8 ja_JP.UTF-8 en_US.ISO-8859-1}
mapfile -t locales < <(xargs -n 1 <<<"en_US.UTF-8 fr_CA.UTF-8 $COLLATION_LOCALES" | sort -u)
if ! need_locales "${locales[@]}"; then
  skip "glibc collations" "no locale sources"
  gtest collation_test '--gtest_filter=Icu.*'
  exit
fi
program collation_test collation_fields
gtest collation_test

# same_as_server PROVIDER LOCALE DETERMINISTIC
same_as_server() {
  new_database collation_fields
  sql -c "CREATE COLLATION tested (provider = $1, locale = '$2', deterministic = $3)" \
    -c 'CREATE TABLE fields (utf8 bytea, key bytea)'
  "$PROGRAMS/collation_fields" "$@" | sql -c 'COPY fields FROM STDIN'
  same t "$(sql -c "
    SELECT bool_and(key = schottky_key(t COLLATE tested, schottky_desc(t COLLATE tested)))
    FROM fields, convert_from(utf8, 'UTF8') AS t")"
}

# icu_of PROGRAM: prints the file name of its ICU, which holds the full version.
icu_of() { ldd "$1" | awk '/libicuuc/ { print $3 }' | xargs -r realpath | xargs -r basename; }

for locale in en_US.UTF-8 fr_CA.UTF-8 C; do
  check "C++ fields equal the server's under libc's $locale" same_as_server libc "$locale" true
done
if [[ $(icu_of "$("$PG_CONFIG" --bindir)/postgres") == "$(icu_of "$PROGRAMS/collation_fields")" ]]; then
  check "C++ fields equal the server's under ICU" same_as_server icu sv true
  check "C++ fields equal the server's under nondeterministic ICU" \
    same_as_server icu und-u-ks-level2 false
else
  skip "C++ fields equal the server's under ICU" "the server has another ICU, or none"
fi
