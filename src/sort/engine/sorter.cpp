// Under a bound the batch is cut back to the rows wanted whenever it has grown well past them. The
// last of those is then a cutoff, by which the caller can turn most further rows away.
#include "sort/engine/sorter.h"

namespace schottky::sort {
namespace {

constexpr size_t kWideRow = 96;  // with its entry
constexpr size_t kLeastSurplus = 128;
// A full batch is spilled if cutting it back would free less than this part of it.
constexpr size_t kLeastSurplusParts = 64;

}  // namespace

Sorter::Sorter(Host& host, Ordering& ordering, const Options& options)
    : host_(host),
      ordering_(ordering),
      options_(options),
      prune_at_(options.bound > kMostEntries
                    ? kUnbounded
                    : options.bound + std::max(options.bound, kLeastSurplus)),
      // Until it spills, a bounded sort has all the room that a heap would have.
      batch_(host,
             options.budget - (prune_at_ == kUnbounded ? Spill::memory_for(options.budget) : 0)) {}

uint8_t* Sorter::make_room(size_t size) {
  const size_t bound = options_.bound;
  if (batch_.size() > bound && batch_.size() - bound > bound / kLeastSurplusParts) {
    batch_.keep(sort_batch());
    if (uint8_t* place = batch_.add(size)) return place;
  }
  if (Spill& spill = spill_batch(); spill.crowded()) {
    batch_.release();
    spill.thin_out();
  }
  batch_.recycle(options_.budget - Spill::memory_for(options_.budget));
  return batch_.add(size);
}

// Gives only the rows that are wanted.
Entries Sorter::sort_batch() {
  peak_memory_used_ = std::max(peak_memory_used_, batch_.memory_used());
  const Entries sorted = batch_.sort(ordering_);
  if (sorted.size() <= options_.bound) return sorted;
  if (!spill_) method_ = Method::kBounded;
  ordering_.set_cutoff(sorted[options_.bound - 1].row);
  return sorted.first(options_.bound);
}

Spill& Sorter::spill_batch() {
  Spill& spill = spill_ ? *spill_ : spill_.emplace(host_, ordering_, options_.budget);
  method_ = Method::kSpilled;
  spill.write(sort_batch());
  return spill;
}

void Sorter::finish() {
  if (!spill_) {
    rows_ = sort_batch();
    wide_ = peak_memory_used_ > kWideRow * batch_.size();
    return;
  }
  Spill& spill = spill_batch();
  batch_.release();
  if (options_.random_access) {
    rows_ = cursor_.emplace(host_, spill.final_run()).first_page();
    mark();
  } else {
    merge_.emplace(spill.final_merge());
  }
}

bool Sorter::read_on() {
  const Entries more = merge_ ? merge_->next_chunk() : cursor_ ? cursor_->next_page() : Entries();
  at_.past_end = more.empty();
  if (at_.past_end) return false;
  rows_ = more;
  at_.taken = 0;
  return true;
}

const uint8_t* Sorter::previous() {
  if (!std::exchange(at_.past_end, false) && at_.taken > 0) --at_.taken;
  if (at_.taken == 0) {
    const Entries earlier = cursor_ ? cursor_->previous_page() : Entries();
    if (earlier.empty()) return nullptr;
    rows_ = earlier;
    at_.taken = earlier.size();
  }
  return rows_[at_.taken - 1].row;
}

void Sorter::rewind() {
  if (cursor_) rows_ = cursor_->first_page();
  at_ = {};
}

void Sorter::mark() {
  marked_ = at_;
  if (cursor_) marked_page_ = cursor_->mark();
}

void Sorter::restore() {
  if (cursor_) rows_ = cursor_->go_to(marked_page_);
  at_ = marked_;
}

}  // namespace schottky::sort
