#!/usr/bin/env bash
# Definitions and paging as an application uses them: plans, cursors, migrations and the example API.
source test/lib.sh

# refused PATTERN STATEMENT: the pattern can also match the SQLSTATE.
refused() { fails_with "$1" sql -v VERBOSITY=verbose -c "$2"; }

for part in plans cursors definitions migrations api; do
  # shellcheck source=/dev/null
  source "test/application/$part.sh"
done
