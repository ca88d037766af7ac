#!/usr/bin/env bash
# Concurrent cases: each of specs/, or those named in SPECS, against its file in expected/.
# What a failed one printed stays in build/isolation/results.
source test/lib.sh

driver=$(dirname "$("$PG_CONFIG" --pgxs)")/../test/isolation/pg_isolation_regress

run_spec() {
  local output
  output=$(mktemp -d "$SCRATCH/isolation.XXXX")
  new_database isolation
  "$driver" --use-existing --dbname isolation --bindir "$SERVER_BIN" \
    --inputdir test/isolation --outputdir "$output" "$1" >/dev/null && return
  install -D -m 644 -t "$BUILD/isolation/results" "$output/results/$1.out"
  head -n 55 "$output/regression.diffs"
  return 1
}

for spec in ${SPECS:-$(basename -s .spec test/isolation/specs/*.spec)}; do
  check "isolation: $spec" run_spec "$spec"
done
