# shellcheck shell=bash
# All or nothing, whatever stops an export.

interruptions() {
  local before
  numbers 'id < 9'
  before=$(contents)

  start_gated --replace
  same "$before" "$(contents)"
  kill -INT "$EXPORTER"
  gated_fails_with 130 interrupted
  wait_until gate_is_gone 'NOT granted'
  no_leftovers
  open_gate

  start_gated --replace
  end_gate_sessions 'NOT granted'
  gated_fails_with 2 'terminating connection|lost the connection'
  no_leftovers
  open_gate

  start_gated --replace
  kill -KILL "$EXPORTER"
  gated_fails_with 137 ''
  open_gate
  same "$before" "$(contents)"
  if [[ $STORE == valkey ]]; then
    valkey keys "{${PLACE#*/}}:staging*" | sed 's/^/TTL /' | valkey >"$WORK/ttls"
    same 2 "$(grep -cE '^[0-9]{1,2}$' "$WORK/ttls")"
  fi

  numbers true --replace
  same_lines "$(expected_numbers true)" "$(native rows)"
  [[ $STORE == valkey ]] || no_leftovers
}
check_all 'SIGINT, a lost server and SIGKILL lose nothing' interruptions

# sweep FAULT [OPTION...]: has the fault strike at the first call, the second and so on, each time
# on what the last run left, until the export is in.
sweep() {
  local fault=$1 before after call=0 now
  before=$(contents)
  after=$(new_target && numbers 'id < 99' && contents)
  while now=$(contents) && [[ $now != "$after" ]]; do
    same "$before" "$now"
    ((++call < 200))
    env "$fault=$call" LD_PRELOAD="$PROGRAMS/faults.so" schottky-export --to "$TARGET" \
      --source 'SELECT * FROM numbers WHERE id < 99' --order-by id --value id "${@:2}" || continue
    same "$after" "$(contents)"
  done
  ((call > 2))
  numbers 'id BETWEEN 50 AND 150' --replace
}

sweep_new_and_replace() {
  sweep "$1"
  sweep "$1" --replace
}
check_all 'SIGKILL before any write leaves the old or the new' sweep_new_and_replace KILL_AT
check_each rocksdb lmdb file -- 'so does a disk that fills up' sweep_new_and_replace FULL_AT
check_each valkey -- 'so does a connection that is cut' sweep_new_and_replace CUT_AT

limited() { (ulimit -f 128 && "$@"); }

file_size_limit() {
  local big=(run --source numbers --order-by id --value 'sha512(int4send(id))' --replace)
  refused 'too large|may be full' limited "${big[@]}"
  numbers 'id < 9'
  refused 'too large|may be full' limited "${big[@]}"
  "${big[@]}"
}
check_each rocksdb lmdb file -- 'a limit on file size loses nothing' file_size_limit

out_of_memory() {
  local big=(run --source numbers --order-by id --value 'repeat(gated(id), 8)' --replace)
  numbers 'id < 9'
  trap 'valkey config set maxmemory 0 maxmemory-policy noeviction' EXIT
  valkey config set maxmemory $(($(valkey info memory | sed -n 's/^used_memory:\([0-9]*\).*/\1/p') + 4000000))
  refused 'OOM.*room for the old and the new' "${big[@]}"
  valkey config set maxmemory-policy volatile-lru
  refused 'would have to evict' "${big[@]}"
  valkey config set maxmemory-policy allkeys-lru
  refused 'may evict any key' "${big[@]}"
  valkey config set maxmemory 0
  "${big[@]}"
}
check_each valkey -- 'a full server loses nothing' out_of_memory

two_at_once() {
  start_gated --prefix a/
  if [[ $STORE == valkey ]]; then
    numbers true --prefix b/
    open_gate
    gated_fails_with 2 'changed by another program'
  else
    fails_with 'another export is writing' numbers true --prefix b/
    open_gate
    wait "$EXPORTER"
  fi
  same '3000 1' "$(native rows | wc -l) $(native manifests | wc -l)"
  no_leftovers
}
check_all 'of two exports at once, one wins' two_at_once

written_meanwhile() {
  numbers 'id < 9'
  start_gated --replace
  if [[ $STORE == rocksdb ]]; then
    fails_with lock native put 0099 aa
    return
  fi
  native put 0099 aa
  open_gate
  gated_fails_with 2 'changed by another program'
  same $'0099\taa' "$(native rows 0099)"
}
check_all 'a key that is written during the export is not lost' written_meanwhile
