// For refusals of things that release 1.0.0 allowed, and that a dump may therefore hold.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <utils/guc.h>
}

namespace schottky::guard {

// A level for ereport. A dump turns this setting off, and must restore whatever it holds.
inline int error_unless_restoring() { return check_function_bodies ? ERROR : WARNING; }

}  // namespace schottky::guard
