#!/usr/bin/env bash
# libschottky, which learns a key's fields at run time, against the kernel, which is compiled for them.
source test/library/lib.sh

make_library lib
program library_bench
new_database library

# compare NAME ORDER_BY
compare() {
  local built encoded from_json read decoded to_json
  read -r built encoded from_json read decoded to_json < <("$PROGRAMS/library_bench" "$1" \
    "$(sql -c "SELECT schottky_describe('SELECT', \$\$$2\$\$)")")
  figure "$1: encoding at run time, over Builder" "$(ratio "$encoded" "$built")" at-most 3 \
    "$encoded ns against $built; $from_json from JSON"
  figure "$1: decoding at run time, over Decoder" "$(ratio "$decoded" "$read")" at-most 3 \
    "$decoded ns against $read; $to_json to JSON"
}

compare key "1::int8, now() DESC, ''::text"
compare mixed "1::int2, true::bool, 1::float8 DESC, gen_random_uuid(), ''::bytea"
