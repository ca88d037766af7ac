// Bytes as text: hex, and the fields of COPY's text format.
#include "export/base/text.h"

#include <cctype>

namespace schottky::exporter {

void append_hex(std::string& out, std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  out.resize(out.size() + 2 * bytes.size());
  char* digit = out.data() + out.size() - 2 * bytes.size();
  for (const unsigned char byte : bytes) {
    *digit++ = kDigits[byte >> 4];
    *digit++ = kDigits[byte & 15];
  }
}

std::string to_hex(std::string_view bytes) {
  std::string digits;
  append_hex(digits, bytes);
  return digits;
}

bool from_hex(std::string_view digits, std::string& out) {
  if (digits.size() % 2 != 0) return false;
  out.resize(digits.size() / 2);
  const char* pair = digits.data();
  for (char& byte : out) {
    unsigned char value = 0;
    if (std::from_chars(pair, pair + 2, value, 16).ptr != pair + 2) return false;
    byte = static_cast<char>(value);
    pair += 2;
  }
  return true;
}

void append_copy_field(std::string& out, std::optional<std::string_view> field) {
  if (!field) {
    out += "\\N";
    return;
  }
  for (const char c : *field) {
    switch (c) {
      case '\\': out += "\\\\"; break;
      case '\t': out += "\\t"; break;
      case '\n': out += "\\n"; break;
      case '\r': out += "\\r"; break;
      default: out += c;
    }
  }
}

std::string lowercase(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

std::string count_of_rows(std::uint64_t count) {
  return std::to_string(count) + (count == 1 ? " row" : " rows");
}

}  // namespace schottky::exporter
