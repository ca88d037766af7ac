#!/usr/bin/env bash
# The pg_regress tests of sql/ and expected/, through `make installcheck`.
source test/lib.sh

dir=$(extension_dir)
make -s -C "$dir" installcheck 2>&1 | sed -nE \
  -e 's/^ok [0-9]+ +- ([a-z_]+) .*|^test ([a-z_]+) +\.\.\. ok .*/ok  regress: \1\2/p' \
  -e 's/^not ok [0-9]+ +- ([a-z_]+) .*|^test ([a-z_]+) +\.\.\. FAILED .*/FAIL  regress: \1\2/p' ||
  { head -n 200 "$dir/regression.diffs" && false; }
