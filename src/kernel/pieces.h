// Counts and terminated strings, of which the layouts of documents and vectors are made.
#pragma once

#include "kind.h"

namespace schottky {

// A count is one byte if it is small, and otherwise its size and then its bytes.
// `mask` is ff where larger counts come first.
inline constexpr uint8_t kLongCount = 0xf0;

inline void write_count(Writer& out, uint32_t count, uint8_t mask = 0) {
  if (count < kLongCount) return out.byte((count + 1) ^ mask);
  const int size = 4 - std::countl_zero(count) / 8;
  out.byte((kLongCount + size) ^ mask);
  for (int shift = 8 * (size - 1); shift >= 0; shift -= 8) out.byte((count >> shift) ^ mask);
}

inline uint32_t read_count(Reader& in, uint8_t mask = 0) {
  constexpr const char* kInvalid = "a count is invalid";
  const uint8_t first = in.byte() ^ mask;
  in.require(first != 0 && first <= kLongCount + sizeof(uint32_t), kInvalid);
  if (first <= kLongCount) return first - 1;
  uint32_t count = 0;
  for (int i = kLongCount; i < first; ++i) {
    count = count << 8 | static_cast<uint8_t>(in.byte() ^ mask);
    in.require(count != 0, kInvalid);
  }
  in.require(count >= kLongCount, kInvalid);
  return count;
}

inline constexpr const char* kCountTooLarge = "a count is larger than the key";

// A count of things that each take a byte or more, so a short key cannot ask for much memory.
inline uint32_t read_member_count(Reader& in) {
  const uint32_t count = read_count(in);
  in.require(count <= in.remaining(), kCountTooLarge);
  return count;
}

// A string that has no zero in it, and then a zero. Reader::until(0) reads it.
inline void write_terminated(Writer& out, ByteView text) {
  out.raw(text);
  out.byte(0);
}

// The order in which jsonb and hstore store their keys.
inline bool is_stored_before(ByteView left, ByteView right) {
  if (left.size() != right.size()) return left.size() < right.size();
  return to_text(left) < to_text(right);
}

}  // namespace schottky
