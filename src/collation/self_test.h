// Checks the keys of probe strings against the comparison that they stand in for.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

#include "result.h"

namespace schottky::collation::detail {

struct Probe {
  std::string_view text;
  std::array<uint8_t, 64> key;
  size_t key_size;

  std::strong_ordering order(const Probe& other, bool deterministic) const {
    const auto by_key = std::lexicographical_compare_three_way(
        key.data(), key.data() + key_size, other.key.data(), other.key.data() + other.key_size);
    return std::is_eq(by_key) && deterministic ? text <=> other.text : by_key;
  }
};
static_assert(std::is_trivially_destructible_v<Probe>, "a comparison may longjmp over probes");

// Probes that are refused, or that `compare` cannot take, are left out.
template <size_t kMaxProbes, class MakeKey, class Compare>
Refusal check_probes(std::span<const std::string_view> texts, MakeKey make_key, Compare& compare,
                     bool deterministic) {
  std::array<Probe, kMaxProbes> storage;
  std::array<const Probe*, kMaxProbes> sorted;
  size_t count = 0;
  for (std::string_view text : texts) {
    Probe& probe = storage[count];
    const SortKey key = make_key(text, std::span<uint8_t>(probe.key));
    if (key.refusal != Refusal::kNone || key.size > probe.key.size()) continue;
    if (!std::optional<int>(compare(text, text))) continue;
    probe.text = text;
    probe.key_size = key.size;
    sorted[count++] = &probe;
  }
  if (count < 2) return Refusal::kFailedSelfTest;
  std::sort(sorted.begin(), sorted.begin() + count,
            [](const Probe* a, const Probe* b) { return std::is_lt(a->order(*b, true)); });

  // Every pair is checked, since the comparison may not be transitive.
  for (size_t stride = 1; stride < count; stride *= 8) {
    for (size_t i = stride; i < count; ++i) {
      const Probe& low = *sorted[i - stride];
      const Probe& high = *sorted[i];
      const std::optional<int> native = compare(low.text, high.text);
      if (native && (*native <=> 0) != low.order(high, deterministic)) {
        return Refusal::kFailedSelfTest;
      }
    }
  }
  return Refusal::kNone;
}

}  // namespace schottky::collation::detail
