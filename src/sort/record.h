// The unit that is sorted, a key and an opaque row, and its layout in memory.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "kernel/bytes.h"

namespace schottky::sort {

// Keys are read in whole words, so this many bytes after the end of each must be readable.
inline constexpr size_t kSlack = 40;

template <class T>
T load(const uint8_t* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

inline size_t common_prefix(ByteView a, ByteView b) {
  const size_t limit = std::min(a.size(), b.size());
  for (size_t at = 0; at < limit; at += sizeof(uint64_t)) {
    const uint64_t difference = load<uint64_t>(a.data() + at) ^ load<uint64_t>(b.data() + at);
    if (difference != 0)
      return std::min(limit, at + std::countl_zero(swap_big_endian(difference)) / 8);
  }
  return limit;
}

// Whether a < b, given the length of their common prefix.
inline bool precedes(ByteView a, ByteView b, size_t common) {
  return common < b.size() && (common == a.size() || a[common] < b[common]);
}

// Sizes are written seven bits to a byte, since a fixed header would be a large part of most rows.
inline constexpr size_t kLongestVarint = 10;

inline size_t varint_size(size_t value) {
  size_t size = 1;
  for (; value >= 0x80; value >>= 7) ++size;
  return size;
}

inline void put_varint(uint8_t*& to, size_t value) {
  for (; value >= 0x80; value >>= 7) *to++ = value | 0x80;
  *to++ = value;
}

inline size_t get_varint(const uint8_t*& from) {
  size_t value = *from++;
  if (value < 0x80) [[likely]] {
    return value;
  }
  value &= 0x7f;
  for (int shift = 7;; shift += 7) {
    const size_t byte = *from++;
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
}

// Stored as the two sizes, the key and the row, with no padding.
struct Record {
  ByteView key;
  ByteView row;

  static size_t stored_size(size_t key_size, size_t row_size) {
    return varint_size(key_size) + varint_size(row_size) + key_size + row_size;
  }

  // Writes the sizes and returns the place for the key and the row.
  static uint8_t* open(uint8_t* to, size_t key_size, size_t row_size) {
    put_varint(to, key_size);
    put_varint(to, row_size);
    return to;
  }

  static Record at(const uint8_t* from) {
    const size_t key_size = get_varint(from);
    const size_t row_size = get_varint(from);
    return {{from, key_size}, {from + key_size, row_size}};
  }

  const uint8_t* end() const { return row.data() + row.size(); }
};

// Starts to fetch a stored record, which seldom lies within one cache line.
inline void prefetch_record(const uint8_t* record) {
  __builtin_prefetch(record);
  __builtin_prefetch(record + 64);
}

}  // namespace schottky::sort
