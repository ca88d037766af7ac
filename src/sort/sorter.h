// Sorts records within a memory budget: in one batch if they fit, else through a spill.
#pragma once

#include "sort/spill.h"

namespace schottky::sort {

class Sorter {
 public:
  // All memory comes from the context. Call close() before resetting it.
  Sorter(MemoryContext context, size_t budget, size_t expected_size, bool descending)
      : context_(context),
        budget_(budget),
        descending_(descending),
        batch_(context, budget - Spill::write_buffer_size(budget), expected_size, descending) {}

  // Returns the place where the caller must write the key, and the row right after it.
  uint8_t* add(size_t key_size, size_t row_size) {
    const size_t size = Record::stored_size(key_size, row_size);
    uint8_t* place = batch_.add(size);
    if (place == nullptr) [[unlikely]] {
      spill_batch();
      batch_.recycle();
      place = batch_.add(size);
    }
    return Record::open(place, key_size, row_size);
  }

  void finish() {
    if (spilled()) {
      spill_batch();
      batch_.release();
    } else {
      batch_.sort();
    }
    rewind();
  }

  void rewind() {
    position_ = 0;
    if (spilled()) spill_->start_reading();
  }

  // The record lasts until the next call. It may lack its key unless that is asked for.
  bool next(Record& record, bool with_key) {
    if (spilled()) return spill_->next(record, with_key);
    position_ += position_ <= batch_.size();
    return current(record);
  }

  // Only for a sort that has not spilled.
  bool previous(Record& record) {
    position_ -= position_ > 0;
    return current(record);
  }

  void close() {
    if (spilled()) spill_->remove_files();
  }

  bool spilled() const { return spill_ != nullptr; }
  // In bytes: of disk if it has spilled, else of memory.
  uint64_t space_used() const {
    return spilled() ? spill_->peak_disk_used() : batch_.memory_used();
  }

 private:
  [[gnu::noinline]] void spill_batch() {
    if (!spilled()) spill_ = create<Spill>(context_, context_, budget_, descending_);
    batch_.sort();
    spill_->write_run(batch_);
  }

  bool current(Record& record) const {
    if (position_ == 0 || position_ > batch_.size()) return false;
    record = batch_[position_ - 1];
    return true;
  }

  MemoryContext context_;
  size_t budget_;
  bool descending_;
  Batch batch_;
  Spill* spill_ = nullptr;
  size_t position_ = 0;  // counts from 1, as a cursor's does
};

}  // namespace schottky::sort
