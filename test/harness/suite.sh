#!/usr/bin/env bash
# The helpers of test/lib.sh must be able to fail.
source test/lib.sh

verdict() { check inner "$@" | awk 'NR == 1 { print $1 }'; }

empty_by_error() { same "" "$(sql -c 'SELECT 1 / 0')"; }
equal_by_error() { same "$(sql -c 'SELECT 1 / 0')" "$(sql -c 'SELECT 2 / 0')"; }
empty_by_result() { same "" "$(sql -c 'SELECT 1 WHERE false')"; }
expected_error() { fails_with 'division by zero' sql -c 'SELECT 1 / 0'; }

check "a command that fails is not an empty result" same FAIL "$(verdict empty_by_error)"
check "two commands that fail are not equal" same FAIL "$(verdict equal_by_error)"
check "an empty result is one" same ok "$(verdict empty_by_result)"
check "an expected error passes" same ok "$(verdict expected_error)"
check "a missing error fails" same FAIL "$(verdict fails_with . true)"
