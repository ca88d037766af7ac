# shellcheck shell=bash
# What is particular to each store.

key_limit() {
  long() { run --source "SELECT repeat('x', $1) COLLATE \"C\" AS name" --order-by name "${@:2}"; }
  refused 'key has 512 bytes.*allows 511.*\(xxx.*left\(' long 509
  refused 'key has 512 bytes' long 507 --prefix ab
  long 508
  same 1024 "$(native rows | wc -c)"
}
check_each lmdb -- 'a key may have 511 bytes' key_limit

# More than one SST file, and more than one of LMDB's batches, between two other prefixes.
large_replace() {
  local noise="(SELECT string_agg(sha512(int4send(i)), '') FROM generate_series(1, 1000) AS i)"
  local large=(run --source 'SELECT * FROM numbers WHERE id % 2 = 0 AND id < 2400' --order-by id
    --value "$noise" --prefix b)
  numbers 'id < 9' --prefix a
  numbers true --prefix b
  numbers 'id < 9' --prefix c
  "${large[@]}" --replace
  "${large[@]}" --check
  numbers 'id < 9' --prefix b --replace
  same_lines "$(for prefix in a b c; do expected_numbers 'id < 9' $prefix; done)" "$(native rows)"
  [[ $STORE != rocksdb ]] || (($(du -sm "$PLACE" | cut -f 1) < 20))
  rm -r "$PLACE"
}
check_each rocksdb lmdb -- 'a large export replaces a small one, and back' large_replace

occupied_directory() {
  mkdir "$PLACE"
  echo mine >"$PLACE/000001.log"
  refused 'holds files but no RocksDB' numbers true
  same "$PLACE/000001.log" "$(find "$PLACE" -mindepth 1)"
}
check_each rocksdb -- "a directory with other files is left alone" occupied_directory

file_attributes() {
  numbers 'id < 9'
  sort -c "$PLACE"
  chmod 600 "$PLACE"
  ln -s "$PLACE" "$PLACE.link"
  TARGET=file:$PLACE.link numbers true --replace
  same '600 3001' "$(stat -c %a "$PLACE") $(wc -l <"$PLACE")"
  TARGET=file:$WORK fails_with 'names a directory' numbers true
  TARGET=file:$PLACE.new/ fails_with 'names a directory' numbers true
  mkfifo "$PLACE.pipe"
  TARGET=file:$PLACE.pipe fails_with 'not a regular file' numbers true
  truncate -s -3 "$PLACE"
  fails_with 'cut short' run --scan
}
check_each file -- 'replacing keeps links and permissions' file_attributes

standard_output() {
  export TARGET=-
  same_lines "$(expected_events)" "$(events)"
  same 0080000001 "$(run --source 'SELECT 1 AS n' --order-by n)"
  same '' "$(exits_with 2 run --source numbers --order-by id --value 'gated(id) || 1 / (id - 2990)')"
  exits_with 2 events >/dev/full
}
check_each file -- 'standard output gets all rows or none' standard_output

occupied_keys() {
  local key=${PLACE#*/}
  valkey set "$key" mine
  fails_with 'WRONGTYPE.*choose another' numbers true --replace
  valkey rename "$key" "{$key}:schottky"
  fails_with WRONGTYPE numbers true --replace
  same mine "$(valkey getdel "{$key}:schottky")"
  numbers 'id < 9'
  same -1 "$(valkey ttl "$key")"
  same -1 "$(valkey ttl "{$key}:values")"
  TARGET="valkey://127.0.0.1:$VALKEY_PORT/{$key}" refused 'did not write' numbers true --replace
  valkey hset "{$key}:values" mine 1
  refused 'belong to no member' numbers true --replace
  valkey hdel "{$key}:values" mine
  valkey zadd "$key" 1 mine
  fails_with 'score other than 0' numbers true --replace
}
check_each valkey -- 'keys that hold other data are left alone' occupied_keys

authentication() {
  local port output
  port=$(start_valkey --requirepass 's3cret@/' --user ada on '>l0velace' '~*' +@all -@dangerous +info)
  TARGET=valkey://127.0.0.1:$port/a fails_with 'NOAUTH.*VALKEYCLI_AUTH' numbers true
  output=$(
    exec 2>&1
    VALKEYCLI_AUTH=s3cret@/ TARGET=valkey://127.0.0.1:$port/a numbers true
    TARGET=redis://:s3cret%40%2F@127.0.0.1:$port/a numbers true --check
    TARGET="VALKEY://ada:l0velace@127.0.0.1:$port/a?db=3" numbers 'id < 9'
    for url in valkey://{:s3cret,s3cret,:s3cret@/,:1/s3cret,:s3cret%}@127.0.0.1:"$port"/a \
      "valkey://127.0.0.1:$port/a?password=s3cret"; do
      TARGET=$url exits_with 2 numbers true
    done
  )
  same '3 6' "$(grep -cE '^(exported|checked)' <<<"$output") $(grep -c error: <<<"$output")"
  [[ $output != *s3cret* && $output != *l0velace* ]]
  same 8 "$(REDISCLI_AUTH=s3cret@/ VALKEY_PORT=$port valkey -n 3 zcard a)"
}
check_each valkey -- 'it authenticates, and prints no password' authentication

is_up() { VALKEY_PORT=$1 valkey cluster info | grep -q cluster_state:ok; }

cluster() {
  local first second key mode
  first=$(start_valkey --cluster-enabled yes)
  second=$(start_valkey --cluster-enabled yes)
  VALKEY_PORT=$first valkey cluster addslotsrange 0 8191
  VALKEY_PORT=$second valkey cluster addslotsrange 8192 16383
  VALKEY_PORT=$first valkey cluster meet 127.0.0.1 "$second"
  wait_until is_up "$first"
  wait_until is_up "$second"
  for key in a b 'x{a}y' 'x{b}y'; do # a is on the second node, and b on the first.
    for mode in --append --replace --check; do
      TARGET=valkey://127.0.0.1:$first/$key numbers true "$mode"
    done
  done
  same_lines "$(expected_numbers true)" "$(PLACE=$second/a native rows)"
  same 3000 "$(VALKEY_PORT=$first valkey hlen 'x{b}y:values')"
}
check_each valkey -- 'it finds its node in a cluster' cluster
