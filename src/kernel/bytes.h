// Small conversions between values and bytes.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <string_view>

#include "kernel/order.h"

namespace schottky {

inline ByteView to_bytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

inline std::string_view to_text(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// Converts to or from big-endian.
template <std::unsigned_integral T>
constexpr T swap_big_endian(T value) {
  if constexpr (std::endian::native == std::endian::big || sizeof(T) == 1) {
    return value;
  } else if constexpr (sizeof(T) == 2) {
    return __builtin_bswap16(value);
  } else if constexpr (sizeof(T) == 4) {
    return __builtin_bswap32(value);
  } else {
    return __builtin_bswap64(value);
  }
}

// A mask of 00 or ff, as wide as T.
template <std::unsigned_integral T>
constexpr T widen_mask(uint8_t mask) {
  return static_cast<T>(static_cast<int8_t>(mask));
}

// Whether every byte is ASCII, and none is zero.
inline bool is_plain_ascii(ByteView text) {
  uint8_t seen = 0;
  for (const uint8_t byte : text) seen |= byte | static_cast<uint8_t>(byte - 1);
  return seen < 0x80;
}

}  // namespace schottky
