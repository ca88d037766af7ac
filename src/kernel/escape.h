// Escaping, unescaping and complementing, written once for every vector path.
//
// One level of escaping turns 00 into 00 ff. It leaves ff alone, so `depth` levels turn 00 into
// 00 and `depth` times ff, and nested values are escaped in one pass with no buffer per level.
// The escaped side is XORed with `mask`. Depth 0 therefore only complements.
#pragma once

#include <array>
#include <bit>

#include "order.h"
#include "short_run.h"
#include "simd.h"

namespace schottky::simd {

// How far a pass got through its input and its output.
struct Progress {
  const uint8_t* from;
  uint8_t* to;
};

// Shuffles work on groups of eight bytes, looked up by one bit for each byte.
inline constexpr size_t kGroup = 8;
using ShuffleTable = std::array<std::array<uint8_t, 16>, 256>;

template <bool kExpand>
consteval ShuffleTable make_shuffle_table() {
  ShuffleTable table{};
  for (size_t marked = 0; marked < table.size(); ++marked) {
    table[marked].fill(kNoLane);
    size_t next = 0;
    for (uint8_t lane = 0; lane < kGroup; ++lane) {
      const bool is_marked = (marked >> lane & 1) != 0;
      if (kExpand || !is_marked) table[marked][next++] = lane;
      if (kExpand && is_marked) ++next;
    }
  }
  return table;
}

alignas(16) inline constexpr ShuffleTable kGapAfterMarked = make_shuffle_table<true>();
alignas(16) inline constexpr ShuffleTable kDropMarked = make_shuffle_table<false>();

// Shuffles the complement of a group, so that once XORed with ~mask the gaps hold ff ^ mask.
template <class Isa>
[[gnu::always_inline]] inline void shuffle_group(const uint8_t* from, uint8_t* to,
                                                 const std::array<uint8_t, 16>& row, uint8_t mask) {
  uint64_t group;
  Vector16 picks;
  load(group, from);
  load(picks, row.data());
  auto lanes = ~Vector16(Halves{group, 0});
  Isa::shuffle(lanes, picks);
  store(to, lanes ^ static_cast<uint8_t>(~mask));
}

// Long runs without a zero are tested this many vectors at a time.
inline constexpr size_t kStride = 4;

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

// Copies the bytes before the first `stop`, and returns their count. `size` is kShortRun or more.
// Most values have no zero at all, and this is all that they need.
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

// Whether the zero at `at` has its `depth` fill bytes. If not, it starts a terminator or a fault.
inline bool is_escaped(const uint8_t* at, const uint8_t* end, size_t depth, uint8_t mask) {
  if (static_cast<size_t>(end - at) <= depth) return false;
  for (; depth > 0; --depth) {
    if ((at[depth] ^ mask) != 0xff) return false;
  }
  return true;
}

// Escapes as much of the input as fits, and never writes at or past to_end.
struct Escape {
  template <class Isa>
  [[gnu::always_inline]] static Progress run(const uint8_t* from, const uint8_t* end, uint8_t* to,
                                             uint8_t* to_end, size_t depth, uint8_t mask) {
    constexpr ptrdiff_t kWidth = sizeof(typename Isa::Vector);
    constexpr ptrdiff_t kBlock = kStride * kWidth;
    const uint8_t* const floor = from;

    for (;;) {
      while (end - from >= kBlock && to_end - to >= kBlock &&
             copy_unless<Isa, kStride>(0, from, to, mask)) {
        from += kBlock;
        to += kBlock;
      }
      // Vector by vector through a block that has zeros, or through the last whole vectors.
      size_t vectors = 0;
      for (; vectors < kStride && end - from >= kWidth; ++vectors, from += kWidth) {
        const uint32_t zeros = matches<Isa>(from, 0);
        const auto size = static_cast<ptrdiff_t>(kWidth + depth * std::popcount(zeros));
        if (to_end - to < size + 16) break;
        expand<Isa>(from, zeros, to, depth, mask);
        to += size;
      }
      if (vectors < kStride) break;
    }

    while (from < end) {
      const size_t run = std::min<size_t>(find_short(floor, from, end, 0), to_end - to);
      copy_short(from, run, to, mask);
      from += run;
      to += run;
      if (run == kShortRun) continue;
      if (from == end || static_cast<size_t>(to_end - to) <= depth) break;
      ++from;
      *to++ = mask;
      to = std::fill_n(to, depth, ~mask);
    }
    return {from, to};
  }

  // Escapes one vector. May write up to 16 bytes past its output.
  template <class Isa>
  [[gnu::always_inline]] static void expand(const uint8_t* from, uint32_t zeros, uint8_t* to,
                                            size_t depth, uint8_t mask) {
    constexpr size_t kWidth = sizeof(typename Isa::Vector);
    if (depth == 1) {
#pragma GCC unroll 4
      for (size_t at = 0; at < kWidth; at += kGroup) {
        const uint32_t marked = zeros >> at & 0xff;
        shuffle_group<Isa>(from + at, to, kGapAfterMarked[marked], mask);
        to += kGroup + std::popcount(marked);
      }
    } else if (zeros == 0 || depth == 0) {
      copy_vector<Isa>(from, to, mask);
    } else {
      std::fill_n(to, kWidth + depth * std::popcount(zeros), ~mask);
      for (size_t at = 0; at < kWidth; ++at) {
        *to = from[at] ^ mask;
        to += 1 + (zeros >> at & 1) * depth;
      }
    }
  }
};

// Unescapes until a zero that is not escaped, the end of the input, or a full output.
struct Unescape {
  template <class Isa>
  [[gnu::always_inline]] static Progress run(const uint8_t* from, const uint8_t* end, uint8_t* to,
                                             uint8_t* to_end, size_t depth, uint8_t mask) {
    constexpr ptrdiff_t kBlock = kStride * sizeof(typename Isa::Vector);
    const uint8_t* const floor = from;

    while (end - from > kBlock && to_end - to >= kBlock) {
      if (copy_unless<Isa, kStride>(mask, from, to, mask)) {
        from += kBlock;
        to += kBlock;
      } else if (depth != 1 || to_end - to < kBlock + 16 || !contract<Isa>(from, to, mask)) {
        const uint8_t* const block_end = from + kBlock;
        while (from < block_end) {
          if (!take_run(floor, from, end, to, to_end, depth, mask)) return {from, to};
        }
      }
    }
    while (take_run(floor, from, end, to, to_end, depth, mask)) {
    }
    return {from, to};
  }

  // Takes the bytes up to the next zero, and that zero. Returns whether there may be more.
  [[gnu::always_inline]] static bool take_run(const uint8_t* floor, const uint8_t*& from,
                                              const uint8_t* end, uint8_t*& to, uint8_t* to_end,
                                              size_t depth, uint8_t mask) {
    const size_t run = std::min<size_t>(find_short(floor, from, end, mask), to_end - to);
    copy_short(from, run, to, mask);
    from += run;
    to += run;
    if (run == kShortRun) return true;
    if (to == to_end || !is_escaped(from, end, depth, mask)) return false;
    *to++ = 0;
    from += 1 + depth;
    return true;
  }

  // Unescapes one block of depth 1, unless the value ends in it. Looks one byte past the block.
  template <class Isa>
  [[gnu::always_inline]] static bool contract(const uint8_t*& from, uint8_t*& to, uint8_t mask) {
    constexpr size_t kWidth = sizeof(typename Isa::Vector);
    uint32_t zeros[kStride];
    uint32_t unescaped = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < kStride; ++i) {
      zeros[i] = matches<Isa>(from + i * kWidth, mask);
      unescaped |= zeros[i] & ~matches<Isa>(from + i * kWidth + 1, ~mask);
    }
    if (unescaped != 0) return false;

    uint32_t carry = 0;
#pragma GCC unroll 4
    for (const uint32_t vector_zeros : zeros) {
      const uint32_t fills = vector_zeros << 1 | carry;
      carry = vector_zeros >> (kWidth - 1);
#pragma GCC unroll 4
      for (size_t at = 0; at < kWidth; at += kGroup, from += kGroup) {
        const uint32_t marked = fills >> at & 0xff;
        shuffle_group<Isa>(from, to, kDropMarked[marked], mask);
        to += kGroup - std::popcount(marked);
      }
    }
    from += carry;
    return true;
  }
};

struct CountZeros {
  template <class Isa>
  [[gnu::always_inline]] static size_t run(const uint8_t* from, const uint8_t* end) {
    constexpr ptrdiff_t kWidth = sizeof(typename Isa::Vector);
    size_t count = 0;
    for (; end - from >= kWidth; from += kWidth) count += std::popcount(matches<Isa>(from, 0));
    return count + std::count(from, end, 0);
  }
};

}  // namespace schottky::simd
