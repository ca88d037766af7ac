#!/usr/bin/env bash
# Size and speed of collation keys, against strxfrm and against ICU's own calls.
source test/lib.sh

if ! need_locales en_US.UTF-8 cs_CZ.UTF-8; then
  skip "collation keys" "no glibc locale sources"
  exit
fi
program collation_bench
"$PROGRAMS/collation_bench" >"$SCRATCH/collation.tsv"
while IFS=$'\t' read -ra arguments; do figure "${arguments[@]}"; done <"$SCRATCH/collation.tsv"

if server_has_icu; then
  new_database collation_sizes
  sql -f test/bench/collation_sizes.sql | while IFS='|' read -ra arguments; do figure "${arguments[@]}"; done
fi
