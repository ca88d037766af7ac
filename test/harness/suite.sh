#!/usr/bin/env bash
# The helpers of test/lib.sh, and the lint rule for frames, must be able to fail.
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

cat >"$SCRATCH/frames.cpp" <<'CPP'
#include <memory>
#include <string>

#include "pg/postgres.h"

struct Owner { std::unique_ptr<int> member; };
[[noreturn]] void in_another_file();
static void helper() { palloc(1); }

void bad_local() { Owner owner; palloc(1); }
void bad_temporary() { pstrdup(std::string("text").c_str()); }
static void takes(Owner) { palloc(1); }
void bad_parameter() { takes({}); }
void bad_through_helper() { Owner owner; helper(); }
void bad_through_pointer(void (*callback)()) { Owner owner; callback(); }
void bad_before_error() { Owner owner; elog(ERROR, "no return"); }
void bad_before_noreturn() { Owner owner; in_another_file(); }
void bad_in_noexcept() noexcept { Owner owner; palloc(1); }
void sorts(std::span<int> all) {
  std::stable_sort(all.begin(), all.end(), [](int a, int b) { helper(); return a < b; });
}

static size_t good_without_server() { return std::string("text").size(); }
void good_caller() { std::optional<size_t> size = good_without_server(); palloc(*size); }
CPP

finds_frames() {
  local report=$SCRATCH/frames.report
  if scripts/lint-frames "$SCRATCH/frames.cpp" >"$report"; then die "the rule did not fire"; fi
  same "$(grep -o 'bad_[a-z_]*' "$SCRATCH/frames.cpp" | sort)" \
    "$(grep -oE '(bad|good)_[a-z_]*' "$report" | sort)"
  grep -q 'in: .*stable_sort' "$report"
}

check "lint finds each frame whose destructor an error would skip, and no other" finds_frames
