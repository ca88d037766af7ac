// Converts between UTF-8, in which values cross the interface, and the encoding that keys hold.
#pragma once

#include <optional>
#include <string>

#include "../kernel/reader.h"
#include "arena.h"

namespace schottky::library {

// Whether PostgreSQL would take it as text: well formed, and without a zero byte.
bool is_long_utf8(ByteView text);
inline bool is_utf8(ByteView text) { return is_plain_ascii(text) || is_long_utf8(text); }

[[noreturn]] void refuse_utf8();
inline constexpr const char* kInvalidText = "text is not valid in the database's encoding";

class Encoding {
 public:
  // Takes PostgreSQL's name for it.
  explicit Encoding(std::string_view name);

  // SQL_ASCII, which gives bytes no meaning, is taken to hold UTF-8.
  bool holds_utf8() const { return holds_utf8_; }
  std::string_view name() const { return name_; }

  // Each result is either the argument or is in `room`.
  ByteView from_utf8(std::string_view text, std::string& room) const;
  std::optional<std::string_view> to_utf8(ByteView stored, std::string& room) const;

  // For text that was read from a key, which is malformed if the text is.
  std::string_view read(Reader& in, ByteView stored, Arena& arena) const;

 private:
  std::string_view name_;
  // ICU's name for it, or nullptr if ICU has no table that agrees with the server's.
  const char* converter_;
  bool holds_utf8_;
};

}  // namespace schottky::library
