#!/usr/bin/env bash
# The guard against stale keys, as one connection after another meets it. sql/guard.sql has the
# kinds of dependent, and test/isolation the cases that need two connections at once.
source test/lib.sh

sql -c 'CREATE ROLE app' -c 'CREATE ROLE stranger'

# guard_check NAME COMMAND...: a test in a new database, which has the enum mood and the schema app.
guard_check() {
  new_database guard
  sql -c 'CREATE SCHEMA app AUTHORIZATION app' -c "CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy')" \
    -c 'CREATE TABLE days AS SELECT unnest(enum_range(NULL::mood)) AS mood'
  check "$@"
}

move_ranks="ALTER TYPE mood ADD VALUE 'awful' BEFORE 'sad'"
# refused_with PATTERN STATEMENT...: the pattern can also match the SQLSTATE.
refused_with() {
  local pattern=$1 statement options=()
  for statement in "${@:2}"; do options+=(-c "$statement"); done
  fails_with "$pattern" sql -v VERBOSITY=verbose "${options[@]}"
}
ranks_are_held() { refused_with "2BP01.*${1:-may be stored}" "$move_ranks"; }

restores() {
  sql -d postgres -c 'SET client_min_messages = warning' -c 'DROP DATABASE IF EXISTS restored' \
    -c 'CREATE DATABASE restored'
  pg_dump | sql -d restored >/dev/null
}

for part in recording comparing repair neighbours layouts; do
  # shellcheck source=/dev/null
  source "test/guard/$part.sh"
done
