// Bytes as text: hex, and the fields of COPY's text format.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace schottky::exporter {

void append_hex(std::string& out, std::string_view bytes);
std::string to_hex(std::string_view bytes);

// Replaces `out`. Returns false unless `digits` is pairs of hex digits.
bool from_hex(std::string_view digits, std::string& out);

// `\x00ff`, as PostgreSQL writes a bytea.
inline std::string to_bytea(std::string_view bytes) { return "\\x" + to_hex(bytes); }

// Escapes what would end a field or a line. NULL is `\N`.
void append_copy_field(std::string& out, std::optional<std::string_view> field);

// item(0), item(1) and so on, with commas between them.
template <typename Item>
std::string joined(std::size_t count, Item item) {
  std::string list;
  for (std::size_t i = 0; i < count; ++i) list.append(i == 0 ? "" : ", ").append(item(i));
  return list;
}

// Of ASCII letters.
std::string lowercase(std::string text);

// Nothing unless all of `text` is a number that the type can hold.
template <typename Number>
std::optional<Number> parse_number(std::string_view text, int base = 10) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

// "1 row", "2 rows".
std::string count_of_rows(std::uint64_t count);

}  // namespace schottky::exporter
