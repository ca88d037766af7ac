# shellcheck shell=bash
# The verbs of the exporter's tests. They act on the store $STORE at $PLACE, which is $TARGET.

ORDER='account, at DESC NULLS LAST, name NULLS FIRST, id'
KEY="schottky_key(account, schottky_desc(at, 'nulls last'), schottky_asc(name, 'nulls first'), id)"
# Tables this small are cheaper to sort.
PREFER_INDEXES='-c schottky.enable_sort=off'

new_target() {
  PLACE=$(mktemp -d "$WORK/store.XXXXXX")/events
  TARGET=$STORE:$PLACE
  if [[ $STORE == valkey ]]; then
    PLACE=$VALKEY_PORT/${PLACE#"$WORK"/}
    TARGET=valkey://127.0.0.1:$PLACE
  fi
}

run() { schottky-export --to "$TARGET" "$@"; }
events() { run --source events --order-by "$ORDER" --value payload "$@"; }

# numbers CONDITION [OPTION...]
numbers() {
  run --source "SELECT * FROM numbers WHERE $1" --order-by id --value id "${@:2}"
}

# native VERB [ARGUMENT...]: see native_store.cpp. For a file, text tools are its own interface.
native() {
  if [[ $STORE != file ]]; then
    "$PROGRAMS/native_store" "$STORE" "$PLACE" "$@"
    return
  fi
  case $1 in
    rows)
      awk -F '\t' -v start="${2:-}" -v stop="${3:-g}" \
        '!/^#/ && $1 "" >= start "" && $1 "" < stop "" { print $1 "\t" $2 }' "$PLACE"
      ;;
    manifests) sed -n 's/^#manifest:[0-9a-f]*\t//p' "$PLACE" ;;
    delete) sed -i "/^$2\t/d" "$PLACE" ;;
    put | create)
      [[ ! -f $PLACE ]] || native delete "$2"
      printf '%s\t%s\n' "$2" "$3" >>"$PLACE"
      sort -o "$PLACE" "$PLACE"
      ;;
  esac
}

# Prints the rows and the manifests' checksums, or nothing if there is no store yet.
contents() {
  case $STORE in
    rocksdb) [[ -f $PLACE/CURRENT ]] || return 0 ;;
    lmdb) [[ -f $PLACE/data.mdb ]] || return 0 ;;
    file) [[ -f $PLACE ]] || return 0 ;;
  esac
  native rows || echo unreadable
  native manifests | grep -o '"sha256":"[0-9a-f]*"' | sort || true
}

# expected_events [CONDITION], in the order of the native ORDER BY.
expected_events() {
  sql -F $'\t' -c "SELECT encode($KEY, 'hex'), encode(payload, 'hex') FROM events
    WHERE ${1:-true} ORDER BY $ORDER"
}

# expected_numbers CONDITION [PREFIX]
expected_numbers() {
  sql -F $'\t' -c "SELECT encode('${2:-}'::bytea || schottky_key(id), 'hex'),
    encode(id::text::bytea, 'hex') FROM numbers WHERE $1 ORDER BY id"
}

hex() { sql -c "SELECT encode($1, 'hex')"; }

# same_lines EXPECTED ACTUAL: like same, for long texts, which must not be empty.
same_lines() {
  [[ -n $1 ]] || die "nothing was expected"
  diff <(echo "$1") <(echo "$2")
}

no_leftovers() {
  same '' "$(find "$WORK" -path "${PLACE%/*}/*schottky-staging")"
  [[ $STORE != valkey ]] || same '' "$(valkey keys "{${PLACE#*/}}:staging*")"
}

valkey() { valkey-cli -h 127.0.0.1 -p "$VALKEY_PORT" "$@"; }

# refused PATTERN COMMAND...: it must fail so, and leave the target as it was.
refused() {
  local before
  before=$(contents)
  fails_with "$@"
  same "$before" "$(contents)"
  no_leftovers
}

# exits_with STATUS COMMAND...
exits_with() {
  local status=0
  "${@:2}" || status=$?
  same "$1" "$status" >&2
}

is_true() { [[ $(sql -c "SELECT $1") == t ]]; }
gate_has() { is_true "EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND $1)"; }
gate_is_gone() { ! gate_has "$1"; }

# start_gated [OPTION...]: starts an export, as $EXPORTER, and returns once it is stuck mid-stream.
start_gated() {
  sql -c 'SELECT pg_advisory_lock(1), pg_sleep(60)' &>/dev/null &
  trap open_gate EXIT
  wait_until gate_has granted
  # A background command is born ignoring SIGINT.
  env --default-signal=INT PGOPTIONS="$PREFER_INDEXES" schottky-export --to "$TARGET" \
    --source numbers --order-by id --value 'gated(id)' "$@" 2>"$WORK/errors" &
  EXPORTER=$!
  wait_until gate_has 'NOT granted'
}

# end_gate_sessions CONDITION
end_gate_sessions() {
  sql -c "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND $1"
}

open_gate() {
  end_gate_sessions granted
  wait_until gate_is_gone true
}

# gated_fails_with STATUS PATTERN
gated_fails_with() {
  exits_with "$1" wait "$EXPORTER"
  [[ $(<"$WORK/errors") =~ $2 ]] || same "$2" "$(<"$WORK/errors")"
}

# check_each STORE... -- NAME FUNCTION: one test per store, each with a new target.
check_each() {
  local stores=()
  while [[ $1 != -- ]]; do
    stores+=("$1")
    shift
  done
  for STORE in "${stores[@]}"; do
    new_target
    check "export, $STORE: $2" "${@:3}"
  done
}
check_all() { check_each rocksdb lmdb valkey file -- "$@"; }

# A page's console blocks hold commands, which start with $ and may go on over indented lines.
commands_in() { blocks console "$1" | sed -nE 's/^(\$ | )//p'; }

without_figures() { sed -E 's/[0-9.]+ m?s\b|[0-9A-F]+\/[0-9A-F]+/N/g'; }

# is_shown_in PAGE FILE: but for times and WAL positions, the file has the page's output.
is_shown_in() {
  diff <(blocks console "$1" | grep -vE '^(\$ | |$)' | without_figures) <(without_figures <"$2")
}
