// The comparison sort, for rows that have no words.
#pragma once

#include "sort/engine/row.h"

namespace schottky::sort {

// Uses the entries' words as its scratch space. Unlike std::sort it is stable, takes one comparison
// for each row of sorted input, and stays in bounds even if `less` contradicts itself.
template <class Less>
void merge_sort(Entries entries, const Less& less) {
  if (entries.size() < 2) return;
  const size_t middle = entries.size() / 2;
  merge_sort(entries.first(middle), less);
  merge_sort(entries.subspan(middle), less);
  if (entries.size() > 2 && !less(entries[middle].row, entries[middle - 1].row)) return;

  for (Entry& entry : entries.first(middle)) entry.word = reinterpret_cast<uintptr_t>(entry.row);
  for (size_t left = 0, right = middle, to = 0; left < middle; ++to) {
    const auto* waiting = reinterpret_cast<const uint8_t*>(entries[left].word);
    if (right < entries.size() && less(entries[right].row, waiting)) {
      entries[to].row = entries[right++].row;
    } else {
      entries[to].row = waiting;
      ++left;
    }
  }
}

}  // namespace schottky::sort
