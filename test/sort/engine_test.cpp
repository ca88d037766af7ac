// Checks the engine against std::sort, on strings shaped to reach its corners.
#include <gtest/gtest.h>

#include <list>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "kernel/bytes.h"
#include "sort/engine/merge_sort.h"
#include "sort/engine/sorter.h"

namespace schottky::sort {
namespace {

using Strings = std::vector<std::string>;
using Random = std::mt19937_64;

constexpr size_t kLeastBudget = size_t{64} << 10;

class MemoryTape final : public Tape {
 public:
  void write(ByteView bytes) override {
    contents.insert(contents.end(), bytes.begin(), bytes.end());
  }
  void finish(bool /*keep*/) override {}
  void read(Buffer bytes) override {
    ASSERT_LE(at_ + bytes.size(), contents.size());
    std::memcpy(bytes.data(), &contents[at_], bytes.size());
    at_ += bytes.size();
  }
  void close() override { contents = {}; }
  Position tell() override { return {static_cast<int64_t>(at_), 0}; }
  void seek(Position position) override { at_ = position.block; }
  void step_back(size_t size) override { at_ -= size; }

  std::vector<uint8_t> contents;

 private:
  size_t at_ = 0;
};

class CountingHost final : public Host {
 public:
  void* allocate(size_t size) override {
    std::vector<uint8_t> memory(size, 0xa5);
    peak = std::max(peak, used_ += size);
    void* address = memory.data();
    blocks_[address] = std::move(memory);
    return address;
  }
  void release(void* memory) override {
    used_ -= blocks_.at(memory).size();
    blocks_.erase(memory);
  }
  Tape* new_tape() override { return &tapes.emplace_back(); }
  void poll() override { ++polls; }

  size_t peak = 0;
  size_t polls = 0;
  std::list<MemoryTape> tapes;

 private:
  std::map<void*, std::vector<uint8_t>> blocks_;
  size_t used_ = 0;
};

std::string_view text_of(const uint8_t* row) {
  const Row stored = Row::at(row);
  return to_text({stored.body, stored.size});
}

// Bytewise order. Strings that still tie after some rounds of words are left to comparison.
class StringOrder final : public Ordering {
 public:
  explicit StringOrder(size_t rounds) : rounds_(rounds) {}

  uint32_t columns() const override { return 1; }
  Verdict weigh(Entries group, Place& place) override {
    if (place.rounds++ == rounds_) return Verdict::kCompare;
    for (Entry& entry : group) {
      const std::string_view text = text_of(entry.row);
      entry.word = 0;
      for (size_t at = place.offset; at < place.offset + 7; ++at) {
        entry.word = entry.word << 9 | (at < text.size() ? 1 + static_cast<uint8_t>(text[at]) : 0);
      }
    }
    place.offset += 7;
    return Verdict::kWords;
  }
  int compare(const uint8_t* left, const uint8_t* right, uint32_t /*column*/) override {
    ++comparisons;
    return text_of(left).compare(text_of(right));
  }
  void set_cutoff(const uint8_t* row) override { cutoff = text_of(row); }

  size_t comparisons = 0;
  std::optional<std::string> cutoff;

 private:
  size_t rounds_;
};

struct Sorted {
  Sorted(const Strings& input, Sorter::Options options, size_t rounds = 3)
      : order(rounds), sorter(host, order, options) {
    for (const std::string& text : input) {
      if (!order.cutoff || text < *order.cutoff)
        std::ranges::copy(text, sorter.add(text.size(), false));
    }
    sorter.finish();
  }

  Strings take(size_t count) {
    Strings taken;
    for (const uint8_t* row = nullptr; taken.size() < count && (row = sorter.next()) != nullptr;) {
      taken.emplace_back(text_of(row));
    }
    return taken;
  }

  CountingHost host;
  StringOrder order;
  Sorter sorter;
};

Strings in_order(Strings strings) {
  std::ranges::sort(strings);
  return strings;
}

// Each string is one of a few stems, cut and altered: ties, prefixes and trailing zeros are common.
Strings random_strings(Random& random, size_t count, size_t longest) {
  const std::array<uint8_t, 5> masks = {0x00, 0x01, 0x18, 0x81, 0xff};
  const uint8_t stem_mask = masks[random() % masks.size()];
  const uint8_t change_mask = masks[random() % masks.size()];
  const size_t most_cut = random() % 2 == 0 ? 0 : random() % (longest + 1);
  const size_t most_changes = random() % 30;

  Strings stems(1 + random() % 4, std::string(longest, 0));
  for (std::string& stem : stems) {
    for (char& byte : stem) byte = static_cast<char>(random() & stem_mask);
  }
  Strings strings(count);
  for (std::string& text : strings) {
    text = stems[random() % stems.size()].substr(0, longest - random() % (most_cut + 1));
    for (size_t left = random() % (most_changes + 1); left > 0 && !text.empty(); --left) {
      text[random() % text.size()] = static_cast<char>(random() & change_mask);
    }
  }
  if (random() % 4 == 0) std::ranges::sort(strings);
  if (random() % 2 == 0) std::ranges::reverse(strings);
  return strings;
}

// From none to some megabytes, in rows from empty to larger than the least budget.
Strings random_input(Random& random) {
  const size_t longest = random() % (size_t{1} << random() % 18);
  return random_strings(random, random() % (1 + (size_t{1} << random() % 22) / (longest + 40)),
                        longest);
}

Strings numbers(size_t count, size_t stride) {
  Strings strings;
  for (size_t i = 0; i < count; ++i)
    strings.push_back(std::to_string(1000000 + i * stride % count));
  return strings;
}

TEST(Sorter, AgreesWithComparisonSort) {
  std::map<Sorter::Method, size_t> methods;
  for (uint64_t seed = 0; seed < 1500; ++seed) {
    Random random(seed);
    const Strings input = random_input(random);
    const size_t bound = seed % 3 == 0 ? 1 + random() % (1 << random() % 13) : Sorter::kUnbounded;
    Sorted sorted(input, {kLeastBudget << random() % 5, bound, seed % 5 == 0}, random() % 6);
    Strings expected = in_order(input);
    expected.resize(std::min(bound, expected.size()));
    ASSERT_TRUE(sorted.take(bound) == expected) << "seed " << seed;
    ++methods[sorted.sorter.method()];
  }
  EXPECT_EQ(methods.size(), 3U);
}

TEST(Sorter, MovesLikeACursor) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const Strings input = random_input(random);
    const Strings expected = in_order(input);
    Sorted sorted(input, {kLeastBudget, Sorter::kUnbounded, true});
    size_t position = 0;  // counts from 1
    size_t marked = 0;
    for (int move = 0; move < 40; ++move) {
      const uint64_t choice = random() % 8;
      if (choice == 0) sorted.sorter.rewind(), position = 0;
      if (choice == 1) sorted.sorter.mark(), marked = position;
      if (choice == 2) sorted.sorter.restore(), position = marked;
      const bool forward = random() % 3 != 0;
      for (size_t steps = random() % (3 + expected.size()); steps > 0; --steps) {
        const uint8_t* row = forward ? sorted.sorter.next() : sorted.sorter.previous();
        position = forward ? std::min(position, expected.size()) + 1 : position - (position > 0);
        ASSERT_EQ(row != nullptr, position >= 1 && position <= expected.size()) << "seed " << seed;
        ASSERT_TRUE(row == nullptr || text_of(row) == expected[position - 1]) << "seed " << seed;
      }
    }
  }
}

TEST(Sorter, KeepsToItsBudget) {
  const Strings input = numbers(300000, 7919);
  for (const size_t budget : {kLeastBudget, kLeastBudget * 16}) {
    Sorted sorted(input, {budget, Sorter::kUnbounded, false});
    EXPECT_EQ(sorted.take(SIZE_MAX).size(), input.size());
    EXPECT_LE(sorted.host.peak, budget);
    EXPECT_GT(sorted.host.peak, budget / 2);
  }
}

TEST(Sorter, WritesPresortedInputAsOneRun) {
  const Sorted sorted(numbers(100000, 1), {kLeastBudget, Sorter::kUnbounded, false});
  EXPECT_EQ(sorted.host.tapes.size(), 1U);
}

TEST(Sorter, DoesNotSpillUnderABoundThatFits) {
  Strings input = numbers(100000, 1);
  std::ranges::reverse(input);
  const Sorted sorted(input, {kLeastBudget, 2000, false});
  EXPECT_TRUE(sorted.host.tapes.empty());
}

TEST(Sorter, MergesWithFewComparisons) {
  for (const size_t stride : {7919, 299999}) {
    Sorted sorted(numbers(300000, stride), {kLeastBudget * 8, Sorter::kUnbounded, false});
    EXPECT_EQ(sorted.take(SIZE_MAX).size(), 300000U);
    EXPECT_LT(sorted.order.comparisons, 30000U);
  }
}

TEST(Sorter, PollsWhileItSorts) {
  const Sorted sorted(numbers(500000, 7919), {size_t{1} << 30, Sorter::kUnbounded, false});
  EXPECT_GE(sorted.host.polls, 20U);
}

TEST(MergeSort, KeepsAllRowsUnderAContradictoryOrder) {
  Random random(1);
  std::vector<uint8_t> rows(1000);
  std::vector<Entry> entries;
  entries.reserve(rows.size());
  for (const uint8_t& row : rows) entries.push_back({0, &row});
  merge_sort(entries, [&](const uint8_t*, const uint8_t*) { return random() % 2 == 0; });
  for (const Entry& entry : entries) ++rows[entry.row - rows.data()];
  EXPECT_EQ(std::ranges::count(rows, 1), std::ssize(rows));
}

}  // namespace
}  // namespace schottky::sort
