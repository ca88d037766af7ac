// Finds the premises of the keys that an expression computes, without running any of it.
#pragma once

#include "pg/postgres.h"

namespace schottky::guard {

// A list of premises::Premise. Raises an error for a call that could never give a key.
const List* premises_of(Node* expression);

}  // namespace schottky::guard
