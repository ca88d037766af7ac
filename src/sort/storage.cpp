#include "sort/storage.h"

#include <sys/mman.h>

extern "C" {
#include <commands/tablespace.h>
#include <utils/memutils.h>
}

namespace schottky::sort {
namespace {

// Faulting in small pages, and then missing the TLB on each row, costs more than the sort itself.
void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] size_t size) {
#ifdef MADV_HUGEPAGE
  constexpr uintptr_t kHugePage = uintptr_t{2} << 20;
  const uintptr_t first = TYPEALIGN(kHugePage, memory);
  const uintptr_t end = TYPEALIGN_DOWN(kHugePage, static_cast<char*>(memory) + size);
  if (first < end) madvise(reinterpret_cast<void*>(first), end - first, MADV_HUGEPAGE);
#endif
}

// A logical tape allocates its buffer when it is first written or read, in the current context.
class ServerTape final : public Tape {
 public:
  explicit ServerTape(LogicalTapeSet* tapes) : tape_(LogicalTapeCreate(tapes)) {}

 private:
  void write(std::span<const uint8_t> bytes) override {
    const MemoryContext caller = MemoryContextSwitchTo(context_);
    // Before PostgreSQL 16 it takes a mutable pointer.
    LogicalTapeWrite(tape_, const_cast<uint8_t*>(bytes.data()), bytes.size());
    MemoryContextSwitchTo(caller);
  }

  void finish(bool keep) override {
    if (keep) return LogicalTapeFreeze(tape_, nullptr);
    LogicalTapeRewindForRead(tape_, BLCKSZ);
  }

  void read(std::span<uint8_t> bytes) override {
    const size_t size = pg::in_context(
        context_, [&] { return LogicalTapeRead(tape_, bytes.data(), bytes.size()); });
    if (size != bytes.size()) elog(ERROR, "unexpected end of tape");
  }

  void close() override {
    LogicalTapeClose(tape_);
    pfree(this);
  }

  Position tell() override {
    int64 block = 0;
    int offset = 0;
    LogicalTapeTell(tape_, &block, &offset);
    return {block, offset};
  }

  void seek(Position position) override { LogicalTapeSeek(tape_, position.block, position.offset); }

  void step_back(size_t size) override {
    if (LogicalTapeBackspace(tape_, size) != size) elog(ERROR, "unexpected start of tape");
  }

  MemoryContext context_ = CurrentMemoryContext;
  LogicalTape* tape_;
};

}  // namespace

// With the least size of block, the context gives each array a block of its own, which it neither
// rounds up nor keeps once it is released.
Storage::Storage(MemoryContext parent)
    : context_(AllocSetContextCreate(parent, "Schottky Sort", 0, 1024, 1024)) {}

uint64_t Storage::disk_used() const { return LogicalTapeSetBlocks(tapes_) * uint64_t{BLCKSZ}; }

void Storage::reset() {
  if (tapes_ != nullptr) LogicalTapeSetClose(std::exchange(tapes_, nullptr));
  MemoryContextReset(context_);
}

void* Storage::allocate(size_t size) {
  void* memory = MemoryContextAllocHuge(context_, size);
  prefer_huge_pages(memory, size);
  return memory;
}

Tape* Storage::new_tape() {
  return pg::in_context(context_, [&] {
    if (tapes_ == nullptr) {
      PrepareTempTablespaces();
      tapes_ = LogicalTapeSetCreate(false, nullptr, -1);
    }
    return pg::make<ServerTape>(tapes_);
  });
}

}  // namespace schottky::sort
