#include "spelling.h"

#include "../kernel/decimal_text.h"
#include "json.h"

namespace schottky::library {

Scanner::Scanner(std::string_view text, const char* expected)
    : text_(text), rest_(text.substr(0, text.find_last_not_of(kSpaces) + 1)), expected_(expected) {
  skip_space();
}

void Scanner::refuse() const {
  throw Error(Fault::kValue, excerpt(text_) + " is not " + expected_);
}

char Scanner::next() {
  require(!done());
  const char first = rest_.front();
  rest_.remove_prefix(1);
  return first;
}

bool Scanner::take(std::string_view word) {
  if (!std::ranges::equal(rest_.substr(0, word.size()), word, {}, ascii_lower)) return false;
  rest_.remove_prefix(word.size());
  return true;
}

std::string_view Scanner::take_any(std::string_view characters) {
  const std::string_view taken = rest_.substr(0, rest_.find_first_not_of(characters));
  rest_.remove_prefix(taken.size());
  return taken;
}

bool Scanner::sign() { return !take("+") && take("-"); }

uint64_t Scanner::number(uint64_t most, int base) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, base);
  require(error == std::errc() && value <= most);
  rest_.remove_prefix(end - rest_.data());
  return value;
}

int64_t Scanner::fraction(size_t places) {
  const std::string_view given = take(".") ? digits() : "";
  if (given.find_first_not_of('0', places) != std::string_view::npos) {
    throw Error(Fault::kValue, excerpt(text_) + " has more than " + std::to_string(places) +
                                   " digits after the point; round it first");
  }
  int64_t value = 0;
  for (size_t i = 0; i < places; ++i) value = 10 * value + (i < given.size() ? given[i] - '0' : 0);
  return value;
}

ByteView Scanner::hex(std::string_view separators, Arena& arena) {
  const Buffer bytes = arena.allocate<uint8_t>(rest_.size() / 2);
  size_t size = 0;
  for (take_any(separators); !done(); take_any(separators)) {
    const char* pair = rest_.data();
    require(rest_.size() >= 2 &&
            std::from_chars(pair, pair + 2, bytes[size++], 16).ptr == pair + 2);
    rest_.remove_prefix(2);
  }
  return bytes.first(size);
}

std::optional<std::string_view> Scanner::member(std::string_view ends, Arena& arena) {
  const auto at_end = [&] { return ends.find(peek()) != std::string_view::npos; };
  if (at_end()) return std::nullopt;
  std::string text;
  for (bool quoted = false; quoted || !at_end();) {
    const char letter = next();
    if (letter == '\\' || (letter == '"' && quoted && peek() == '"')) {
      text += next();
    } else if (letter == '"') {
      quoted = !quoted;
    } else {
      text += letter;
    }
  }
  return arena.text(text);
}

void append_number(std::string& out, uint64_t number, size_t width, int base) {
  std::array<char, 24> digits;
  const size_t size = std::to_chars(digits.begin(), digits.end(), number, base).ptr - digits.data();
  if (size < width) out.append(width - size, '0');
  out.append(digits.data(), size);
}

void append_hex(std::string& out, ByteView bytes) {
  size_t at = out.size();
  out.resize(at + 2 * bytes.size());
  for (const uint8_t byte : bytes) {
    out[at++] = "0123456789abcdef"[byte >> 4];
    out[at++] = "0123456789abcdef"[byte & 0xf];
  }
}

void append_decimal(std::string& out, const decimal::Parts& parts) {
  if (parts.digits.empty()) {
    out += kind::Decimal::spell(parts, true, {});
    return;
  }
  const size_t start = out.size();
  const size_t end = start + kind::Decimal::plain_size(parts);
  require_within_limit(end);
  out.resize(end);
  out.resize(start + kind::Decimal::spell(parts, true, std::span(out).subspan(start)).size());
}

void append_member(std::string& out, std::string_view text, std::string_view special,
                   Escape escape) {
  const auto has = [&](std::string_view any) { return text.find_first_of(any) != text.npos; };
  const bool reads_as_null = escape == Escape::kBackslash &&
                             std::ranges::equal(text, std::string_view("null"), {}, ascii_lower);
  require_within_limit(out.size() + text.size());
  if (!text.empty() && !reads_as_null && !has("\"\\") && !has(special) && !has(kSpaces)) {
    out += text;
    return;
  }
  out += '"';
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') out += escape == Escape::kDoubled ? letter : '\\';
    out += letter;
  }
  out += '"';
}

}  // namespace schottky::library
