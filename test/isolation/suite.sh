#!/usr/bin/env bash
# Concurrent cases: each of specs/, or those named in SPECS, against its file in expected/.
# What they printed stays in build/isolation/results.
source test/lib.sh

driver=$(dirname "$("$PG_CONFIG" --pgxs)")/../test/isolation/pg_isolation_regress
output=$BUILD/isolation

run_spec() {
  new_database isolation
  rm -f "$output/regression.diffs"
  "$driver" --use-existing --dbname isolation --bindir "$SERVER_BIN" \
    --inputdir test/isolation --outputdir "$output" "$1" >/dev/null && return
  head -n 55 "$output/regression.diffs"
  return 1
}

mkdir -p "$output"
for spec in ${SPECS:-$(basename -s .spec test/isolation/specs/*.spec)}; do
  check "isolation: $spec" run_spec "$spec"
done
