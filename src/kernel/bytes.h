// Small conversions between values and bytes.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <string_view>

#include "order.h"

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
  // Only a zero byte, or one above it, gains its top bit when one is subtracted.
  constexpr uint64_t kOnes = UINT64_MAX / 0xff;
  uint64_t seen = 0;
  const auto see_word = [&](size_t at) {
    uint64_t word;
    std::memcpy(&word, text.data() + at, sizeof word);
    seen |= word | (word - kOnes);
  };
  if (text.size() < sizeof seen) {
    for (const uint8_t byte : text) seen |= byte | static_cast<uint8_t>(byte - 1);
  } else {
    for (size_t at = 0; at < text.size() - sizeof seen; at += sizeof seen) see_word(at);
    see_word(text.size() - sizeof seen);
  }
  return (seen & kOnes << 7) == 0;
}

}  // namespace schottky
