#!/usr/bin/env bash
# The tutorial, word for word, and the README's commands for the exporter.
source test/lib.sh

# in_shell: runs its input under `make shell`, which sets up a server of its own.
in_shell() { { echo 'set -e' && cat; } | env -u SCRATCH -u SERVER_BIN make -s shell; }

# What the reader types into psql becomes its input, up to the \q. A busy machine may need more than
# the reader's two seconds.
tutorial_works() {
  local output line count=0
  local wait_for_ada='for _ in {1..120}; do schottky-export --to lmdb:board --scan --json --limit 1 |'
  wait_for_ada+=' grep -q Ada \&\& break; sleep 1; done'
  output=$(blocks '\(sh\|sql\)' docs/tutorial.md |
    sed -e '/^make shell$/d' -e "s/^sleep 2\$/$wait_for_ada/" \
      -e "s/^psql\$/psql -v ON_ERROR_STOP=1 <<'\\\\q'/" | in_shell)
  echo "$output"
  while IFS= read -r line; do
    [[ $output == *"$line"* ]] || same "$line" 'nothing like it'
    output=${output#*"$line"}
    count=$((count + 1))
  done < <(blocks output docs/tutorial.md)
  ((count > 10))
}

readme_exports() {
  local output
  output=$(printf '%s\n' "psql -v ON_ERROR_STOP=1 <<'SQL'" "$(blocks sql README.md)" SQL \
    "$(blocks sh README.md | grep '^schottky-export')" | in_shell)
  [[ $output == *'{"fields": {"score": 999, "id": 321}, "value": "321"}'* ]]
}

if command -v micromamba >/dev/null; then
  check "the tutorial gives the output that it shows" tutorial_works
  check "the README's export can be scanned" readme_exports
else
  skip "the tutorial" "it needs micromamba"
fi
