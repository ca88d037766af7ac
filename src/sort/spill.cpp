// Runs wait in a queue. While they are too many for one merge, the oldest are merged into a new
// one.
#include "sort/spill.h"

namespace schottky::sort {
namespace {

// Larger buffers save no more system calls than they cost in cache misses.
constexpr size_t kLargestBuffer = size_t{128} << 10;
constexpr size_t kReaderOverhead = 256;  // its state, and the header and slack of its buffer

size_t least_buffer(const Run& run) { return std::max(run.widest, Spill::kSmallestBuffer); }
size_t least_memory(const Run& run) { return least_buffer(run) + kReaderOverhead; }

size_t least_memory(std::span<const Run> runs) {
  size_t total = 0;
  for (const Run& run : runs) total += least_memory(run);
  return total;
}

}  // namespace

size_t Spill::write_buffer_size(size_t budget) {
  return std::clamp(budget / 16, kSmallestBuffer, kLargestBuffer);
}

Spill::Spill(MemoryContext context, size_t budget, bool descending)
    : context_(context),
      merge_context_(make_context(context)),
      merge_budget_(budget - write_buffer_size(budget)),
      descending_(descending),
      write_buffer_(allocate<uint8_t>(context, write_buffer_size(budget))),
      queue_(allocate<Run>(context, 16)) {}

void Spill::write_run(const Batch& sorted) {
  RunWriter writer(runs().empty() ? create<TempFile>(context_) : runs().back().file, write_buffer_);
  ByteView previous;
  for (size_t rank = 0; rank < sorted.size(); ++rank) {
    const Record record = sorted[rank];
    const size_t column = rank == 0 ? 0 : first_different_column(previous, record.key);
    writer.put(Clipped{0, record}.clip(column));
    longest_key_ = std::max(longest_key_, record.key.size());
    previous = record.key;
  }
  enqueue(writer.finish());
}

void Spill::start_reading() {
  while (const size_t count = runs_to_merge_first()) {
    // Never append to the oldest file, so that it can be removed when its runs are used up.
    TempFile* file = runs().back().file;
    RunWriter writer(file == runs().front().file ? create<TempFile>(context_) : file,
                     write_buffer_);
    start_merge(runs().first(count));
    while (advance()) writer.put(tournament_.winner());
    enqueue(writer.finish());
    dequeue(count);
  }
  start_merge(runs());
  key_ = allocate<uint8_t>(merge_context_, longest_key_).first(0);
}

bool Spill::next(Record& record, bool with_key) {
  if (!advance()) return false;
  const Clipped winner = tournament_.winner();
  if (with_key && winner.column != kNoColumn) {
    const size_t shared = winner.column * kColumnSize;
    key_ = {key_.data(), shared + winner.rest.key.size()};
    std::memcpy(key_.data() + shared, winner.rest.key.data(), winner.rest.key.size());
  }
  record = {key_, winner.rest.row};
  return true;
}

void Spill::remove_files() { dequeue(runs().size()); }

void Spill::enqueue(const Run& run) {
  if (end_run_ == queue_.size()) {
    const std::span<const Run> waiting = runs();
    const std::span<Run> larger = allocate<Run>(context_, 2 * waiting.size());
    std::ranges::copy(waiting, larger.begin());
    pfree(std::exchange(queue_, larger).data());
    first_run_ = 0;
    end_run_ = waiting.size();
  }
  queue_[end_run_++] = run;
  disk_used_ += run.end - run.begin;
  peak_disk_used_ = std::max(peak_disk_used_, disk_used_);
}

void Spill::dequeue(size_t count) {
  for (; count > 0; --count) {
    const TempFile* file = queue_[first_run_++].file;
    if (!runs().empty() && runs().front().file == file) continue;
    disk_used_ -= file->size();
    file->remove();
  }
}

// None if all runs fit in the final merge. Else as many as fit, but no more than make the rest fit.
size_t Spill::runs_to_merge_first() const {
  const std::span<const Run> waiting = runs();
  // Past this many the exact total makes no difference, and adding it up would be quadratic.
  const size_t horizon = std::min(waiting.size(), 3 * merge_budget_ / kSmallestBuffer);
  const size_t total = least_memory(waiting.first(horizon));
  if (waiting.size() <= 2 || total <= merge_budget_) return 0;

  size_t count = 0;
  size_t taken = 0;
  size_t merged = 0;
  for (const Run& run : waiting) {
    const size_t memory = least_memory(run);
    const bool enough = total - taken + merged <= merge_budget_;
    if (count >= 2 && (enough || taken + memory > merge_budget_)) break;
    ++count;
    taken += memory;
    merged = std::max(merged, memory);
  }
  return count;
}

void Spill::start_merge(std::span<const Run> runs) {
  MemoryContextReset(merge_context_);
  const size_t spare = merge_budget_ - std::min(merge_budget_, least_memory(runs));
  const size_t extra = std::min(spare / runs.size(), kLargestBuffer);
  readers_ = allocate<RunReader>(merge_context_, runs.size());
  heads_ = allocate<Clipped>(merge_context_, runs.size());
  for (size_t i = 0; i < runs.size(); ++i) {
    const size_t size = least_buffer(runs[i]) + extra;
    new (&readers_[i]) RunReader(runs[i], allocate<uint8_t>(merge_context_, size));
    readers_[i].get(heads_[i]);
  }
  tournament_ = {heads_, allocate<Tournament::Player>(merge_context_, runs.size()), descending_};
  winner_taken_ = false;
}

// The winner's run moves on only now, because that may overwrite the winner.
inline bool Spill::advance() {
  if (winner_taken_) {
    const size_t run = tournament_.winning_run();
    tournament_.replay(!readers_[run].get(heads_[run]));
  }
  winner_taken_ = !tournament_.finished();
  return winner_taken_;
}

}  // namespace schottky::sort
