// As many rows as fit in a memory budget.
#pragma once

#include <algorithm>
#include <utility>

#include "sort/engine/ordering.h"

namespace schottky::sort {

class Batch {
 public:
  Batch(Host& host, size_t budget);

  // Returns the place for a row, or null if the batch is full. An empty batch takes any row.
  uint8_t* add(size_t size) {
    if (!fits(size) && !grow(size)) [[unlikely]] {
      return nullptr;
    }
    ++count_;
    ++block_->count;
    return std::exchange(block_->end, block_->end + size);
  }

  // The entries last until the batch is next changed.
  Entries sort(Ordering& ordering);
  // Drops all rows but these, which are some of those that sort() gave.
  void keep(Entries kept);
  // Empties the batch for input that is likely to fill it again.
  void recycle(size_t budget);
  void release() { start_with_block(0); }

  size_t size() const { return count_; }
  size_t memory_used() const;

 private:
  // Followed by its rows.
  struct Block {
    Block* next;
    size_t count;
    uint8_t* end;
    uint8_t* limit;

    uint8_t* begin() { return reinterpret_cast<uint8_t*>(this + 1); }
    size_t room() const { return limit - end; }
  };

  // What sorting needs besides the rows, if there is one more of them, with room to align it.
  size_t index_size() const {
    return (count_ + 2 + std::min(count_ + 1, most_scratch_)) * sizeof(Entry);
  }

  // The index goes in what is left of the last block, or else in an allocation of its own.
  bool fits(size_t size) const {
    const size_t room = block_->room();
    return count_ < kMostEntries &&
           (size + index_size() <= room || (size <= room && allocated_ + index_size() <= budget_));
  }

  bool grow(size_t size);
  void start_with_block(size_t size);
  Block* make_block(size_t size);
  void release_blocks(Block* first);
  Entries make_index(size_t count);

  Host& host_;
  size_t budget_;
  size_t most_scratch_;
  Block* first_block_ = nullptr;
  Block* block_ = nullptr;
  Entries own_index_;
  size_t allocated_ = 0;
  size_t count_ = 0;
};

}  // namespace schottky::sort
