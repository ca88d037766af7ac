// The objects in which keys outlive a statement, and whose premises are therefore guarded.
#pragma once

#include "premises/premise.h"

extern "C" {
#include <access/attnum.h>
}

namespace schottky::guard {

struct Store {
  enum class Kind : uint8_t { kIndex, kGeneratedColumn, kPartitionKey, kDefinition };

  Kind kind;
  Oid object;  // a relation, or a definition's key function
  AttrNumber column;
  const List* premises;  // of premises::Premise; never empty

  // Such as: index events_key
  const char* describe() const;
};

// Each is nullptr if there is no such object, or if it has no key that rests on a premise.
Store* store_of_relation(Oid relation);  // an index or a partitioned table
Store* store_of_column(Oid relation, AttrNumber column);
Store* store_of_function(Oid function);  // a definition's decode function

// A list of Store. This reads every index's definition, so it is not for ordinary DDL.
List* all_stores();

// Notes the present state of the premises that the registry does not know yet.
void record_premises(const Store& store);

}  // namespace schottky::guard
