# shellcheck shell=bash
# Valkey beside other clients, and as hosted servers are reached.

# own_valkey [OPTION...]: aims the verbs at key a on a new server.
own_valkey() {
  VALKEY_PORT=$(start_valkey "$@")
  PLACE=$VALKEY_PORT/a
  TARGET=valkey://127.0.0.1:$PLACE
}

info() { valkey info everything | sed -n "s/^$1:\([0-9]*\).*/\1/p"; }
add_sessions() { printf 'SET session:%s x EX 3600\n' {1..500} | valkey >/dev/null; }

least_rights() {
  local rule right
  own_valkey
  read -ra rule < <(sed -n '/^ACL SETUSER/,/+unlink/p' docs/export.md | tr '\n' ' ' && echo)
  valkey "${rule[@]}"
  all_jobs() {
    local TARGET="valkey://exporter:PASSWORD@127.0.0.1:$VALKEY_PORT/events?db=1"
    valkey flushall && numbers 'id < 5' --prefix a && numbers 'id < 5' --prefix b &&
      numbers 'id = 5' --prefix a --append && numbers 'id < 6' --prefix a --check &&
      run --prefix a --scan 1 && valkey -n 1 hset '{events}:values' a 1 &&
      numbers 'id < 5' --prefix a --replace --force
  }
  all_jobs
  for right in "${rule[@]}"; do
    [[ $right == +* ]] || continue
    valkey acl setuser exporter "-${right#+}"
    fails_with "NOPERM|EXECABORT" all_jobs
    valkey acl setuser exporter "$right"
  done
}
check_each valkey -- "the manual's ACL is enough, and all of it is needed" least_rights

hidden_policy() {
  own_valkey --user app on '>pw' '~*' +@all -@dangerous
  numbers 'id < 9'
  TARGET=valkey://app:pw@127.0.0.1:$PLACE refused 'cannot tell.*evict.*\+info' numbers true --replace
  TARGET=valkey://app:pw@127.0.0.1:$PLACE numbers 'id < 9' --check
}
check_each valkey -- 'a server that hides its eviction policy is refused' hidden_policy

evicts_nothing() {
  local large=(run --source 'SELECT * FROM numbers WHERE id <= 300' --order-by id
    --value "repeat('x', CASE WHEN id < 130 THEN 1 ELSE 200000 END)")
  own_valkey --maxmemory-policy volatile-lru
  "${large[@]}"
  add_sessions
  valkey config set maxmemory $(($(info used_memory) + 4000000))
  "${large[@]}" --check
  same 300 "$(run --scan | { sleep 0.3 && wc -l; })"
  fails_with 'would have to evict.*room for the old and the new' "${large[@]}" --replace
  same '0 503' "$(info evicted_keys) $(valkey dbsize)"
}
check_each valkey -- "neither reading nor loading evicts other clients' keys" evicts_nothing

slow_sort() {
  local slow=(--source 'SELECT * FROM numbers WHERE id < 4 AND pg_sleep(0.8 + id * 0) IS NOT NULL')
  own_valkey --timeout 1
  script -qec "$(printf '%q ' schottky-export --to "$TARGET" "${slow[@]}" --order-by 'id + 0')" \
    "$WORK/terminal"
  (($(grep -o 'waiting for the server' "$WORK/terminal" | wc -l) > 5))
  same 3 "$(valkey zcard a)"
}
check_each valkey -- 'a long sort shows progress and keeps the connections alive' slow_sort

is_blocked() { (($(info blocked_clients) > 0)); }

paused_server() {
  local started
  own_valkey
  valkey client pause 30000 write
  schottky-export --to "$TARGET" --source numbers --order-by id 2>"$WORK/errors" &
  EXPORTER=$!
  wait_until is_blocked
  started=$SECONDS
  kill -TERM "$EXPORTER"
  gated_fails_with 143 interrupted
  ((SECONDS - started < 10))
}
check_each valkey -- 'SIGTERM ends a wait on a paused server' paused_server

full_server() {
  own_valkey --maxclients 1 --requirepass pw
  exec 3<>"/dev/tcp/127.0.0.1/$VALKEY_PORT"
  fails_with 'max number of clients.*maxclients' numbers true
  VALKEYCLI_AUTH=pw fails_with 'max number of clients.*maxclients' numbers true
}
check_each valkey -- 'a server with too many clients says so' full_server

urls() {
  local server
  own_valkey --unixsocket "$WORK/valkey.sock"
  server=127.0.0.1:$VALKEY_PORT
  TARGET=valkey://127.0.0.1:$((VALKEY_PORT + 65536))/a fails_with 'from 1 to 65535' numbers true
  TARGET=redis://$server/3 fails_with 'ambiguous.*/NAME\?db=3.*/\?key=3' numbers true
  TARGET=redis://$server fails_with 'no NAME' numbers true
  TARGET="redis://$server/a?bd=1" fails_with 'Only db=N and key=NAME' numbers true
  TARGET="redis://$server/3?key=a&db=1" fails_with twice numbers true
  TARGET="unix://$WORK/none?key=a" fails_with 'connect to Valkey at /.*No such file' numbers true
  same 0 "$(valkey dbsize)"

  TARGET="redis://$server/?key=3" numbers 'id <= 1'
  TARGET="redis://$server/3?key=a" numbers 'id <= 2'
  TARGET="redis://localhost:$VALKEY_PORT/é [1]/#%3F+" numbers 'id <= 3'
  TARGET="unix://$WORK/valkey.sock?key=b&db=2" numbers 'id <= 4'
  TARGET="redis+unix://$WORK/valkey.sock?db=2&key=b" numbers 'id <= 4' --check
  same '1 2 3 4' "$(valkey zcard 3) $(valkey -n 3 zcard a) $(valkey zcard 'é [1]/#?+') $(
    valkey -n 2 zcard b
  )"
}
check_each valkey -- 'URLs mean what they do elsewhere, or are refused' urls

tls() {
  local name secure certificate=$WORK/localhost.pem
  for name in localhost stranger; do
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj "/CN=$name" \
      -addext "subjectAltName=DNS:$name" -keyout "$WORK/$name.key" -out "$WORK/$name.pem"
  done
  own_valkey --tls-cert-file "$certificate" --tls-key-file "$WORK/localhost.key" --tls-auth-clients no
  for secure in {2100..2199}0; do
    [[ $(valkey config set tls-port "$secure") != OK ]] || break
  done
  TARGET=valkeys://localhost:$secure/a
  fails_with 'not trusted: self.signed.*--cacert' numbers true
  fails_with 'not trusted' numbers true --cacert "$WORK/stranger.pem"
  fails_with 'could not read certificates.*No such file' numbers true --cacert "$WORK/none.pem"
  TARGET=valkeys://127.0.0.1:$secure/a fails_with 'not trusted: IP address mismatch' \
    numbers true --cacert "$certificate"
  TARGET=valkey://localhost:$secure/a fails_with 'valkeys://' numbers true
  TARGET=valkey://127.0.0.1:$PLACE fails_with '--cacert is for' numbers true --cacert "$certificate"
  same 0 "$(valkey dbsize)"

  run --source numbers --order-by id --value "repeat('x', 5000)" --cacert "$certificate"
  TARGET=rediss://localhost:$secure/a numbers true --cacert "$certificate" --replace
  same_lines "$(expected_numbers true)" "$(native rows)"
  SSL_CERT_FILE=$certificate numbers true --check

  valkey config set tls-cert-file "$WORK/stranger.pem" tls-key-file "$WORK/stranger.key"
  fails_with 'not trusted: hostname mismatch' numbers true --check --cacert "$WORK/stranger.pem"
}
check_each valkey -- 'TLS verifies the certificate and the name in it' tls

deleted_keys() {
  local key=${PLACE#*/}
  numbers 'id < 9'
  valkey del "{$key}:values"
  fails_with 'edited.*another checksum' run --scan
  fails_with 'edited.*8 rows and has 0' run --scan 3
  numbers 'id < 9' --replace --force
  valkey del "$key"
  fails_with 'edited.*8 rows and has 0' numbers 'id = 9' --append
  numbers 'id = 9' --replace --force
  same 1 "$(valkey hlen "{$key}:values")"
}
check_each valkey -- 'a deleted set or hash is noticed' deleted_keys
