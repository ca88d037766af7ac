#!/usr/bin/env bash
# The kernel's GoogleTest suite.
source test/lib.sh

gtest kernel_test

shortcuts_hold() {
  new_database shortcuts
  same '' "$(sql -f test/kernel/shortcuts.sql)"
}
check "the server's fast paths write the plain paths' bytes" shortcuts_hold

# Each diagram of docs/format.md is an argument of schottky_key, and then lines that start with bytes.
diagrams_hold() {
  local argument hex count=0
  new_database diagrams
  while IFS=$'\t' read -r argument hex; do
    same "\\x${hex// /}" "$(sql -c "SELECT schottky_key($argument)")"
    count=$((count + 1))
  done < <(awk '/^```diagram$/ { getline; printf "%s\t", $0; inside = 1; next }
    inside && /^```$/ { print ""; inside = 0 }
    inside { sub(/^ +/, ""); sub(/  .*/, ""); printf "%s", $0 }' docs/format.md)
  ((count > 5))
}
check "diagrams in docs/format.md" diagrams_hold
