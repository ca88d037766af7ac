// Sorts records in memory by their keys, in time linear in the size of the keys.
#pragma once

#include "sort/record.h"

namespace schottky::sort {

struct Entry {
  uint64_t word;  // the sort's own: the next bits of the key that tell it from its neighbours
  const uint8_t* record;
};

inline constexpr size_t kMostEntries = UINT32_MAX;

// Puts the entries in ascending order of key. Scratch may have any size; ranges that fit in it are
// sorted faster. poll is called every so often, and may leave by longjmp.
void radix_sort(std::span<Entry> entries, std::span<Entry> scratch, void (*poll)());

}  // namespace schottky::sort
