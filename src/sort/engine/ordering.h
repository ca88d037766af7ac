// Sorts rows by words, 64 bits at a time, in an order that the caller defines.
//
// No key is stored. The ordering gives each row of a group a word, the words are sorted by radix,
// and the rows whose words tie form the next groups. So a column is looked at only as far as it
// decides anything. Words are never compared across groups, which leaves the ordering free to weigh
// each group in the way that suits it, or to have it sorted by comparison.
#pragma once

#include "sort/engine/host.h"

namespace schottky::sort {

// How far the rows of a group are known to tie: in all columns before this one, and within it as
// far as the other members say. Those are the ordering's own.
struct Place {
  uint32_t column = 0;
  uint8_t stage = 0;
  uint16_t rounds = 0;
  size_t offset = 0;

  void next_column() { *this = {column + 1}; }
};

enum class Verdict : uint8_t {
  kWords,    // the entries have words, and the place is that of the rows whose words tie
  kMovedOn,  // only the place has changed
  kCompare,  // the group must be sorted by comparison
};

class Ordering {
 public:
  virtual uint32_t columns() const = 0;
  // The entries still have the word in which they tied.
  virtual Verdict weigh(Entries group, Place& place) = 0;
  // Negative, zero or positive. The rows tie in the columns before the one given.
  virtual int compare(const uint8_t* left, const uint8_t* right, uint32_t column) = 0;
  // Under a bound: no further row is wanted unless it sorts before this one, which will not last.
  virtual void set_cutoff(const uint8_t* row) = 0;
};

inline constexpr size_t kMostEntries = UINT32_MAX;

// How many scratch entries sort_rows() should have, out of a budget in bytes.
size_t scratch_size(size_t budget);

// Scratch may have any size; groups that fit in it are sorted faster.
void sort_rows(Entries entries, Entries scratch, Ordering& ordering, Host& host);

}  // namespace schottky::sort
