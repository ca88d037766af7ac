// Grows a batch block by block, so that a small sort stays small whatever the budget is.
#include "sort/engine/batch.h"

#include <functional>
#include <memory>

#include "sort/engine/radix.h"

namespace schottky::sort {
namespace {

constexpr size_t kFirstBlockSize = 960;
constexpr size_t kLargestBlockSize = size_t{32} << 20;
// The unused end of a block takes no more than this part of the budget.
constexpr size_t kBudgetParts = 16;

}  // namespace

Batch::Batch(Host& host, size_t budget)
    : host_(host), budget_(budget), most_scratch_(scratch_size(budget)) {
  start_with_block(kFirstBlockSize);
}

Entries Batch::sort(Ordering& ordering) {
  const Entries index = make_index(count_ + std::min(count_, most_scratch_));
  size_t listed = 0;
  for (Block* block = first_block_; block != nullptr; block = block->next) {
    host_.poll();
    list_rows(block->begin(), index.subspan(listed, block->count));
    listed += block->count;
  }
  sort_rows(index.first(count_), index.subspan(count_), ordering, host_);
  return index.first(count_);
}

// Slides the rows towards the first block, so that none is overwritten before it has moved.
void Batch::keep(Entries kept) {
  RadixSort({}, host_).sort_by_address(kept);
  Block* to = first_block_;
  for (Block* from = first_block_; from != nullptr; from = from->next) {
    const uint8_t* const end = std::exchange(from->end, from->begin());
    from->count = 0;
    auto entry = std::ranges::lower_bound(kept, from->begin(), std::less(), &Entry::row);
    for (; entry != kept.end() && std::less()(entry->row, end); ++entry) {
      const size_t size = Row::at(entry->row).end() - entry->row;
      while (size > to->room()) to = to->next;
      std::memmove(std::exchange(to->end, to->end + size), entry->row, size);
      ++to->count;
    }
  }
  count_ = kept.size();
  block_ = to;
  release_blocks(std::exchange(to->next, nullptr));
}

// One block of the whole budget serves every further run, so its pages are faulted in only once.
void Batch::recycle(size_t budget) {
  budget_ = budget;
  if (first_block_ == block_ && allocated_ == budget_) {
    block_->end = block_->begin();
    count_ = block_->count = 0;
  } else {
    start_with_block(budget_);
  }
}

size_t Batch::memory_used() const {
  size_t used = count_ * sizeof(Entry);
  for (Block* block = first_block_; block != nullptr; block = block->next) {
    used += block->end - block->begin();
  }
  return used;
}

bool Batch::grow(size_t size) {
  if (count_ == 0) {
    start_with_block(size + index_size());
    return true;
  }
  const size_t spare = budget_ - std::min(budget_, allocated_ + index_size());
  if (count_ == kMostEntries || size > spare) return false;
  const size_t usual = std::min({2 * allocated_, budget_ / kBudgetParts, kLargestBlockSize, spare});
  // A whole number of rows like this one, since wide rows would leave much of a block unused.
  block_ = block_->next = make_block(std::max(size, usual / size * size));
  return true;
}

void Batch::start_with_block(size_t size) {
  release_blocks(std::exchange(first_block_, nullptr));
  count_ = 0;
  first_block_ = block_ = make_block(size);
}

Batch::Block* Batch::make_block(size_t size) {
  uint8_t* memory = host_.make_array<uint8_t>(sizeof(Block) + size).data();
  allocated_ += size;
  uint8_t* begin = memory + sizeof(Block);
  return new (memory) Block{nullptr, 0, begin, begin + size};
}

void Batch::release_blocks(Block* first) {
  host_.drop(own_index_);
  while (first != nullptr) {
    allocated_ -= first->limit - first->begin();
    host_.release(std::exchange(first, first->next));
  }
}

Entries Batch::make_index(size_t count) {
  host_.drop(own_index_);
  void* place = block_->end;
  size_t room = block_->room();
  if (std::align(sizeof(Entry), count * sizeof(Entry), place, room) != nullptr) {
    return {static_cast<Entry*>(place), count};
  }
  return own_index_ = host_.make_array<Entry>(count);
}

}  // namespace schottky::sort
