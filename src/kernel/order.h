// The four orders of a field, and the outcomes of building and decoding.
#pragma once

#include <cstdint>
#include <span>

namespace schottky {

inline constexpr int kFormatVersion = 1;

using ByteView = std::span<const uint8_t>;
using Buffer = std::span<uint8_t>;

enum class Order : uint8_t { kAscNullsLast, kAscNullsFirst, kDescNullsLast, kDescNullsFirst };

enum class Status : uint8_t { kOk, kShortBuffer, kInvalidOrder, kInvalidValue, kMalformedKey };

constexpr Order make_order(bool descending, bool nulls_first) {
  return static_cast<Order>((descending ? 2 : 0) + (nulls_first ? 1 : 0));
}

constexpr bool is_valid(Order order) { return order <= Order::kDescNullsFirst; }
constexpr bool is_descending(Order order) { return (static_cast<uint8_t>(order) & 2) != 0; }
constexpr bool is_nulls_first(Order order) { return (static_cast<uint8_t>(order) & 1) != 0; }

constexpr uint8_t present_tag(Order order) { return is_nulls_first(order) ? 1 : 0; }
constexpr uint8_t null_tag(Order order) { return is_nulls_first(order) ? 0 : 1; }

// What every payload byte is XORed with.
constexpr uint8_t payload_mask(Order order) { return is_descending(order) ? 0xff : 0; }

}  // namespace schottky
