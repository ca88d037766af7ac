// While the runs are too many for one merge, the smallest are merged into a new one.
#include "sort/engine/spill.h"

#include <algorithm>
#include <functional>

namespace schottky::sort {
namespace {

size_t page_weight(size_t budget) { return std::clamp<size_t>(budget / 64, 1024, kHeaviestPage); }

// Far more than one merge can read. Each takes a little memory, also in its tape.
size_t most_runs(size_t budget) { return std::clamp<size_t>(budget / 4096, 16, 4096); }
constexpr size_t kRunOverhead = 192;

}  // namespace

// The tapes share a file, which has a buffer of its own.
size_t Spill::memory_for(size_t budget) {
  return 2 * Tape::kBufferSize + page_weight(budget) + most_runs(budget) * kRunOverhead;
}

Spill::Spill(Host& host, Ordering& ordering, size_t budget)
    : host_(host),
      ordering_(ordering),
      merge_budget_(budget - memory_for(budget) - scratch_size(budget) * sizeof(Entry)),
      page_buffer_(host.make_array<uint8_t>(page_weight(budget))),
      runs_(host.make_array<Run>(most_runs(budget))) {}

void Spill::write(Entries sorted) {
  if (writer_) {
    RunWriter& open = *writer_;
    const uint8_t* last = open.last_row();
    if (last != nullptr && ordering_.compare(last, sorted.front().row, 0) <= 0) {
      return open.write(sorted);
    }
  }
  finish_run();
  writer_.emplace(host_, page_buffer_, false).write(sorted);
}

void Spill::thin_out() {
  finish_run();
  merge_smallest(false);
}

Merge Spill::final_merge() {
  reduce_to_one_merge();
  return {host_, ordering_, runs_.first(count_), merge_budget_};
}

Run Spill::final_run() {
  reduce_to_one_merge();
  return merge_to_run(runs_.first(count_), true);
}

void Spill::finish_run() {
  if (writer_) runs_[count_++] = writer_->finish();
  writer_.reset();
}

// As many as fit. If `only_as_needed`, no more than it takes to make the rest fit in one merge.
void Spill::merge_smallest(bool only_as_needed) {
  const std::span<Run> runs = runs_.first(count_);
  std::ranges::sort(runs, std::greater(), &Run::size);
  const size_t total = memory_to_merge_all();
  size_t count = 0;
  for (size_t taken = 0, merged = 0; count < runs.size(); ++count) {
    const size_t memory = Merge::memory_for(runs[runs.size() - 1 - count]);
    const bool enough = only_as_needed && total - taken + merged <= merge_budget_;
    if (count >= 2 && (enough || taken + memory > merge_budget_)) break;
    taken += memory;
    merged = std::max(merged, memory);
  }
  const Run merged = merge_to_run(runs.last(count), false);
  count_ -= count;
  runs_[count_++] = merged;
}

Run Spill::merge_to_run(std::span<const Run> runs, bool kept) {
  RunWriter writer(host_, page_buffer_, kept);
  Merge merge(host_, ordering_, runs, merge_budget_);
  for (Entries chunk; !(chunk = merge.next_chunk()).empty();) writer.write(chunk);
  return writer.finish();
}

void Spill::reduce_to_one_merge() {
  finish_run();
  while (count_ > 2 && memory_to_merge_all() > merge_budget_) merge_smallest(true);
}

size_t Spill::memory_to_merge_all() const {
  size_t total = 0;
  for (const Run& run : runs_.first(count_)) total += Merge::memory_for(run);
  return total;
}

}  // namespace schottky::sort
