// As many records as fit in a memory budget, and their order.
#pragma once

#include "sort/memory.h"
#include "sort/radix.h"

namespace schottky::sort {

class Batch {
 public:
  // The expected size of the records is only a hint.
  Batch(MemoryContext parent, size_t budget, size_t expected_size, bool descending);

  // Returns the place for a record, or null if the batch is full. An empty batch takes any record.
  uint8_t* add(size_t size) {
    if (!fits(size) && !grow(size)) [[unlikely]] {
      return nullptr;
    }
    ++count_;
    return std::exchange(block_->end, block_->end + size);
  }

  void sort();
  size_t size() const { return count_; }
  size_t memory_used() const;

  // The record of this rank, once sorted. Fetches ahead for a caller that counts upwards.
  Record operator[](size_t rank) const {
    // In bursts, because a fetch that misses the TLB stalls us and only those close by overlap.
    if (rank % kLookAhead == 0) {
      const size_t end = std::min(rank + 2 * kLookAhead, count_);
      for (size_t later = rank + kLookAhead; later < end; ++later) prefetch_record(stored(later));
    }
    return Record::at(stored(rank));
  }

  // Empties the batch for input that is likely to fill it again.
  void recycle();
  void release();

 private:
  static constexpr size_t kLookAhead = 8;

  // Followed by its records.
  struct Block {
    Block* next;
    uint8_t* end;
    uint8_t* limit;

    uint8_t* begin() { return reinterpret_cast<uint8_t*>(this + 1); }
    size_t room() const { return limit - end; }
  };

  // What sorting needs besides the records, if there is one more of them.
  size_t index_size() const { return (count_ + 2 + scratch_count_) * sizeof(Entry); }

  // The index goes in what is left of the last block or else in an allocation of its own.
  bool fits(size_t size) const {
    const size_t room = block_->room();
    return count_ < kMostEntries &&
           (size + index_size() <= room || (size <= room && allocated_ + index_size() <= budget_));
  }

  const uint8_t* stored(size_t rank) const {
    return entries_[descending_ ? count_ - 1 - rank : rank].record;
  }

  bool grow(size_t size);
  void start_with_block(size_t size);
  Block* make_block(size_t size);
  std::span<Entry> make_index(size_t count);

  MemoryContext context_;
  size_t budget_;
  size_t scratch_count_;
  bool descending_;
  Block* first_block_ = nullptr;
  Block* block_ = nullptr;
  size_t allocated_ = 0;
  size_t count_ = 0;
  std::span<Entry> entries_;
};

}  // namespace schottky::sort
