# shellcheck shell=bash
# What suites and benchmarks share. They run from the top of the tree, under scripts/with-server.
set -euo pipefail
# shellcheck source=scripts/lib/server.sh
source scripts/lib/server.sh

# check NAME COMMAND...: one test. The command runs in a subshell that stops at its first failure.
# The shell drops the status of a "$(command)" that is an argument, so a trap notes its failure.
check() {
  local name=$1 check_log status
  shift
  check_log=$(mktemp "$SCRATCH/check.XXXX")
  set +e
  (
    set -eE
    trap '[[ ! -p /dev/stdout ]] || echo "failed: $BASH_COMMAND" >"$check_log.failure"' ERR
    "$@"
  ) >"$check_log" 2>&1
  status=$?
  set -e
  if ((status == 0)) && [[ ! -f $check_log.failure ]]; then
    echo "ok  $name"
  else
    echo "FAIL  $name"
    [[ ! -f $check_log.failure ]] || cat "$check_log.failure" >>"$check_log"
    tail -n 60 "$check_log" | sed 's/^/    /'
  fi
}

# skip NAME REASON: a test that this server or system cannot run.
skip() { echo "skip  $1 ($2)"; }

# gtest PROGRAM [ARGUMENT...]: builds a GoogleTest program and reports each of its tests.
gtest() {
  program "$1"
  "$PROGRAMS/$1" "${@:2}" | sed -nE \
    -e 's/^\[       OK \] ([^ ]*) .*/ok  \1/p' \
    -e 's/^\[  FAILED  \] (.*) \([0-9]+ ms\)$/FAIL  \1/p' \
    -e 's/^\[  SKIPPED \] (.*) \([0-9]+ ms\)$/skip  \1/p' \
    -e '/^(ok|FAIL|skip)  |^\[|^$|^Running main/!s/^/    /p'
}

# sql [PSQL ARGUMENT...]: psql that stops at the first error and prints bare values.
sql() { psql -qAt -v ON_ERROR_STOP=1 "$@"; }

# new_database NAME [CREATE DATABASE OPTIONS]: makes it, with the extension, the current database.
new_database() {
  sql -d postgres -c "SET client_min_messages = warning" -c "DROP DATABASE IF EXISTS $1" \
    -c "CREATE DATABASE $1 TEMPLATE template0 ${2:-}"
  export PGDATABASE=$1
  sql -c 'CREATE EXTENSION schottky'
}

# blocks LANGUAGE PAGE: the contents of a Markdown page's fenced blocks of one language.
blocks() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$2"; }

server_major() { sql -c "SELECT current_setting('server_version_num')::int / 10000"; }
server_has_icu() { [[ $("$PG_CONFIG" --configure) == *with-icu* ]]; }

# same EXPECTED ACTUAL
same() {
  [[ $1 == "$2" ]] && return
  printf 'expected: %s\n  actual: %s\n' "$1" "$2"
  return 1
}

# fails_with PATTERN COMMAND...: the command must fail, with output that matches the pattern.
fails_with() {
  local pattern=$1 output
  shift
  if output=$(trap - ERR && "$@" 2>&1); then
    echo "succeeded, but should have failed with: $pattern"
    return 1
  fi
  [[ $output =~ $pattern ]] || same "$pattern" "$output"
}

# figure NAME VALUE [at-least|at-most TARGET] [DETAIL]: one line of a benchmark's report.
figure() {
  local verdict='' goal='' detail=${3:-}
  if [[ $detail == at-* ]]; then
    goal="${3/-/ } $4" detail=${5:-}
    verdict=$(awk -v value="$2" -v target="$4" -v bound="$3" \
      'BEGIN { print (bound == "at-least" ? value >= target : value <= target) ? "met" : "MISSED" }')
  fi
  printf '%-6s %-62s %7.2f  %-14s %s\n' "$verdict" "$1" "$2" "$goal" "$detail"
}

# ratio A B: prints A / B.
ratio() { awk -v a="$1" -v b="$2" 'BEGIN { print a / b }'; }
