// The part of a sort that is on disk: writes batches as runs, and merges them within a budget.
#pragma once

#include "sort/batch.h"
#include "sort/run.h"

namespace schottky::sort {

class Spill {
 public:
  // A merge reads each run in pieces of at least this size.
  static constexpr size_t kSmallestBuffer = 4096;

  // The part of a budget that a spill needs while batches are being filled.
  static size_t write_buffer_size(size_t budget);

  Spill(MemoryContext context, size_t budget, bool descending);

  void write_run(const Batch& sorted);
  // Merges runs until the rest can be read at once, and goes to the first record.
  void start_reading();
  // The record lasts until the next call. Its key is empty unless asked for.
  bool next(Record& record, bool with_key);
  void remove_files();
  uint64_t peak_disk_used() const { return peak_disk_used_; }

 private:
  // The files in use hold consecutive stretches of the queue of runs.
  std::span<const Run> runs() const { return queue_.subspan(first_run_, end_run_ - first_run_); }

  void enqueue(const Run& run);
  void dequeue(size_t count);
  size_t runs_to_merge_first() const;
  void start_merge(std::span<const Run> runs);
  bool advance();

  MemoryContext context_;
  MemoryContext merge_context_;
  size_t merge_budget_;
  bool descending_;
  std::span<uint8_t> write_buffer_;

  std::span<Run> queue_;
  size_t first_run_ = 0;
  size_t end_run_ = 0;
  size_t longest_key_ = 0;
  uint64_t disk_used_ = 0;
  uint64_t peak_disk_used_ = 0;

  std::span<RunReader> readers_;
  std::span<Clipped> heads_;
  Tournament tournament_;
  bool winner_taken_ = false;
  std::span<uint8_t> key_;  // the last key returned, in a buffer for the longest
};

}  // namespace schottky::sort
