#include "sort/engine/ordering.h"

#include <algorithm>
#include <utility>

#include "sort/engine/merge_sort.h"
#include "sort/engine/radix.h"

namespace schottky::sort {
namespace {

class GroupSort {
 public:
  GroupSort(Entries scratch, Ordering& ordering, Host& host)
      : radix_(scratch, host), ordering_(ordering), columns_(ordering.columns()) {}

  void sort(Entries group, Place place) {
    while (group.size() > 1 && place.column < columns_) {
      const Verdict verdict = ordering_.weigh(group, place);
      if (verdict == Verdict::kCompare) return sort_by_comparison(group, place.column);
      if (verdict == Verdict::kMovedOn) continue;
      radix_.sort(group);
      if (place.column < columns_) group = sort_lesser_ties(group, place);
    }
  }

 private:
  static constexpr size_t kLookAhead = 32;

  // Sorts each stretch of equal words but the largest, which it returns. A stretch that it recurses
  // into is thus at most half the group, however long the rows tie.
  Entries sort_lesser_ties(Entries group, const Place& place) {
    Entries largest;
    size_t fetched = 1;
    for (size_t first = 0, end = 0; first < group.size(); first = end) {
      end = first + 1;
      while (end < group.size() && group[end].word == group[first].word) ++end;
      if (end - first == 1) continue;
      const size_t horizon = std::min(group.size(), end + kLookAhead);
      for (fetched = std::max(fetched, end + 1); fetched < horizon; ++fetched) {
        if (group[fetched].word != group[fetched - 1].word) continue;
        prefetch_row(group[fetched - 1].row);
        prefetch_row(group[fetched].row);
      }
      Entries ties = group.subspan(first, end - first);
      if (ties.size() > largest.size()) std::swap(ties, largest);
      sort(ties, place);
    }
    return largest;
  }

  // Rows lie in memory in the order in which they came, which often has sorted stretches.
  void sort_by_comparison(Entries group, uint32_t column) {
    radix_.sort_by_address(group);
    merge_sort(group, [&](const uint8_t* left, const uint8_t* right) {
      return ordering_.compare(left, right, column) < 0;
    });
  }

  RadixSort radix_;
  Ordering& ordering_;
  uint32_t columns_;
};

}  // namespace

size_t scratch_size(size_t budget) { return std::min<size_t>(budget / 16 / sizeof(Entry), 16384); }

void sort_rows(Entries entries, Entries scratch, Ordering& ordering, Host& host) {
  GroupSort(scratch, ordering, host).sort(entries, {});
}

}  // namespace schottky::sort
