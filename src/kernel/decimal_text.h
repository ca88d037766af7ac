// Decimal numbers as text: [+-] digits [. digits] [e [+-] digits], Infinity or NaN.
#pragma once

#include <charconv>
#include <cstdlib>
#include <utility>

#include "decimal.h"

namespace schottky::kind {

// Reading gives plain notation for exponents up to kPlainExponent in size, and scientific notation
// beyond. It takes two bytes of scratch for each digit, plus kPlainExponent + 3.
struct Decimal {
  using Value = std::string_view;
  static constexpr int kPlainExponent = 20;

  // If `as_numeric`, it refuses what that type cannot hold.
  static void write(Writer& out, std::string_view text, bool as_numeric = false) {
    using decimal::Class;
    const bool negative = take_sign(text);
    if (text == "NaN") return write_class(out, Class::kNan);
    if (text == "Infinity") {
      return write_class(out, negative ? Class::kNegativeInfinity : Class::kInfinity);
    }

    const char* const start = text.data();
    const auto whole_digits = std::ssize(take_digits(text));
    const auto fraction_digits = take_one_of(text, ".") ? std::ssize(take_digits(text)) : 0;
    std::string_view mantissa(start, text.data() - start);
    const std::optional<int64_t> scale = parse_exponent(text, mantissa.size());
    if (whole_digits + fraction_digits == 0 || !scale) return out.fail("invalid decimal text");

    const size_t first = mantissa.find_first_not_of("0.");
    if (first == std::string_view::npos) return write_class(out, Class::kZero);
    const auto lead = whole_digits - static_cast<ptrdiff_t>(first);
    const int64_t exponent = *scale + (lead > 0 ? lead - 1 : lead);
    if (!std::in_range<int32_t>(exponent)) return out.fail("a decimal's exponent is too large");

    mantissa = mantissa.substr(first, mantissa.find_last_not_of("0.") + 1 - first);
    const size_t point = std::min(mantissa.find('.'), mantissa.size());
    const size_t digits = mantissa.size() - (point < mantissa.size() ? 1 : 0);
    if (as_numeric && !decimal::fits_numeric(static_cast<int32_t>(exponent), digits)) {
      return out.fail(decimal::kBeyondNumeric);
    }
    decimal::write_finite(out, negative, static_cast<int32_t>(exponent), [&] {
      write_digits(out, mantissa.substr(0, point), negative);
      write_digits(out, mantissa.substr(std::min(point + 1, mantissa.size())), negative);
    });
  }

  static std::string_view read(Reader& in) {
    const decimal::Parts parts = decimal::read(in);
    if (!in.ok()) return {};
    const size_t size = parts.digits.empty() ? 0 : parts.digits.size() + kPlainExponent + 3;
    return spell(parts, std::abs(int64_t{parts.exponent}) <= kPlainExponent,
                 in.allocate<char>(size));
  }

  // The room that spell() needs for plain notation.
  static size_t plain_size(const decimal::Parts& parts) {
    return parts.digits.size() + std::abs(int64_t{parts.exponent}) + 3;
  }

  static std::string_view spell(const decimal::Parts& parts, bool plain, std::span<char> room) {
    using decimal::Class;
    switch (parts.of) {
      case Class::kNegativeInfinity: return "-Infinity";
      case Class::kZero: return "0";
      case Class::kInfinity: return "Infinity";
      case Class::kNan: return "NaN";
      default: return format(parts, plain, room);
    }
  }

 private:
  static void write_digits(Writer& out, std::string_view digits, bool negative) {
    std::array<uint8_t, 256> chunk;
    while (!digits.empty()) {
      const size_t size = std::min(digits.size(), chunk.size());
      for (size_t i = 0; i < size; ++i) chunk[i] = decimal::digit_byte(digits[i] - '0', negative);
      out.raw(ByteView(chunk).first(size));
      digits.remove_prefix(size);
    }
  }

  static bool take_one_of(std::string_view& text, std::string_view choices) {
    if (text.empty() || choices.find(text.front()) == std::string_view::npos) return false;
    text.remove_prefix(1);
    return true;
  }

  // Returns whether the sign was a minus.
  static bool take_sign(std::string_view& text) {
    const bool negative = text.starts_with('-');
    take_one_of(text, "+-");
    return negative;
  }

  static std::string_view take_digits(std::string_view& text) {
    size_t count = 0;
    while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
    const std::string_view digits = text.substr(0, count);
    text.remove_prefix(count);
    return digits;
  }

  // Refuses an exponent that no mantissa of this length could bring back into range.
  static std::optional<int64_t> parse_exponent(std::string_view text, size_t mantissa_size) {
    if (text.empty()) return 0;
    if (!take_one_of(text, "eE")) return std::nullopt;
    const bool negative = take_sign(text);
    uint64_t size = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
    if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
    if (size > (uint64_t{1} << 31) + mantissa_size) return std::nullopt;
    return negative ? -static_cast<int64_t>(size) : static_cast<int64_t>(size);
  }

  static std::string_view format(const decimal::Parts& parts, bool plain, std::span<char> room) {
    if (room.empty()) return {};
    const int64_t top = plain ? parts.exponent : 0;
    const int64_t bottom = top + 1 - std::ssize(parts.digits);

    char* to = room.data();
    if (parts.of == decimal::Class::kNegative) *to++ = '-';
    for (int64_t power = std::max<int64_t>(top, 0); power >= std::min<int64_t>(bottom, 0);
         --power) {
      if (power == -1) *to++ = '.';
      const bool significant = power <= top && power >= bottom;
      *to++ = static_cast<char>('0' + (significant ? parts.digits[top - power] : 0));
    }
    if (!plain) {
      *to++ = 'e';
      to = std::to_chars(to, room.data() + room.size(), parts.exponent).ptr;
    }
    return {room.data(), static_cast<size_t>(to - room.data())};
  }
};

}  // namespace schottky::kind
