# shellcheck shell=bash
# Schottky Sort against the ordinary Sort, in memory and spilling, and when it takes its place.
# shellcheck source=test/lib.sh
source test/lib.sh
# shellcheck source=test/sort/helpers.sh
source test/sort/helpers.sh

gtest sort_test

need_locales en_US.UTF-8 cs_CZ.UTF-8 || skip 'sort: glibc collations' 'no locale sources'
new_database sort
sql -f test/sort/data.sql -f test/sort/random.sql >/dev/null

# shellcheck source=test/sort/keys.sh
source test/sort/keys.sh
# shellcheck source=test/sort/replace.sh
source test/sort/replace.sh
