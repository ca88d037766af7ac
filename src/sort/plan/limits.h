// Lets a LIMIT reach a Schottky Sort. The server passes a bound down only to its own Sort.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <nodes/execnodes.h>
}

namespace schottky::sort {

// Tells each Schottky Sort of a started plan which Limit, if any, takes only its first rows.
void connect_limits(PlanState* root);

}  // namespace schottky::sort
