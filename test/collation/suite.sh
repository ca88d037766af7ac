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
