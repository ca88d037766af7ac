#!/usr/bin/env bash
# Runs the examples in the README and in docs/, and checks their links and messages.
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

# The plan that docs/sorting.md shows is the real one, and the settings that it gives take effect.
sorts_as_shown() {
  local pattern
  pattern=$(blocks output docs/sorting.md | sed -e 's/[().]/[&]/g' -e 's/\[.\]\[.\]\[.\]/[0-9]+/' \
    -e 's/\[.\]00 /(.00)? /') # Row counts have decimals since PostgreSQL 18.
  [[ -n $pattern && $(runs_sql docs/sorting.md) =~ $pattern ]]
  [[ $(sql -d app -c 'EXPLAIN SELECT relname FROM pg_class ORDER BY relpages') == *'Schottky Sort'* ]]
}

# Each signature in a text block has the parameters of the function's longest form, in order.
signatures_hold() {
  local name parameters count=0
  new_database manual
  while IFS='(' read -r name parameters; do
    same t "$(sql -v name="$name" -v shown="$parameters" <<'SQL'
SELECT :'shown' ~ coalesce(array_to_string(proargnames[:pronargs], '\M.*\m'), '')
FROM pg_proc WHERE proname = :'name' ORDER BY pronargs DESC LIMIT 1
SQL
    )"
    count=$((count + 1))
  done < <(for page in docs/*.md; do blocks text "$page"; done | sed -z 's/,\n */, /g' | grep '^schottky_')
  ((count > 10))
}

# shellcheck disable=SC2016  # the backquotes are Markdown's
anchors_of() {
  sed -nE -e '/^```/,/^```/d' -e 's/^#+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

dead_links() {
  local page link file
  for page in ./*.md docs/*.md; do
    while read -r link; do
      file=${page%/*}/${link%#*}
      [[ $link != '#'* ]] || file=$page
      if [[ ! -e $file ]] || { [[ $link == *'#'* ]] && ! grep -qxF "${link#*#}" <(anchors_of "$file"); }; then
        echo "$page: $link"
      fi
    done < <(grep -oP '\]\(\K(?!https?:)[^) ]+(?=\))' "$page")
  done
}
links_hold() { same '' "$(dead_links)"; }

# Each fixed part of a message in docs/troubleshooting.md is in the source, unless it is PostgreSQL's.
messages_exist() {
  local part count=0
  # shellcheck disable=SC2016  # the backquotes are Markdown's
  while read -r part; do
    grep -rqIF -e "$part" src || same "$part" 'no such message'
    count=$((count + 1))
  done < <(sed '/^## Slow/,/^## The exporter/d' docs/troubleshooting.md | grep -oP '^\| \K`.*?`(?= \|)' |
    grep -vE 'could not access|does not exist|index row size' | sed -E 's/`, `|\.\.\./\n/g; s/`//g' | grep '[a-z]')
  ((count > 30))
}

demo_runs() {
  new_database manual
  [[ $(psql -f scripts/demo.sql) == *'Same order as ORDER BY | t'* ]]
}

for page in README.md docs/*.md; do
  [[ $page != docs/tutorial.md ]] || continue # It has a suite of its own.
  [[ $page != docs/sorting.md ]] || continue  # See sorts_as_shown.
  if [[ $(blocks sql "$page") == *icu* ]] && ! server_has_icu; then
    skip "SQL in $page" "no ICU"
  elif [[ -n $(blocks sql "$page") ]]; then
    check "SQL in $page" runs_sql "$page"
  fi
done
check "C++ in docs/cpp.md" runs_cpp docs/cpp.md
check "keys in docs/format.md" format_examples_hold
check "the plan and the settings in docs/sorting.md" sorts_as_shown
check "the functions' signatures" signatures_hold
check "messages in docs/troubleshooting.md" messages_exist
check "links and anchors" links_hold
check "the demo" demo_runs
