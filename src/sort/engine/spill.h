// The runs of a sort that does not fit in memory.
#pragma once

#include <optional>

#include "sort/engine/merge.h"

namespace schottky::sort {

class Spill {
 public:
  // The part of a budget that a spill needs while a batch has the rest.
  static size_t memory_for(size_t budget);

  Spill(Host& host, Ordering& ordering, size_t budget);

  // Rows that follow on from the last run extend it, so presorted input needs no merging.
  void write(Entries sorted);

  // The others need the whole budget.
  bool crowded() const { return count_ + 2 >= runs_.size(); }
  // Makes room for more runs.
  void thin_out();
  // Each of these two ends the spill.
  Merge final_merge();
  Run final_run();

 private:
  void finish_run();
  void merge_smallest(bool only_as_needed);
  Run merge_to_run(std::span<const Run> runs, bool kept);
  void reduce_to_one_merge();
  size_t memory_to_merge_all() const;

  Host& host_;
  Ordering& ordering_;
  size_t merge_budget_;
  std::span<uint8_t> page_buffer_;
  std::span<Run> runs_;
  size_t count_ = 0;
  std::optional<RunWriter> writer_;
};

}  // namespace schottky::sort
