// Grows a batch block by block, so that a small sort stays small whatever work_mem is.
#include "sort/batch.h"

#include <sys/mman.h>

namespace schottky::sort {
namespace {

constexpr size_t kSmallestBlockSize = 4096;
constexpr size_t kLargestBlockSize = size_t{32} << 20;
constexpr size_t kMostScratchEntries = 16384;
// Neither the scratch entries nor the unused end of a block take more than this part of the budget.
constexpr size_t kBudgetParts = 16;

// Faulting in small pages, and then missing the TLB on each row, costs more than the sort itself.
void prefer_huge_pages([[maybe_unused]] std::span<uint8_t> memory) {
#ifdef MADV_HUGEPAGE
  constexpr uintptr_t kHugePage = uintptr_t{2} << 20;
  const uintptr_t first = TYPEALIGN(kHugePage, memory.data());
  const uintptr_t end = TYPEALIGN_DOWN(kHugePage, memory.data() + memory.size());
  if (first < end) madvise(reinterpret_cast<void*>(first), end - first, MADV_HUGEPAGE);
#endif
}

}  // namespace

Batch::Batch(MemoryContext parent, size_t budget, size_t expected_size, bool descending)
    : context_(make_context(parent)),
      budget_(budget),
      scratch_count_(std::min(budget / kBudgetParts / sizeof(Entry), kMostScratchEntries)),
      descending_(descending) {
  // malloc keeps one large block for the next query, where it would hand several small ones back to
  // the kernel. Pages that stay unused cost nothing, so leave a margin.
  const size_t size = std::clamp(2 * expected_size, kSmallestBlockSize, kLargestBlockSize);
  start_with_block(size > budget / 2 ? budget : size);
}

void Batch::sort() {
  const std::span<Entry> index = make_index(count_ + std::min(count_, scratch_count_));
  entries_ = index.first(count_);
  Entry* entry = entries_.data();
  for (Block* block = first_block_; block != nullptr; block = block->next) {
    CHECK_FOR_INTERRUPTS();
    for (const uint8_t* record = block->begin(); record < block->end;
         record = Record::at(record).end()) {
      __builtin_prefetch(record + 1024);
      entry++->record = record;
    }
  }
  radix_sort(entries_, index.subspan(count_), [] { CHECK_FOR_INTERRUPTS(); });
}

size_t Batch::memory_used() const {
  size_t used = count_ * sizeof(Entry);
  for (Block* block = first_block_; block != nullptr; block = block->next) {
    used += block->end - block->begin();
  }
  return used;
}

// One block of the whole budget serves every further run, so its pages are faulted in only once.
void Batch::recycle() {
  if (first_block_ == block_ && allocated_ == budget_) {
    block_->end = block_->begin();
    count_ = 0;
  } else {
    start_with_block(budget_);
  }
}

void Batch::release() { start_with_block(0); }

bool Batch::grow(size_t size) {
  const size_t usual = std::min({allocated_, budget_ / kBudgetParts, kLargestBlockSize});
  const size_t block_size = std::max(size, usual);
  if (count_ == 0) {
    start_with_block(block_size);
    return true;
  }
  if (count_ == kMostEntries || allocated_ + block_size + index_size() > budget_) return false;
  block_ = block_->next = make_block(block_size);
  return true;
}

void Batch::start_with_block(size_t size) {
  MemoryContextReset(context_);
  allocated_ = count_ = 0;
  first_block_ = block_ = make_block(size);
}

Batch::Block* Batch::make_block(size_t size) {
  const std::span<uint8_t> memory = allocate<uint8_t>(context_, sizeof(Block) + size);
  prefer_huge_pages(memory);
  allocated_ += size;
  uint8_t* begin = memory.data() + sizeof(Block);
  return new (memory.data()) Block{nullptr, begin, begin + size};
}

std::span<Entry> Batch::make_index(size_t count) {
  const size_t size = (count + 1) * sizeof(Entry);  // with room to align it
  const Block* home = size <= block_->room() ? block_ : make_block(size);
  return {reinterpret_cast<Entry*>(TYPEALIGN(sizeof(Entry), home->end)), count};
}

}  // namespace schottky::sort
