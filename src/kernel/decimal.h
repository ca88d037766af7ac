// The layout of decimal numbers of any size, apart from how their digits are spelled.
#pragma once

#include "numbers.h"

namespace schottky::decimal {

enum class Class : uint8_t { kNegativeInfinity, kNegative, kZero, kPositive, kInfinity, kNan };

constexpr bool is_finite(Class of) { return of >= Class::kNegative && of <= Class::kPositive; }

// How many digits follow the point.
constexpr int64_t scale_of(int32_t exponent, size_t digits) {
  return std::max<int64_t>(0, static_cast<int64_t>(digits) - 1 - exponent);
}

// The type numeric holds 131,072 digits before the point and 16,383 after it.
inline constexpr const char* kBeyondNumeric = "a decimal is beyond the range of numeric";
constexpr bool fits_numeric(int32_t exponent, size_t digits) {
  return exponent < 131'072 && scale_of(exponent, digits) <= 16'383;
}

// A negative number complements its magnitude.
constexpr uint8_t sign_mask(bool negative) { return negative ? 0xff : 0; }
constexpr uint8_t digit_byte(unsigned digit, bool negative) {
  return static_cast<uint8_t>(digit + 1) ^ sign_mask(negative);
}

// For the classes that have no digits.
inline void write_class(Writer& out, Class of) { out.byte(static_cast<uint8_t>(of)); }

// `exponent` is the power of ten of the first digit. `write_digits` writes each digit_byte(),
// with no zeros at either end.
template <class WriteDigits>
void write_finite(Writer& out, bool negative, int32_t exponent, WriteDigits write_digits) {
  write_class(out, negative ? Class::kNegative : Class::kPositive);
  kind::Int32::write(out, negative ? ~exponent : exponent);
  write_digits();
  out.byte(sign_mask(negative));
}

struct Parts {
  Class of;
  int32_t exponent;
  ByteView digits;  // each 0 to 9; empty unless kNegative or kPositive
};

inline Parts read(Reader& in) {
  const auto of = static_cast<Class>(in.byte());
  in.require(of <= Class::kNan, "a decimal has an unknown class");
  if (of != Class::kNegative && of != Class::kPositive) return {of, 0, {}};

  const bool negative = of == Class::kNegative;
  const int32_t exponent = kind::Int32::read(in);
  const Buffer digits = in.until(sign_mask(negative));
  uint8_t largest = 0;
  for (uint8_t& digit : digits) {
    digit = static_cast<uint8_t>((digit ^ sign_mask(negative)) - 1);
    largest = std::max(largest, digit);
  }
  in.require(largest <= 9, "a decimal has an invalid digit");
  in.require(!digits.empty() && digits.front() != 0 && digits.back() != 0,
             "a decimal is padded with zeros");
  return {of, negative ? ~exponent : exponent, digits};
}

inline Parts read_numeric(Reader& in) {
  const Parts parts = read(in);
  in.require(fits_numeric(parts.exponent, parts.digits.size()), kBeyondNumeric);
  return parts;
}

}  // namespace schottky::decimal
