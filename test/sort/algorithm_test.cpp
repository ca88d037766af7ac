// Checks the radix sort and the merge against std::sort, on keys shaped to reach their corners.
#include <gtest/gtest.h>

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "sort/radix.h"
#include "sort/tournament.h"

namespace schottky::sort {
namespace {

using Keys = std::vector<std::string>;
using Random = std::mt19937_64;

// Each key is one of a few stems, cut and altered: ties, prefixes and trailing zeros are common.
Keys random_keys(Random& random, size_t count, size_t longest) {
  const std::array<uint8_t, 5> masks = {0x00, 0x01, 0x18, 0x81, 0xff};
  const uint8_t stem_mask = masks[random() % masks.size()];
  const uint8_t change_mask = masks[random() % masks.size()];
  const size_t most_cut = random() % 2 == 0 ? 0 : random() % (longest + 1);
  const size_t stride = 1 + random() % 9;
  const size_t most_changes = random() % 30;

  Keys stems(1 + random() % 4, std::string(longest, 0));
  for (std::string& stem : stems) {
    for (char& byte : stem) byte = static_cast<char>(random() & stem_mask);
  }
  Keys keys(count);
  for (std::string& key : keys) {
    key = stems[random() % stems.size()].substr(0, longest - random() % (most_cut + 1));
    for (size_t left = random() % (most_changes + 1); left > 0 && !key.empty(); --left) {
      key[random() % key.size() / stride * stride] = static_cast<char>(random() & change_mask);
    }
  }
  return keys;
}

// Lays keys out as records, with rows of ones that show up any reading past a key.
class Records {
 public:
  explicit Records(const Keys& keys) {
    constexpr size_t kRowSize = 3;
    size_t size = kSlack;
    for (const std::string& key : keys) size += Record::stored_size(key.size(), kRowSize);
    memory_.assign(size, 0xff);
    uint8_t* to = memory_.data();
    for (const std::string& key : keys) {
      entries.push_back({0, to});
      to = std::ranges::copy(key, Record::open(to, key.size(), kRowSize)).out + kRowSize;
    }
  }

  Record operator[](size_t index) const { return Record::at(entries[index].record); }

  std::vector<Entry> entries;

 private:
  std::vector<uint8_t> memory_;
};

size_t polls = 0;

bool radix_sorts(Keys keys, size_t scratch_size) {
  Records records(keys);
  std::vector<Entry> scratch(scratch_size);
  polls = 0;
  radix_sort(records.entries, scratch, [] { ++polls; });
  Keys sorted;
  for (size_t i = 0; i < keys.size(); ++i) sorted.emplace_back(to_text(records[i].key));
  std::ranges::sort(keys);
  return sorted == keys;
}

// Deals the keys out to runs in order, merges them, and rebuilds each key from its clipped form.
bool merges(Keys keys, size_t run_count, bool descending, Random& random) {
  std::ranges::sort(keys);
  if (descending) std::ranges::reverse(keys);
  const Records records(keys);
  std::vector<std::vector<Record>> runs(run_count);
  for (size_t i = 0; i < keys.size(); ++i) runs[random() % run_count].push_back(records[i]);
  std::erase_if(runs, [](const auto& run) { return run.empty(); });

  std::vector<Clipped> heads(runs.size());
  std::ranges::transform(runs, heads.begin(), [](const auto& run) { return Clipped{0, run[0]}; });
  std::vector<size_t> taken(runs.size());
  std::vector<Tournament::Player> tree(runs.size());
  Keys merged;
  std::string key;
  for (Tournament tournament(heads, tree, descending); !tournament.finished();) {
    const Clipped winner = tournament.winner();
    if (winner.column != kNoColumn) {
      key = key.substr(0, winner.column * kColumnSize).append(to_text(winner.rest.key));
    }
    merged.push_back(key);

    const size_t run = tournament.winning_run();
    const size_t next = ++taken[run];
    if (next < runs[run].size()) {
      heads[run] = Clipped{0, runs[run][next]}.clip(
          first_different_column(runs[run][next - 1].key, runs[run][next].key));
    }
    tournament.replay(next == runs[run].size());
  }
  return merged == keys;
}

TEST(RadixSort, AgreesWithComparisonSort) {
  for (uint64_t seed = 0; seed < 3000; ++seed) {
    Random random(seed);
    const size_t count = random() % (seed % 100 == 0 ? 30000 : 300);
    const Keys keys = random_keys(random, count, random() % 140);
    ASSERT_TRUE(radix_sorts(keys, random() % (2 * count + 1))) << "seed " << seed;
  }
}

// Each key parts from all others a little later than the one before.
TEST(RadixSort, NeedsNoStackForDeeplyNestedTies) {
  Keys keys;
  for (size_t i = 0; i < 6000; ++i)
    keys.push_back(std::string(i * 9, 'a') + "\x9e\x9e\x9e\x9e\x9e");
  EXPECT_TRUE(radix_sorts(keys, 100));
}

// The sort polls after a fixed amount of work, so polls measure work without a clock.
TEST(RadixSort, PollsAndDoesLinearWork) {
  constexpr size_t kCount = 200000;
  const auto number = [](size_t value) { return std::to_string(1000000 + value); };
  const std::vector<std::pair<const char*, std::function<std::string(size_t)>>> shapes = {
      {"sorted", number},
      {"reversed", [&](size_t i) { return number(kCount - i); }},
      {"equal", [](size_t) { return std::string(40, 'x'); }},
      {"shared prefix",
       [&](size_t i) { return std::string(100, 'x') + number(i * 7919 % kCount); }},
      {"one long key", [](size_t i) { return std::string(i == 0 ? 1000000 : i % 3, '\0'); }},
  };
  for (const auto& [name, shape] : shapes) {
    Keys keys;
    for (size_t i = 0; i < kCount; ++i) keys.push_back(shape(i));
    EXPECT_TRUE(radix_sorts(keys, 1000)) << name;
    EXPECT_GE(polls, 3U) << name;
    EXPECT_LE(polls, 60U) << name;
  }
}

TEST(Tournament, AgreesWithComparisonSort) {
  for (uint64_t seed = 0; seed < 3000; ++seed) {
    Random random(seed);
    const Keys keys = random_keys(random, 1 + random() % 300, random() % 40);
    ASSERT_TRUE(merges(keys, 1 + random() % 20, seed % 2 == 0, random)) << "seed " << seed;
  }
}

TEST(Tournament, OrdersKeysThatDifferAroundTheLastColumn) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    Keys keys = random_keys(random, 40, 30);
    for (std::string& key : keys) key.insert(0, kLastColumn * kColumnSize - seed % 20, 'x');
    ASSERT_TRUE(merges(keys, 5, seed % 3 == 0, random)) << "seed " << seed;
  }
}

}  // namespace
}  // namespace schottky::sort
