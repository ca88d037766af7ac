// Searching and copying a few bytes without a loop or a call. Most fields are this short.
#pragma once

#include <algorithm>
#include <bit>

#include "simd.h"

namespace schottky::simd {

inline constexpr size_t kShortRun = 32;

// Copies the first and last sizeof(Word) bytes, which overlap unless `size` is twice that.
template <class Word>
[[gnu::always_inline]] inline bool copy_ends(const uint8_t* from, size_t size, uint8_t* to,
                                             uint8_t mask) {
  Word head;
  Word tail;
  load(head, from);
  load(tail, from + size - sizeof(Word));
  if constexpr (sizeof(Word) == sizeof(Vector16)) {
    store(to, head ^ mask);
    store(to + size - sizeof(Word), tail ^ mask);
    return Baseline::bits(Vector16((head == 0) | (tail == 0))) == 0;
  } else {
    constexpr Word kOnes = Word(-1) / 0xff;
    store(to, Word(head ^ kOnes * mask));
    store(to + size - sizeof(Word), Word(tail ^ kOnes * mask));
    // Only a zero byte, or one above it, gains its top bit when one is subtracted.
    return ((((head - kOnes) & ~head) | ((tail - kOnes) & ~tail)) & kOnes << 7) == 0;
  }
}

// Copies at most kShortRun bytes, XORed with `mask`. Returns whether none of them was zero.
[[gnu::always_inline]] inline bool copy_short(const uint8_t* from, size_t size, uint8_t* to,
                                              uint8_t mask) {
  if (size >= 16) return copy_ends<Vector16>(from, size, to, mask);
  if (size >= 8) return copy_ends<uint64_t>(from, size, to, mask);
  if (size >= 4) return copy_ends<uint32_t>(from, size, to, mask);
  if (size >= 2) return copy_ends<uint16_t>(from, size, to, mask);
  return size == 0 || copy_ends<uint8_t>(from, size, to, mask);
}

// How many bytes from `from` on differ from `wanted`, up to kShortRun or `end`.
// Anything in [floor, end) may be read.
[[gnu::always_inline]] inline size_t find_short(const uint8_t* floor, const uint8_t* from,
                                                const uint8_t* end, uint8_t wanted) {
  const size_t size = std::min<size_t>(end - from, kShortRun);
  const uint8_t* first = floor;
  uint64_t found = 0;
  if (end - floor >= 16) [[likely]] {
    // Near the end the two vectors slide back, over bytes already seen.
    first = std::min(from, end - 16);
    const uint8_t* second = std::min(from + 16, end - 16);
    found = matches<Baseline>(first, wanted) | matches<Baseline>(second, wanted)
                                                   << (second - first);
  } else if (end - floor >= 8) {
    uint64_t head;
    uint64_t tail;
    load(head, floor);
    load(tail, end - 8);
    const uint32_t bits = Baseline::bits(Vector16(Vector16(Halves{head, tail}) == wanted));
    found = (bits & 0xff) | bits >> 8 << (end - 8 - floor);
  } else {
    for (const uint8_t* at = from; at < end; ++at) found |= uint64_t{*at == wanted} << (at - floor);
  }
  return std::countr_zero(found >> (from - first) | uint64_t{1} << size);
}

}  // namespace schottky::simd
