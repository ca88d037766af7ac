// Reading and printing the pieces that PostgreSQL's text forms are made of.
#pragma once

#include <optional>
#include <string>

#include "../kernel/decimal.h"
#include "arena.h"

namespace schottky::library {

inline constexpr std::string_view kSpaces = " \t\n\r\f\v";

constexpr char ascii_lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + ('a' - 'A')) : letter;
}

// Steps through one value's text, less the space around it, and throws if it is not as expected.
class Scanner {
 public:
  // `expected` is for the message, such as "a date such as 2030-01-31".
  Scanner(std::string_view text, const char* expected);

  [[noreturn]] void refuse() const;
  void require(bool holds) const {
    if (!holds) refuse();
  }

  bool done() const { return rest_.empty(); }
  char peek() const { return done() ? '\0' : rest_.front(); }
  std::string_view rest() const { return rest_; }
  std::string_view take_rest() { return std::exchange(rest_, {}); }
  char next();

  // `word` is in lower case, and the text may be in any.
  bool take(std::string_view word);
  void expect(std::string_view word) { require(take(word)); }
  void skip_space() { take_any(kSpaces); }
  std::string_view take_any(std::string_view characters);
  std::string_view digits() { return take_any("0123456789"); }
  // Returns whether there was a minus.
  bool sign();

  // One digit or more, whose value is at most `most`.
  uint64_t number(uint64_t most, int base = 10);
  // What follows a point, if there is one, in units of ten to the minus `places`. None is dropped.
  int64_t fraction(size_t places);
  // Pairs of hex digits to the end of the text, with any of `separators` between them.
  ByteView hex(std::string_view separators, Arena& arena);

  // A column of a record or a bound of a range, up to one of `ends`. Empty if it is left out.
  std::optional<std::string_view> member(std::string_view ends, Arena& arena);

 private:
  std::string_view text_;
  std::string_view rest_;
  const char* expected_;
};

// With leading zeros up to `width`.
void append_number(std::string& out, uint64_t number, size_t width = 0, int base = 10);
void append_hex(std::string& out, ByteView bytes);
// With no exponent, as numeric prints it.
void append_decimal(std::string& out, const decimal::Parts& parts);

// A member of a container, in quotes if it is empty or has a space or one of `special`. Arrays
// escape a quote with a backslash, and records and ranges double it.
enum class Escape : uint8_t { kBackslash, kDoubled };
void append_member(std::string& out, std::string_view text, std::string_view special,
                   Escape escape);

}  // namespace schottky::library
