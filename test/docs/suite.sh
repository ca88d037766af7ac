#!/usr/bin/env bash
# Runs the examples in the README and in docs/.
source test/lib.sh

runs_sql() {
  new_database manual
  [[ $1 != README.md ]] || sql -c 'DROP EXTENSION schottky'
  blocks sql "$1" | sql -f -
}

runs_cpp() {
  blocks cpp "$1" >"$SCRATCH/example.cpp"
  "$TOOLS_CXX" -std=c++20 -Wall -Wextra -Werror -Isrc -o "$SCRATCH/example" "$SCRATCH/example.cpp"
  "$SCRATCH/example"
}

# Each table row of the form | `arguments` | `hex` | on the format page.
format_examples_hold() {
  local arguments hex count=0
  new_database manual
  blocks sql docs/format.md | sql -f -
  # shellcheck disable=SC2016  # the backquotes are Markdown's
  while IFS=$'\t' read -r arguments hex; do
    same "\\x${hex// /}" "$(sql -c "SELECT schottky_key($arguments)")"
    count=$((count + 1))
  done < <(sed -nE 's/^\| `([^`]+)` \| `([0-9a-f ]+)` \|$/\1\t\2/p' docs/format.md)
  ((count > 20))
}

demo_runs() {
  new_database manual
  [[ $(psql -f scripts/demo.sql) == *'Same order as ORDER BY | t'* ]]
}

for page in README.md docs/*.md; do
  [[ $page != docs/tutorial.md ]] || continue # It has a suite of its own.
  if [[ $(blocks sql "$page") == *icu* ]] && ! server_has_icu; then
    skip "SQL in $page" "no ICU"
  elif [[ -n $(blocks sql "$page") ]]; then
    check "SQL in $page" runs_sql "$page"
  fi
done
check "C++ in docs/cpp.md" runs_cpp docs/cpp.md
check "keys in docs/format.md" format_examples_hold
check "the demo" demo_runs
