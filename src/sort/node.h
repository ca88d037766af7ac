// The executor node.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <nodes/extensible.h>
}

namespace schottky::sort {

// For a CustomScan whose outer plan is the input and whose custom_private is Options::to_list().
// Like a Sort, it returns the input's columns by position, and evaluates nothing but the key.
extern const CustomScanMethods kScanMethods;

}  // namespace schottky::sort
