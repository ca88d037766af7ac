// A radix sort that starts at the highest bit in which the words of a range differ.
#include "sort/engine/radix.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace schottky::sort {
namespace {

constexpr size_t kFewWords = 24;  // so few are sorted by insertion
constexpr int kDigitBits = 11;
constexpr int kInPlaceDigitBits = 8;
constexpr size_t kPollInterval = size_t{1} << 16;

constexpr auto kByWord = [](const Entry& a, const Entry& b) { return a.word < b.word; };

void insertion_sort(Entries entries) {
  for (size_t next = 1; next < entries.size(); ++next) {
    if (!kByWord(entries[next], entries[next - 1])) continue;
    const Entry entry = entries[next];
    size_t hole = next;
    do {
      entries[hole] = entries[hole - 1];
      --hole;
    } while (hole > 0 && kByWord(entry, entries[hole - 1]));
    entries[hole] = entry;
  }
}

}  // namespace

// The bits of a word that pick its bucket.
struct RadixSort::Digit {
  int shift;
  size_t buckets;

  size_t operator()(const Entry& entry) const { return entry.word >> shift & (buckets - 1); }
};

void RadixSort::sort(Entries entries) {
  if (entries.size() <= kFewWords) return insertion_sort(entries);
  if (std::is_sorted(entries.begin(), entries.end(), kByWord)) return;
  if (std::is_sorted(entries.rbegin(), entries.rend(), kByWord)) {
    return std::reverse(entries.begin(), entries.end());
  }
  sort_digits(entries);
}

void RadixSort::sort_by_address(Entries entries) {
  for (Entry& entry : entries) entry.word = reinterpret_cast<uintptr_t>(entry.row);
  sort(entries);
}

// Most significant digit first. Each level uses up five bits or more, which bounds the stack.
void RadixSort::sort_digits(Entries entries) {
  if (entries.size() <= kFewWords) return insertion_sort(entries);
  account_for(entries.size());
  uint64_t varying = 0;
  for (const Entry& entry : entries) varying |= entry.word ^ entries.front().word;
  if (varying == 0) return;

  const bool in_place = entries.size() > scratch_.size();
  const int top = std::bit_width(varying);
  const int enough = std::bit_width(entries.size());
  const int bits = std::min({top, enough, in_place ? kInPlaceDigitBits : kDigitBits});
  const Digit digit{top - bits, size_t{1} << bits};

  // Each holds its bucket's size, then its start, and after distribution its end.
  std::array<uint32_t, size_t{1} << kDigitBits> storage;
  const std::span<uint32_t> cursors = std::span(storage).first(digit.buckets);
  std::ranges::fill(cursors, 0);
  for (const Entry& entry : entries) ++cursors[digit(entry)];
  uint32_t total = 0;
  uint32_t fullest = 0;
  for (uint32_t& cursor : cursors) {
    fullest = std::max(fullest, cursor);
    total += std::exchange(cursor, total);
  }

  if (in_place) {
    distribute_in_place(entries, digit, cursors);
  } else {
    std::ranges::copy(entries, scratch_.begin());
    for (const Entry& entry : scratch_.first(entries.size())) {
      entries[cursors[digit(entry)]++] = entry;
    }
  }
  if (digit.shift <= std::countr_zero(varying)) return;

  // Neighbouring small buckets share one insertion sort, which saves a branch for each.
  size_t sorted = 0;
  if (fullest > kFewWords) {
    size_t first = 0;
    for (const size_t end : cursors) {
      if (end - first > kFewWords) {
        insertion_sort(entries.subspan(sorted, first - sorted));
        sort_digits(entries.subspan(first, end - first));
        sorted = end;
      }
      first = end;
    }
  }
  insertion_sort(entries.subspan(sorted));
}

// Sweeps over the entries that are not yet placed and swaps each into its bucket. Following one
// cycle of swaps at a time would make every cache miss wait for the one before.
void RadixSort::distribute_in_place(Entries entries, Digit digit, std::span<uint32_t> cursors) {
  std::array<uint32_t, size_t{1} << kInPlaceDigitBits> ends;
  std::ranges::copy(cursors.subspan(1), ends.begin());
  ends[digit.buckets - 1] = entries.size();
  for (size_t placed = 0; placed < entries.size();) {
    for (size_t bucket = 0; bucket < digit.buckets; ++bucket) {
      const Entries unplaced = entries.subspan(cursors[bucket], ends[bucket] - cursors[bucket]);
      for (Entry& entry : unplaced) {
        Entry* place = &entries[cursors[digit(entry)]++];
        __builtin_prefetch(place + 8);
        std::swap(entry, *place);
      }
      placed += unplaced.size();
      account_for(unplaced.size());
    }
  }
}

void RadixSort::account_for(size_t work) {
  work_ += work;
  if (work_ < kPollInterval) return;
  work_ = 0;
  host_.poll();
}

}  // namespace schottky::sort
