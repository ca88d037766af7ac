// A radix sort that looks only at the bits in which keys differ.
//
// Keys are mostly tags, leading zeros and shared prefixes. So for a group of keys that agree up to
// some depth, we survey the next bytes for the bits that vary, squeeze the first 64 of those into
// each entry's word, and sort the words. Entries whose words tie form the next groups.
#include "sort/radix.h"

#include <array>
#include <utility>

namespace schottky::sort {
namespace {

using Entries = std::span<Entry>;

constexpr size_t kWindowSize = 32;  // bytes surveyed at a time
constexpr int kSizeBits = std::bit_width(kWindowSize);
constexpr size_t kFewKeys = 4;    // so few are compared directly
constexpr size_t kFewWords = 24;  // so few are sorted by insertion
constexpr int kDigitBits = 11;
constexpr int kInPlaceDigitBits = 8;
constexpr size_t kLookAhead = 16;
constexpr size_t kPollInterval = size_t{1} << 16;

static_assert(kWindowSize + sizeof(uint64_t) <= kSlack);

ByteView key_of(const Entry& entry) { return Record::at(entry.record).key; }

// The bytes of a key from some depth on, padded with zeros.
class Window {
 public:
  Window(ByteView key, size_t depth) {
    const ByteView rest = key.subspan(std::min(depth, key.size()));
    bytes_ = rest.data();
    size_ = std::min(rest.size(), kWindowSize);
  }

  size_t size() const { return size_; }

  uint64_t word_at(size_t offset) const {
    return load<uint64_t>(bytes_ + offset) & load<uint64_t>(&kMask[kWindowSize - size_ + offset]);
  }

 private:
  static constexpr auto kMask = [] {
    std::array<uint8_t, 2 * kWindowSize + sizeof(uint64_t)> mask{};
    std::fill_n(mask.begin(), kWindowSize, 0xff);
    return mask;
  }();

  const uint8_t* bytes_;
  size_t size_;
};

// What the keys of a group look like within one window.
struct Survey {
  std::array<uint64_t, kWindowSize / sizeof(uint64_t)> varying{};
  size_t shortest = SIZE_MAX;
  size_t longest = 0;
};

// Gathers the varying bits of a window into one word that orders as the window does.
class Squeezer {
 public:
  Squeezer(const Survey& survey, size_t depth) {
    const auto varying = std::bit_cast<std::array<uint8_t, kWindowSize>>(survey.varying);
    int used = 0;
    for (size_t first = 0, end = 0; first < kWindowSize; first = end) {
      end = first + 1;
      if (varying[first] == 0) continue;
      while (end < std::min(kWindowSize, first + sizeof(uint64_t)) && varying[end] != 0) ++end;
      const int lead = std::countl_zero(varying[first]);
      const int wanted =
          static_cast<int>(end - first) * 8 - lead - std::countr_zero(varying[end - 1]);
      const int width = std::min(wanted, 64 - used);
      if (width > 0) pieces_[count_++] = {first, ~uint64_t{0} << (64 - width), lead, used};
      used += width;
      if (width < wanted) {
        covered_ = first + (lead + width) / 8;
        return;
      }
    }
    if (survey.longest > depth + kWindowSize) return;
    // Only their sizes are left to tell keys apart, such as 01 from 01 00.
    with_size_ = survey.shortest != survey.longest && used + kSizeBits <= 64;
    decisive_ = survey.shortest == survey.longest || with_size_;
  }

  uint64_t operator()(const Window& window) const {
    uint64_t word = with_size_ ? window.size() : 0;
    for (const Piece& piece : std::span(pieces_).first(count_)) {
      word |=
          (swap_big_endian(window.word_at(piece.offset)) << piece.lead & piece.mask) >> piece.place;
    }
    return word;
  }

  // Whether all words would be the same.
  bool blank() const { return count_ == 0 && !with_size_; }
  // Whether equal words mean equal keys.
  bool decisive() const { return decisive_; }
  // How many bytes of the window are equal if the words are.
  size_t covered() const { return covered_; }

 private:
  // A stretch of bits, found `lead` bits into the byte at `offset`.
  struct Piece {
    size_t offset;
    uint64_t mask;
    int lead;
    int place;
  };

  std::array<Piece, kWindowSize / 2> pieces_;
  size_t count_ = 0;
  size_t covered_ = kWindowSize;
  bool with_size_ = false;
  bool decisive_ = false;
};

template <class Less>
void insertion_sort(Entries entries, Less less) {
  for (size_t next = 1; next < entries.size(); ++next) {
    if (!less(entries[next], entries[next - 1])) continue;
    const Entry entry = entries[next];
    size_t hole = next;
    do {
      entries[hole] = entries[hole - 1];
      --hole;
    } while (hole > 0 && less(entry, entries[hole - 1]));
    entries[hole] = entry;
  }
}

constexpr auto kByWord = [](const Entry& a, const Entry& b) { return a.word < b.word; };

// The bits of a word that pick its bucket.
struct Digit {
  int shift;
  size_t buckets;

  size_t operator()(const Entry& entry) const { return entry.word >> shift & (buckets - 1); }
};

class RadixSort {
 public:
  RadixSort(Entries scratch, void (*poll)()) : scratch_(scratch), poll_(poll) {}

  // The keys, padded with zeros, must agree in their first `depth` bytes.
  void sort_keys(Entries group, size_t depth) {
    while (group.size() > kFewKeys) {
      const Survey survey = take_survey(group, depth);
      if (survey.shortest < depth) {
        group = settle_ended_keys(group, depth);
        continue;
      }
      const Squeezer squeeze(survey, depth);
      if (!squeeze.blank()) {
        visit(group, depth,
              [&](Entry& entry, ByteView key) { entry.word = squeeze({key, depth}); });
        if (!std::ranges::is_sorted(group, kByWord)) sort_words(group);
      }
      if (squeeze.decisive()) return;
      depth += squeeze.covered();
      if (!squeeze.blank()) group = sort_lesser_ties(group, depth);
    }
    insertion_sort(group, [depth](const Entry& left, const Entry& right) {
      const ByteView a = key_of(left);
      const ByteView b = key_of(right);
      const size_t known = std::min({depth, a.size(), b.size()});
      return precedes(a, b, known + common_prefix(a.subspan(known), b.subspan(known)));
    });
  }

 private:
  void account_for(size_t work) {
    work_ += work;
    if (work_ < kPollInterval) return;
    work_ = 0;
    poll_();
  }

  template <class Visitor>
  void visit(Entries group, size_t depth, Visitor visitor) {
    for (size_t first = 0; first < group.size(); first += kPollInterval) {
      const size_t end = std::min(group.size(), first + kPollInterval);
      for (size_t i = first; i < end; ++i) {
        const uint8_t* ahead = group[std::min(i + kLookAhead, group.size() - 1)].record + depth;
        __builtin_prefetch(ahead);
        __builtin_prefetch(ahead + kWindowSize);
        visitor(group[i], key_of(group[i]));
      }
      account_for(end - first);
    }
  }

  Survey take_survey(Entries group, size_t depth) {
    Survey survey;
    const Window model(key_of(group.front()), depth);
    decltype(survey.varying) model_words;
    for (size_t i = 0; i < model_words.size(); ++i) model_words[i] = model.word_at(i * 8);
    visit(group, depth, [&](Entry&, ByteView key) {
      const Window window(key, depth);
#pragma GCC unroll 4
      for (size_t i = 0; i < model_words.size(); ++i) {
        survey.varying[i] |= window.word_at(i * 8) ^ model_words[i];
      }
      survey.shortest = std::min(survey.shortest, key.size());
      survey.longest = std::max(survey.longest, key.size());
    });
    return survey;
  }

  // A key that ends before the depth is a prefix of all longer ones. Sorts those to the front, so
  // that no key is visited for longer than it lasts, and returns the others.
  Entries settle_ended_keys(Entries group, size_t depth) {
    size_t ended = 0;
    visit(group, 0, [&](Entry& entry, ByteView key) {
      entry.word = std::min(key.size(), depth);
      ended += key.size() < depth;
    });
    sort_words(group);
    return group.subspan(ended);
  }

  // Sorts each stretch of equal words but the largest, which it returns. A stretch that it recurses
  // into is thus at most half the group, whatever the length of the keys.
  Entries sort_lesser_ties(Entries group, size_t depth) {
    Entries largest;
    size_t fetched = 1;
    for (size_t first = 0, end = 0; first < group.size(); first = end) {
      end = first + 1;
      while (end < group.size() && group[end].word == group[first].word) ++end;
      if (end - first == 1) continue;
      const size_t horizon = std::min(group.size(), end + 2 * kLookAhead);
      for (fetched = std::max(fetched, end + 1); fetched < horizon; ++fetched) {
        if (group[fetched].word != group[fetched - 1].word) continue;
        prefetch_record(group[fetched - 1].record);
        prefetch_record(group[fetched].record);
      }
      Entries ties = group.subspan(first, end - first);
      if (ties.size() > largest.size()) std::swap(ties, largest);
      account_for(ties.size());
      sort_keys(ties, depth);
    }
    return largest;
  }

  // Most significant digit first. Each level uses up five bits or more, which bounds the stack.
  void sort_words(Entries entries) {
    if (entries.size() <= kFewWords) return insertion_sort(entries, kByWord);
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
          insertion_sort(entries.subspan(sorted, first - sorted), kByWord);
          sort_words(entries.subspan(first, end - first));
          sorted = end;
        }
        first = end;
      }
    }
    insertion_sort(entries.subspan(sorted), kByWord);
  }

  // Sweeps over the entries that are not yet placed and swaps each into its bucket. Following one
  // cycle of swaps at a time would make every cache miss wait for the one before.
  void distribute_in_place(Entries entries, Digit digit, std::span<uint32_t> cursors) {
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

  Entries scratch_;
  void (*poll_)();
  size_t work_ = 0;
};

}  // namespace

void radix_sort(std::span<Entry> entries, std::span<Entry> scratch, void (*poll)()) {
  RadixSort(scratch, poll).sort_keys(entries, 0);
}

}  // namespace schottky::sort
