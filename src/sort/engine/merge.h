// Merges runs a chunk at a time, by radix sort.
//
// Pages are read in the order in which they are needed: next comes the run whose present page ends
// on the least row. No unread row sorts before that one, so all rows up to it form a chunk, which
// is sorted like a batch. That costs the same for any number of runs, and fits in the cache.
#pragma once

#include "sort/engine/ordering.h"
#include "sort/engine/run.h"

namespace schottky::sort {

class Merge {
 public:
  // The memory that a run needs in a merge.
  static size_t memory_for(const Run& run);

  Merge(Host& host, Ordering& ordering, std::span<const Run> runs, size_t budget);

  // The rows last until the next call. There are none at the end, when all has been released.
  Entries next_chunk();

 private:
  struct Input {
    Tape* tape;
    uint64_t pages_left;
    Page* page;
  };

  void read_page(Input& input);
  void read_ahead();
  Entries gather_chunk();
  void release_chunk();
  void sift_down(size_t parent);

  Host& host_;
  Ordering& ordering_;
  // Those with pages left come first, as a heap by the last rows of their present pages.
  std::span<Input> inputs_;
  size_t heap_size_ = 0;
  size_t read_ahead_;
  size_t most_scratch_;
  Page* passed_ = nullptr;  // pages whose rows all belong to this chunk, in the order of reading
  Entries index_;
};

}  // namespace schottky::sort
