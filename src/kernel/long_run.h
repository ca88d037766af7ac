// Copying many bytes up to the first of a given value, written once for every vector path.
#pragma once

#include <algorithm>
#include <bit>

#include "simd.h"

namespace schottky::simd {

// Long runs without a zero are tested this many vectors at a time.
inline constexpr size_t kStride = 4;

// A loop that does much for each byte cannot run far enough ahead to overlap its cache misses.
// Further on, the processor has noticed the pattern.
[[gnu::always_inline]] inline void prefetch_start(const uint8_t* from, const uint8_t* end) {
  constexpr ptrdiff_t kLine = 64;
  const ptrdiff_t size = std::min(end - from, 16 * kLine);
  for (ptrdiff_t at = kLine; at < size; at += kLine) __builtin_prefetch(from + at);
}

// Copies kCount vectors, XORed with `mask`, unless one of their bytes is `stop`.
template <class Isa, size_t kCount>
[[gnu::always_inline]] inline bool copy_unless(uint8_t stop, const uint8_t* from, uint8_t* to,
                                               uint8_t mask) {
  using Vector = typename Isa::Vector;
  Vector lanes[kCount];
  Vector found{};
#pragma GCC unroll 4
  for (size_t i = 0; i < kCount; ++i) {
    load(lanes[i], from + i * sizeof(Vector));
    found |= Vector(lanes[i] == stop);
  }
  if (Isa::bits(found) != 0) return false;
#pragma GCC unroll 4
  for (size_t i = 0; i < kCount; ++i) store(to + i * sizeof(Vector), Vector(lanes[i] ^ mask));
  return true;
}

template <class Isa>
[[gnu::always_inline]] inline void copy_vector(const uint8_t* from, uint8_t* to, uint8_t mask) {
  typename Isa::Vector lanes;
  load(lanes, from);
  lanes ^= mask;
  store(to, lanes);
}

// Copies kCount vectors at a time until some have a zero, and returns how many bytes came before
// those. `size` is that of kCount vectors or more.
template <class Isa, size_t kCount>
[[gnu::always_inline]] inline size_t copy_zero_free(const uint8_t* from, size_t size, uint8_t* to,
                                                    uint8_t mask) {
  constexpr size_t kStep = kCount * sizeof(typename Isa::Vector);
  const size_t last = size - kStep;
  size_t at = 0;
  for (; at < last; at += kStep) {
    if (!copy_unless<Isa, kCount>(0, from + at, to + at, mask)) return at;
  }
  // The last step overlaps bytes that are done.
  return copy_unless<Isa, kCount>(0, from + last, to + last, mask) ? size : at;
}

// Most values have no zero at all, and this is all that they need. `size` is kShortRun or more.
struct CopyZeroFree {
  template <class Isa>
  [[gnu::always_inline]] static size_t run(const uint8_t* from, size_t size, uint8_t* to,
                                           uint8_t mask) {
    return size < kStride * sizeof(typename Isa::Vector)
               ? copy_zero_free<Isa, 1>(from, size, to, mask)
               : copy_zero_free<Isa, kStride>(from, size, to, mask);
  }
};

// Copies the bytes before the first `stop`, and returns their count. `size` is kShortRun or more.
struct CopyRun {
  template <class Isa>
  [[gnu::always_inline]] static size_t run(const uint8_t* from, size_t size, uint8_t* to,
                                           uint8_t stop, uint8_t mask) {
    constexpr size_t kWidth = sizeof(typename Isa::Vector);
    constexpr size_t kBlock = kStride * kWidth;
    size_t at = 0;
    while (at + kBlock <= size && copy_unless<Isa, kStride>(stop, from + at, to + at, mask)) {
      at += kBlock;
    }
    for (; at < size; at += kWidth) {
      // The last vector overlaps bytes that are done.
      at = std::min(at, size - kWidth);
      const uint32_t found = matches<Isa>(from + at, stop);
      copy_vector<Isa>(from + at, to + at, mask);
      if (found != 0) return at + std::countr_zero(found);
    }
    return size;
  }
};

}  // namespace schottky::simd
