# shellcheck shell=bash
# What the exporter's tests and benchmark share: the installed program, and private Valkey servers.
# shellcheck source=test/lib.sh
source test/lib.sh
need_tools

# Installs schottky-export beside the staged server, which is on PATH.
install_exporter() {
  local bindir
  bindir=$("$PG_CONFIG" --bindir)
  quietly make -j "$JOBS" install-export DESTDIR="${SERVER_BIN%"$bindir"}" WERROR=-Werror \
    PG_CONFIG="$PG_CONFIG" EXPORT_PREFIX="$TOOLS" EXPORT_CXX="$TOOLS_CXX" \
    EXPORT_BUILD="build/export/for-$(cksum <<<"$PG_CONFIG" | cut -d ' ' -f 1)"
}

# wait_until COMMAND...: the limit only ends a hang, and is far above what a busy machine needs.
wait_until() {
  local deadline=$((SECONDS + 120))
  until "$@"; do
    ((SECONDS < deadline)) || die "timed out: $*"
    sleep 0.02
  done
}

WORK=$(mktemp -d "$SCRATCH/export.XXXX")
unset VALKEYCLI_AUTH REDISCLI_AUTH

stop_valkeys() {
  local pid_file
  for pid_file in "$WORK"/valkey.*/pid; do
    [[ ! -f $pid_file ]] || kill -KILL "$(<"$pid_file")"
  done
}
trap stop_valkeys EXIT

# start_valkey [OPTION...]: starts a server on a free loopback port, and prints the port.
start_valkey() {
  local dir port
  for _ in {1..20}; do
    dir=$(mktemp -d "$WORK/valkey.XXXX")
    port=$((12000 + RANDOM % 8000)) # A cluster also takes the port 10000 above.
    touch "$dir/log"
    valkey-server --bind 127.0.0.1 --port "$port" --dir "$dir" --save '' --daemonize yes \
      --pidfile "$dir/pid" --logfile "$dir/log" "$@"
    wait_until grep -qE 'Ready to accept|Failed listening' "$dir/log"
    if grep -q 'Ready to accept' "$dir/log"; then
      echo "$port"
      return
    fi
    rm -rf "$dir"
  done
  die "Valkey did not start."
}
