// Checks the keys of an object that DDL has made, and records what they rest on.
#pragma once

#include "guard/dependent.h"

namespace schottky::guard {

void check_new_object(const ObjectAddress& address);

// For objects that were made unseen. `dependents` is a list of Dependent.
void record_dependents(const List* dependents);

}  // namespace schottky::guard
