// Allocation for the sort, whose arrays may be larger than palloc allows.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <utils/memutils.h>
}

#include "sort/record.h"

namespace schottky::sort {

// The array is not initialised, and is followed by the slack that reading a key needs.
template <class T>
std::span<T> allocate(MemoryContext context, size_t count) {
  static_assert(std::is_trivially_destructible_v<T>);
  const size_t size = add_size(mul_size(count, sizeof(T)), kSlack);
  return {static_cast<T*>(MemoryContextAllocHuge(context, size)), count};
}

template <class T, class... Arguments>
T* create(MemoryContext context, Arguments... arguments) {
  return new (allocate<T>(context, 1).data()) T(arguments...);
}

// With small blocks, the context gives each array a block of its own and does not round it up.
inline MemoryContext make_context(MemoryContext parent) {
  return AllocSetContextCreate(parent, "Schottky Sort", ALLOCSET_SMALL_SIZES);
}

}  // namespace schottky::sort
