#!/usr/bin/env bash
# libschottky: its interface, its agreement with the server, its installation and its examples.
# LIBRARY_ONLY is a pattern that picks among interface and the parts below.
source test/library/lib.sh

make_library install-lib PREFIX="$SCRATCH/library"
program library_calls
new_database library
wanted() { [[ $1 =~ ${LIBRARY_ONLY:-.} ]]; }

if wanted interface; then
  need_locales ps_AF.UTF-8 || true # Without it, one test is skipped.
  gtest library_test
fi
for part in descriptors install examples differential; do
  # shellcheck source=/dev/null
  if wanted "$part"; then (source "test/library/$part.sh"); fi
done
