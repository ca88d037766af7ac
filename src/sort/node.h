// The executor node.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <nodes/execnodes.h>
#include <nodes/extensible.h>
}

namespace schottky::sort {

// For a CustomScan whose outer plan is the input, whose custom_scan_tlist has the input's columns,
// and whose custom_private is Options::to_list().
extern const CustomScanMethods kScanMethods;

// How many nodes this process has started.
uint64_t nodes_started();

// If the state is that of such a node, has it sort only the rows that this Limit will take.
void bound_by(PlanState* state, const LimitState* limit);

}  // namespace schottky::sort
