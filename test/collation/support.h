// What the collation tests share: keys as strings, and a check of their order against an oracle.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collation/result.h"
#include "collation/texts.h"

namespace schottky::collation {

inline std::ostream& operator<<(std::ostream& out, Refusal refusal) {
  return out << explain(refusal);
}

}  // namespace schottky::collation

namespace schottky::test {

inline int sign(int value) { return (value > 0 ? 1 : 0) - (value < 0 ? 1 : 0); }

inline std::string setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

// How many families of strings a random test draws, and from which seed.
inline size_t rounds() { return std::stoul(setting("COLLATION_ROUNDS", "400")); }
inline uint32_t seed() { return std::stoul(setting("COLLATION_SEED", "1")); }

// Asks for the size and then for the key, as the contract of SortKey allows. Nothing if refused.
template <class MakeKey>
std::optional<std::string> sized_key(MakeKey make_key, size_t first_room = 0) {
  std::vector<uint8_t> out(first_room);
  collation::SortKey key = make_key(out);
  if (key.refusal != collation::Refusal::kNone) return std::nullopt;
  if (key.size > out.size()) {
    out = std::vector<uint8_t>(key.size);
    key = make_key(out);
    EXPECT_LE(key.size, out.size()) << "the room that was asked for is too little";
  }
  out.resize(key.size);
  EXPECT_EQ(std::ranges::count(out, 0), 0);
  return std::string(out.begin(), out.end());
}

struct Keyed {
  std::string key;
  std::string text;

  auto operator<=>(const Keyed&) const = default;
};

template <class Compare>
testing::AssertionResult agree(const Keyed& a, const Keyed& b, Compare compare) {
  const int by_key = sign(a.key.compare(b.key));
  const int native = sign(compare(a.text, b.text));
  if (by_key == native) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "keys give " << by_key << " and the library " << native << " for "
         << testing::PrintToString(a.text) << " and " << testing::PrintToString(b.text);
}

template <class Compare>
testing::AssertionResult all_pairs_agree(const std::vector<Keyed>& list, Compare compare) {
  for (size_t i = 0; i < list.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      if (auto result = agree(list[i], list[j], compare); !result) return result;
    }
  }
  return testing::AssertionSuccess();
}

template <class Compare>
testing::AssertionResult neighbours_agree(std::vector<Keyed> list, Compare compare) {
  std::ranges::sort(list);
  for (size_t i = 1; i < list.size(); ++i) {
    if (auto result = agree(list[i - 1], list[i], compare); !result) return result;
  }
  return testing::AssertionSuccess();
}

}  // namespace schottky::test
