// Booleans, integers and floats.
#pragma once

#include <bit>
#include <limits>
#include <type_traits>

#include "kind.h"

namespace schottky::kind {

template <std::integral T>
struct Integer {
  using Value = T;
  using Bits = std::make_unsigned_t<T>;
  static constexpr size_t kPayloadSize = sizeof(T);
  static constexpr T kLeast = std::numeric_limits<T>::min();
  static constexpr T kGreatest = std::numeric_limits<T>::max();
  // The top bit of a signed type, and nothing of an unsigned one.
  static constexpr auto kBias = static_cast<Bits>(kLeast);

  [[gnu::always_inline]] static void write(Writer& out, T value) {
    out.big_endian<Bits>(static_cast<Bits>(value) ^ kBias);
  }
  static T read(Reader& in) { return static_cast<T>(in.big_endian<Bits>() ^ kBias); }
};

using Int8 = Integer<int8_t>;
using Int16 = Integer<int16_t>;
using Int32 = Integer<int32_t>;
using Int64 = Integer<int64_t>;
using Uint8 = Integer<uint8_t>;
using Uint16 = Integer<uint16_t>;
using Uint32 = Integer<uint32_t>;
using Uint64 = Integer<uint64_t>;

using Money = Int64;      // in the currency's smallest unit
using Lsn = Uint64;       // a position in the write-ahead log
using EnumRank = Uint32;  // a label's position, from 0

struct Int128 {
  __extension__ using Value = __int128;
  static constexpr size_t kPayloadSize = 16;
  static constexpr Value kMax = (Value{INT64_MAX} << 64) + UINT64_MAX;
  static constexpr Value kMin = -kMax - 1;

  static void write(Writer& out, Value value) {
    Int64::write(out, static_cast<int64_t>(value >> 64));
    Uint64::write(out, static_cast<uint64_t>(value));
  }
  static Value read(Reader& in) {
    const Value high = Int64::read(in);
    return high << 64 | Uint64::read(in);
  }
};

// A row's place in a table.
struct Tid {
  struct Value {
    uint32_t block;
    uint16_t offset;
  };
  static constexpr size_t kPayloadSize = 8;

  static void write(Writer& out, Value value) {
    Uint64::write(out, uint64_t{value.block} << 16 | value.offset);
  }
  static Value read(Reader& in) {
    const uint64_t position = Uint64::read(in);
    in.require(position >> 48 == 0, "a tid is out of range");
    return {static_cast<uint32_t>(position >> 16), static_cast<uint16_t>(position)};
  }
};

// A number of contrib's isn types: thirteen digits, and below them a bit that marks it invalid.
struct ProductNumber {
  struct Value {
    uint64_t digits;
    bool marked_invalid;
  };
  static constexpr size_t kPayloadSize = 8;
  static constexpr const char* kInvalid = "a product number is invalid";

  static void write(Writer& out, Value value) {
    Int64::write(out, static_cast<int64_t>(value.digits << 1 | (value.marked_invalid ? 1 : 0)));
  }
  static Value read(Reader& in) {
    const auto stored = static_cast<uint64_t>(Int64::read(in));
    in.require(stored >> 1 <= 9'999'999'999'999, kInvalid);
    return {stored >> 1, (stored & 1) != 0};
  }
};

struct Bool {
  using Value = bool;
  static constexpr size_t kPayloadSize = 1;

  static void write(Writer& out, bool value) { out.byte(value ? 1 : 0); }
  static bool read(Reader& in) {
    const uint8_t value = in.byte();
    in.require(value <= 1, "a boolean is neither 00 nor 01");
    return value == 1;
  }
};

// There is one zero and one NaN, and NaN sorts last. Only integer operations are used, so no
// floating-point mode or compiler flag can change a key.
template <std::floating_point T, std::unsigned_integral Bits>
struct Float {
  using Value = T;
  static constexpr size_t kPayloadSize = sizeof(T);
  static constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
  static constexpr Bits kInfinity = std::bit_cast<Bits>(std::numeric_limits<T>::infinity());
  static constexpr Bits kNanKey = ~Bits{0};

  static constexpr Bits key_of(Bits bits) {
    const Bits magnitude = bits & ~kSign;
    if (magnitude > kInfinity) return kNanKey;
    if (magnitude == 0) return kSign;
    return bits ^ (kSign | -(bits / kSign));
  }

  [[gnu::always_inline]] static void write(Writer& out, T value) {
    out.big_endian(key_of(std::bit_cast<Bits>(value)));
  }
  static T read(Reader& in) {
    const Bits key = in.big_endian<Bits>();
    if (key == kNanKey) return std::numeric_limits<T>::quiet_NaN();
    const Bits bits = key ^ (kSign | -(~key / kSign));
    in.require(key_of(bits) == key, "a float is a negative zero or an unusual NaN");
    return std::bit_cast<T>(bits);
  }
};

using Float32 = Float<float, uint32_t>;
using Float64 = Float<double, uint64_t>;

}  // namespace schottky::kind
