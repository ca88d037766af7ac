// Escaping, unescaping and complementing, written once for every vector path.
//
// One level of escaping turns 00 into 00 ff. It leaves ff alone, so `depth` levels turn 00 into
// 00 and `depth` times ff, and nested values are escaped in one pass with no buffer per level.
// The escaped side is XORed with `mask`. Depth 0 therefore only complements.
//
// No branch predictor can tell where zeros fall, so whole vectors are handled without asking. If
// each has at most one zero, as in random bytes, what follows the zero is copied a second time, to
// its proper place. If they have more, as in numbers, their bytes are shuffled.
#pragma once

#include <array>
#include <bit>

#include "bytes.h"
#include "long_run.h"
#include "order.h"
#include "short_run.h"
#include "simd.h"

namespace schottky::simd {

// How far a pass got through its input and its output.
struct Progress {
  const uint8_t* from;
  uint8_t* to;
};

// Shuffles work on groups of bytes, and are looked up by one bit for each byte of the group.
inline constexpr size_t kGroup = 8;
using Shuffle = std::array<uint8_t, 16>;

// Gives a marked byte kMarkedWidth lanes: none to drop it, or several to leave a gap after it.
template <size_t kBytes, size_t kMarkedWidth>
alignas(16) inline constexpr auto kShuffles = [] {
  std::array<Shuffle, size_t{1} << kBytes> table{};
  for (size_t marked = 0; marked < table.size(); ++marked) {
    table[marked].fill(kNoLane);
    size_t next = 0;
    for (size_t lane = 0; lane < kBytes; ++lane) {
      const size_t width = (marked >> lane & 1) != 0 ? kMarkedWidth : 1;
      if (width > 0) table[marked][next] = static_cast<uint8_t>(lane);
      next += width;
    }
  }
  return table;
}();

// Shuffles the complement of a group, so that once XORed with ~mask the gaps hold ff ^ mask.
template <class Isa, class Group>
[[gnu::always_inline]] inline void shuffle_group(const uint8_t* from, uint8_t* to,
                                                 const Shuffle& shuffle, uint8_t mask) {
  Group group;
  Vector16 picks;
  load(group, from);
  load(picks, shuffle.data());
  using Groups [[gnu::vector_size(16)]] = Group;
  auto lanes = ~Vector16(Groups{group});
  Isa::shuffle(lanes, picks);
  store(to, lanes ^ static_cast<uint8_t>(~mask));
}

// Up to this depth, one word holds a zero and its fill.
inline constexpr size_t kShallow = sizeof(uint64_t) - 1;

// Finds the zeros of some vectors, and returns whether each has one at most.
template <class Isa, size_t kCount>
[[gnu::always_inline]] inline bool find_sparse(const uint8_t* from, uint8_t zero,
                                               std::array<uint32_t, kCount>& zeros) {
  uint32_t crowded = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < kCount; ++i) {
    zeros[i] = matches<Isa>(from + i * sizeof(typename Isa::Vector), zero);
    crowded |= zeros[i] & (zeros[i] - 1);
  }
  return crowded == 0;
}

// The bytes of a vector up to and including its only zero, or all of them.
template <class Isa>
[[gnu::always_inline]] inline size_t through_zero(uint32_t zeros) {
  return 1 + std::countr_zero(zeros | 1U << (sizeof(typename Isa::Vector) - 1));
}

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
    constexpr ptrdiff_t kNearEnd = (kStride + 1) * kWidth;
    const uint8_t* const floor = from;
    prefetch_start(from, end);

    const auto expand_next = [&](ptrdiff_t overlap) __attribute__((always_inline)) {
      const uint32_t zeros = matches<Isa>(from - overlap, 0);
      const auto size =
          static_cast<ptrdiff_t>(kWidth - overlap + depth * std::popcount(zeros >> overlap));
      if (to_end - to < size + 16) return false;
      to += size;
      expand<Isa>(from - overlap, zeros, to - kWidth - depth * std::popcount(zeros), depth, mask);
      from += kWidth - overlap;
      return true;
    };

    for (size_t vectors = kStride; vectors == kStride;) {
      while (expand_sparse<Isa, kStride>(from, end, to, to_end, depth, mask)) {
      }
      while (end - from < kNearEnd && expand_sparse<Isa, 1>(from, end, to, to_end, depth, mask)) {
      }
      for (vectors = 0; vectors < kStride && end - from >= kWidth && expand_next(0);) ++vectors;
    }
    // The last vector overlaps bytes that are done.
    if (from < end && end - from < kWidth && from > floor) expand_next(kWidth - (end - from));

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

  // Escapes some vectors, if each has at most one zero. Reads and writes one vector past them.
  template <class Isa, size_t kCount>
  [[gnu::always_inline]] static bool expand_sparse(const uint8_t*& from, const uint8_t* end,
                                                   uint8_t*& to, const uint8_t* to_end,
                                                   size_t depth, uint8_t mask) {
    constexpr size_t kWidth = sizeof(typename Isa::Vector);
    constexpr ptrdiff_t kRead = (kCount + 1) * kWidth;
    constexpr ptrdiff_t kWritten = kRead + kCount * kShallow;
    if (end - from < kRead || to_end - to < kWritten || depth > kShallow) return false;
    std::array<uint32_t, kCount> zeros;
    if (!find_sparse<Isa>(from, 0, zeros)) return false;
#pragma GCC unroll 4
    for (const uint32_t zero : zeros) {
      const size_t head = through_zero<Isa>(zero);
      copy_vector<Isa>(from, to, mask);
      store(to + head, ~widen_mask<uint64_t>(mask));
      to += depth * std::popcount(zero);
      copy_vector<Isa>(from + head, to + head, mask);
      from += kWidth;
      to += kWidth;
    }
    return true;
  }

  template <class Isa, class Group, size_t kDepth>
  [[gnu::always_inline]] static void expand_groups(const uint8_t* from, uint32_t zeros, uint8_t* to,
                                                   uint8_t mask) {
    constexpr auto& kTable = kShuffles<sizeof(Group), 1 + kDepth>;
#pragma GCC unroll 8
    for (size_t at = 0; at < sizeof(typename Isa::Vector); at += sizeof(Group)) {
      const uint32_t marked = (zeros >> at) % kTable.size();
      shuffle_group<Isa, Group>(from + at, to, kTable[marked], mask);
      to += sizeof(Group) + kDepth * std::popcount(marked);
    }
  }

  // Escapes one vector. May write up to 16 bytes past its output.
  template <class Isa>
  [[gnu::always_inline]] static void expand(const uint8_t* from, uint32_t zeros, uint8_t* to,
                                            size_t depth, uint8_t mask) {
    constexpr size_t kWidth = sizeof(typename Isa::Vector);
    if (depth == 1) {
      expand_groups<Isa, uint64_t, 1>(from, zeros, to, mask);
    } else if (zeros == 0 || depth == 0) {
      copy_vector<Isa>(from, to, mask);
    } else if (depth == 2) {
      expand_groups<Isa, uint32_t, 2>(from, zeros, to, mask);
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
      if (contract_sparse<Isa, kStride>(from, end, to, to_end, depth, mask)) continue;
      if (depth == 1 && to_end - to >= kBlock + 16 && contract<Isa>(from, to, mask)) continue;
      for (const uint8_t* const block_end = from + kBlock; from < block_end;) {
        if (!take_run(floor, from, end, to, to_end, depth, mask)) return {from, to};
      }
    }
    while (contract_sparse<Isa, 1>(from, end, to, to_end, depth, mask)) {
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

  // Unescapes some vectors, if each has at most one zero and all of its fill.
  template <class Isa, size_t kCount>
  [[gnu::always_inline]] static bool contract_sparse(const uint8_t*& from, const uint8_t* end,
                                                     uint8_t*& to, const uint8_t* to_end,
                                                     size_t depth, uint8_t mask) {
    constexpr size_t kWidth = sizeof(typename Isa::Vector);
    constexpr ptrdiff_t kTouched = (kCount + 1) * kWidth;
    if (end - from < kTouched || to_end - to < kTouched || depth > kShallow) return false;
    std::array<uint32_t, kCount> zeros;
    if (!find_sparse<Isa>(from, mask, zeros)) return false;

    const uint64_t fill = (uint64_t{2} << depth) - 2;
    uint64_t missing = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < kCount; ++i) {
      missing |= zeros[i] * fill & ~uint64_t{matches<Isa>(from + i * kWidth, ~mask)};
    }
    if (missing != 0) return false;

#pragma GCC unroll 4
    for (const uint32_t zero : zeros) {
      const size_t head = through_zero<Isa>(zero);
      const size_t gap = depth * std::popcount(zero);
      copy_vector<Isa>(from, to, mask);
      copy_vector<Isa>(from + head + gap, to + head, mask);
      from += kWidth;
      to += kWidth - gap;
    }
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
        shuffle_group<Isa, uint64_t>(from, to, kShuffles<kGroup, 0>[marked], mask);
        to += kGroup - std::popcount(marked);
      }
    }
    from += carry;
    return true;
  }
};

// Passes over whole vectors for as long as all their zeros are escaped, and stops at one that is
// not.
struct SkipEscaped {
  template <class Isa>
  [[gnu::always_inline]] static const uint8_t* run(const uint8_t* from, const uint8_t* end,
                                                   size_t depth, uint8_t mask) {
    constexpr size_t kWidth = sizeof(typename Isa::Vector);
    for (; static_cast<size_t>(end - from) >= kWidth + depth; from += kWidth) {
      uint32_t filled = UINT32_MAX;
      for (size_t i = 1; i <= depth; ++i) filled &= matches<Isa>(from + i, ~mask);
      const uint32_t bare = matches<Isa>(from, mask) & ~filled;
      if (bare != 0) return from + std::countr_zero(bare);
    }
    return from;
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
