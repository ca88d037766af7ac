// Sorts rows within a memory budget: in one batch if they fit, else through a spill.
#pragma once

#include "sort/engine/batch.h"
#include "sort/engine/spill.h"

namespace schottky::sort {

class Sorter {
 public:
  static constexpr size_t kUnbounded = SIZE_MAX;

  struct Options {
    size_t budget;       // in bytes, and at least 64 kB
    size_t bound;        // how many of the first rows are wanted. Others may follow them
    bool random_access;  // whether anything but next() will be called
  };

  enum class Method : uint8_t { kInMemory, kBounded, kSpilled };

  Sorter(Host& host, Ordering& ordering, const Options& options);

  // Returns the place where the caller must write the row's body.
  uint8_t* add(size_t size, bool flag) {
    const size_t stored_size = Row::stored_size(size);
    uint8_t* place = batch_.size() < prune_at_ ? batch_.add(stored_size) : nullptr;
    if (place == nullptr) [[unlikely]] {
      place = make_room(stored_size);
    }
    return Row::open(place, size, flag);
  }

  void finish();

  // These move as a cursor does, and give null beyond either end. A row lasts until the next move.
  const uint8_t* next() {
    if (at_.taken == rows_.size() && !read_on()) [[unlikely]] {
      return nullptr;
    }
    prefetch_ahead(rows_, at_.taken);
    if (wide_ && at_.taken + 4 < rows_.size()) prefetch_rest(rows_[at_.taken + 4].row);
    return rows_[at_.taken++].row;
  }
  const uint8_t* previous();
  void rewind();
  void mark();
  void restore();

  Method method() const { return method_; }
  size_t peak_memory_used() const { return peak_memory_used_; }

 private:
  // On the last of the rows taken, or beyond it.
  struct Position {
    size_t taken = 0;
    bool past_end = false;
  };

  uint8_t* make_room(size_t size);
  Entries sort_batch();
  Spill& spill_batch();
  bool read_on();

  Host& host_;
  Ordering& ordering_;
  Options options_;
  size_t prune_at_;
  Method method_ = Method::kInMemory;
  size_t peak_memory_used_ = 0;
  Batch batch_;
  std::optional<Spill> spill_;

  // The sorted rows: all of them, or those at hand from one of the two sources below.
  Entries rows_;
  bool wide_ = false;
  std::optional<Merge> merge_;
  std::optional<RunCursor> cursor_;
  Position at_;
  Position marked_;
  RunCursor::Mark marked_page_ = {};
};

}  // namespace schottky::sort
