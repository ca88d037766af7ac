// The two operations that portable vector types lack, for each instruction set, and the run-time
// choice among those sets. escape.h writes its algorithms once on top of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#if defined(__x86_64__)
#include <tmmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace schottky::simd {

using Vector16 [[gnu::vector_size(16)]] = uint8_t;
using Halves [[gnu::vector_size(16)]] = uint64_t;
using Vector32 [[gnu::vector_size(32)]] = uint8_t;

// Vectors pass by reference: by value, their calling convention depends on the instruction set.
//   bits(lanes)            one bit for each lane, set if the lane is all ones
//   shuffle(lanes, picks)  replaces lane i by lane picks[i], or by zero for kNoLane
inline constexpr uint8_t kNoLane = 0x80;

struct Portable {
  using Vector = Vector16;
  static uint32_t bits(const Vector16& lanes) {
    uint32_t result = 0;
    for (int i = 0; i < 16; ++i) result |= (lanes[i] & 1U) << i;
    return result;
  }
  static void shuffle(Vector16& lanes, const Vector16& picks) {
    const Vector16 source = lanes;
    for (int i = 0; i < 16; ++i) lanes[i] = picks[i] == kNoLane ? 0 : source[picks[i]];
  }
};

#if defined(__x86_64__)
#define SCHOTTKY_NARROW gnu::target("ssse3,popcnt")
#define SCHOTTKY_WIDE gnu::target("avx2,bmi,popcnt")

// What every processor of the architecture has, and so needs no run-time choice.
struct Baseline : Portable {
  static uint32_t bits(const Vector16& lanes) { return _mm_movemask_epi8(__m128i(lanes)); }
};
struct Narrow : Baseline {
  [[SCHOTTKY_NARROW]] static void shuffle(Vector16& lanes, const Vector16& picks) {
    lanes = Vector16(_mm_shuffle_epi8(__m128i(lanes), __m128i(picks)));
  }
};
struct Wide : Narrow {
  using Vector = Vector32;
  [[SCHOTTKY_WIDE]] static uint32_t bits(const Vector32& lanes) {
    // _mm256_movemask_epi8, whose header would double the time to compile each file.
    using Chars [[gnu::vector_size(32)]] = char;
    return __builtin_ia32_pmovmskb256(Chars(lanes));
  }
};
#else
#define SCHOTTKY_NARROW
#define SCHOTTKY_WIDE

#if defined(__aarch64__)
struct Baseline : Portable {
  static uint32_t bits(const Vector16& lanes) {
    constexpr Vector16 kWeights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    const auto weighted = uint8x16_t(lanes & kWeights);
    return vaddv_u8(vget_low_u8(weighted)) | vaddv_u8(vget_high_u8(weighted)) << 8;
  }
  static void shuffle(Vector16& lanes, const Vector16& picks) {
    lanes = Vector16(vqtbl1q_u8(uint8x16_t(lanes), uint8x16_t(picks)));
  }
};
#else
using Baseline = Portable;
#endif
using Narrow = Baseline;
using Wide = Baseline;
#endif

// Each path needs more of the processor than the one before. All give the same bytes.
enum class Path : uint8_t { kPortable, kNarrow, kWide };

inline Path best_path() {
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("ssse3") || !__builtin_cpu_supports("popcnt")) return Path::kPortable;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi")) return Path::kWide;
#endif
  return Path::kNarrow;
}

// Tests set this to force a path. Until static initialisation reaches it, it is kPortable.
inline Path active_path = best_path();

template <class Algorithm, class... Arguments>
[[gnu::noinline]] auto run_portable(Arguments... arguments) {
  return Algorithm::template run<Portable>(arguments...);
}
template <class Algorithm, class... Arguments>
[[SCHOTTKY_NARROW, gnu::flatten, gnu::noinline]] auto run_narrow(Arguments... arguments) {
  return Algorithm::template run<Narrow>(arguments...);
}
template <class Algorithm, class... Arguments>
[[SCHOTTKY_WIDE, gnu::flatten, gnu::noinline]] auto run_wide(Arguments... arguments) {
  return Algorithm::template run<Wide>(arguments...);
}

#undef SCHOTTKY_NARROW
#undef SCHOTTKY_WIDE

// Calls Algorithm::run<Isa>, compiled for the active path.
template <class Algorithm, class... Arguments>
auto run(Arguments... arguments) {
  static constexpr decltype(&run_portable<Algorithm, Arguments...>) kByPath[] = {
      run_portable<Algorithm, Arguments...>, run_narrow<Algorithm, Arguments...>,
      run_wide<Algorithm, Arguments...>};
  return kByPath[static_cast<size_t>(active_path)](arguments...);
}

// With memcpy in its place, GCC moves some vectors in two halves.
template <class T>
struct [[gnu::packed, gnu::may_alias]] Unaligned {
  T value;
};

template <class T>
[[gnu::always_inline]] inline void load(T& value, const uint8_t* from) {
  value = reinterpret_cast<const Unaligned<T>*>(from)->value;
}

template <class T>
[[gnu::always_inline]] inline void store(uint8_t* to, const T& value) {
  reinterpret_cast<Unaligned<T>*>(to)->value = value;
}

// One bit for each byte of the vector at `from` that equals `wanted`.
template <class Isa>
[[gnu::always_inline]] inline uint32_t matches(const uint8_t* from, uint8_t wanted) {
  using Vector = typename Isa::Vector;
  Vector lanes;
  load(lanes, from);
  return Isa::bits(Vector(lanes == wanted));
}

}  // namespace schottky::simd
