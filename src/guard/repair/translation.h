// What the old keys of a family of columns have become. Foreign keys tie the columns together.
#pragma once

#include "pg/postgres.h"

#include "kernel/bytes.h"

namespace schottky::guard {

// It keeps every key in memory, in the context that it was made in.
class Translation {
 public:
  // For a column of the family that cannot follow a change. `column` is its description.
  void pin(const char* column) { pinned_by_ = column; }
  // Raises an error if the family is pinned, or if learning is over.
  void require_changeable() const;

  void learn(Datum old_key, Datum new_key);
  // Raises an error if rows that had one key now have two.
  void finish_learning();

  // A key that no row had stays as it is.
  Datum translate(Datum old_key) const;

 private:
  struct Pair {
    std::string_view old_key;
    std::string_view new_key;
  };

  MemoryContext context_ = CurrentMemoryContext;
  pg::Vector<Pair> pairs_;
  const char* pinned_by_ = nullptr;
};

}  // namespace schottky::guard
