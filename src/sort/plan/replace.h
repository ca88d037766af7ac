// Puts Schottky Sort in the place of the Sort nodes of a finished plan.
//
// The planner has made its choices by then, so no query gets a worse plan.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <nodes/plannodes.h>
}

namespace schottky::sort {

// Which sorts are replaced. Each includes those before it.
enum class Scope : uint8_t {
  kKeys,      // those by one key
  kFaster,    // those that the node is likely to run faster
  kVerified,  // all, and their output is checked
};

void replace_sorts(PlannedStmt* statement, Scope scope);

}  // namespace schottky::sort
