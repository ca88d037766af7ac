// Decides whether DDL may change an enum's ranks or a composite type's columns.
#pragma once

#include "premises/premise.h"

namespace schottky::guard {

// For a type that commands from `first_command` on may have altered. Raises an error if that has
// changed keys that may be stored. Otherwise no one stores a key of it until this transaction ends.
void check_type_change(const premises::Premise& type, CommandId first_command);

void forget_dropped_type(Oid type);

}  // namespace schottky::guard
