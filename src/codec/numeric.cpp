// Converts between numeric's groups of four digits and the key's one byte for each digit.
#include "codec/numeric.h"

#include "codec/families.h"

namespace schottky::codec {
namespace {

using decimal::Class;

// The first 16 bits of a stored numeric. Unless it is short or special, the weight follows.
constexpr uint16_t kFormMask = 0xc000;
constexpr uint16_t kLongNegative = 0x4000;
constexpr uint16_t kShort = 0x8000;
constexpr uint16_t kShortNegative = 0x2000;
constexpr uint16_t kNan = 0xc000;
constexpr uint16_t kInfinity = 0xd000;
constexpr uint16_t kNegativeInfinity = 0xf000;
constexpr int kShortScaleShift = 7;  // below the scale lies a signed weight
constexpr int kMaxShortScale = 63;
constexpr int kMaxShortWeight = 63;

constexpr int kGroupDigits = StoredNumeric::kDigitsPerGroup;

// The four digits of a group, one to a byte, the first in the top byte.
constexpr uint32_t spread_digits(uint32_t group) {
  const uint32_t pairs = (group / 100) << 16 | group % 100;
  const uint32_t tens = (pairs * 103 >> 10) & 0x000f000f;
  return tens << 8 | (pairs - 10 * tens);
}
static_assert(spread_digits(9073) == 0x09000703);

class NumericCodec final : public Codec {
  void encode(Writer& out, Datum value) override { write_numeric(out, pg::detoast(value)); }
  Datum decode(Reader& in) override {
    return PointerGetDatum(numeric_from(decimal::read_numeric(in)));
  }
};

}  // namespace

StoredNumeric::StoredNumeric(const varlena* value) {
  const ByteView stored = pg::bytes_of(value);
  groups_ = stored.data();
  const unsigned header = group(0);
  if ((header & kFormMask) == kFormMask) {
    of = header == kInfinity           ? Class::kInfinity
         : header == kNegativeInfinity ? Class::kNegativeInfinity
                                       : Class::kNan;
    return;
  }

  const bool is_short = (header & kShort) != 0;
  weight = is_short ? static_cast<int8_t>(header << 1) >> 1 : static_cast<int16_t>(group(1));
  const size_t header_size = is_short ? 2 : 4;
  groups_ += header_size;
  count = (stored.size() - header_size) / 2;
  const bool negative = (header & (is_short ? kShortNegative : kLongNegative)) != 0;
  of = count == 0 ? Class::kZero : negative ? Class::kNegative : Class::kPositive;
}

void write_numeric(Writer& out, const varlena* value) {
  const StoredNumeric number(value);
  if (number.count == 0) return decimal::write_class(out, number.of);

  const bool negative = number.of == Class::kNegative;
  const int leading_zeros = std::countl_zero(spread_digits(number.group(0))) / 8;
  const int trailing_zeros = std::countr_zero(spread_digits(number.group(number.count - 1))) / 8;
  const int exponent = kGroupDigits * (number.weight + 1) - 1 - leading_zeros;

  decimal::write_finite(out, negative, exponent, [&] {
    const auto sign = widen_mask<uint32_t>(decimal::sign_mask(negative));
    std::array<uint8_t, 64 * kGroupDigits> chunk;
    size_t skip = leading_zeros;
    for (size_t next = 0; next < number.count; skip = 0) {
      size_t size = 0;
      for (; next < number.count && size < chunk.size(); ++next, size += kGroupDigits) {
        const uint32_t digit_bytes = (spread_digits(number.group(next)) + 0x01010101) ^ sign;
        simd::store(&chunk[size], swap_big_endian(digit_bytes));
      }
      if (next == number.count) size -= trailing_zeros;
      out.raw(ByteView(chunk).subspan(skip, size - skip));
    }
  });
}

varlena* numeric_from(const decimal::Parts& parts) {
  // Shifts round down, where division would round towards zero.
  const int weight = parts.exponent >> 2;
  const size_t leading_zeros = kGroupDigits - 1 - (parts.exponent & 3);
  const size_t size = parts.digits.size();
  const size_t count = size == 0 ? 0 : (leading_zeros + size + kGroupDigits - 1) / kGroupDigits;
  const auto scale = static_cast<int>(decimal::scale_of(parts.exponent, size));
  const bool negative = parts.of == Class::kNegative;

  auto* value = static_cast<varlena*>(palloc(VARHDRSZ + (2 + count) * sizeof(uint16_t)));
  auto* to = reinterpret_cast<uint16_t*>(VARDATA(value));
  if (parts.of == Class::kNan) {
    *to++ = kNan;
  } else if (parts.of == Class::kInfinity || parts.of == Class::kNegativeInfinity) {
    *to++ = parts.of == Class::kInfinity ? kInfinity : kNegativeInfinity;
  } else if (scale <= kMaxShortScale && weight <= kMaxShortWeight && weight >= ~kMaxShortWeight) {
    *to++ = kShort | (negative ? kShortNegative : 0) | scale << kShortScaleShift | (weight & 0x7f);
  } else {
    *to++ = (negative ? kLongNegative : 0) | scale;
    *to++ = weight;
  }

  // An index before the first digit wraps around, and so reads as a zero too.
  const auto digit = [&](size_t index) { return index < size ? parts.digits[index] : 0; };
  for (size_t i = 0, at = -leading_zeros; i < count; ++i, at += kGroupDigits) {
    *to++ = 1000 * digit(at) + 100 * digit(at + 1) + 10 * digit(at + 2) + digit(at + 3);
  }
  SET_VARSIZE(value, reinterpret_cast<char*>(to) - reinterpret_cast<char*>(value));
  return value;
}

Codec* make_numeric(Resolver&, const Type&) { return pg::make<NumericCodec>(); }

}  // namespace schottky::codec
