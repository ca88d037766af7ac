// A position in PostgreSQL's write-ahead log.
#pragma once

#include <array>
#include <cstdio>

#include "export/base/error.h"
#include "export/base/text.h"

namespace schottky::exporter {

using Lsn = std::uint64_t;

// As the type pg_lsn has it: 0/16B3748.
inline std::string format_lsn(Lsn lsn) {
  std::array<char, sizeof "FFFFFFFF/FFFFFFFF"> text{};
  std::snprintf(text.data(), text.size(), "%X/%X", static_cast<std::uint32_t>(lsn >> 32),
                static_cast<std::uint32_t>(lsn));
  return text.data();
}

inline Lsn parse_lsn(std::string_view text) {
  const std::size_t slash = text.find('/');
  const auto high = parse_number<std::uint32_t>(text.substr(0, slash), 16);
  const auto low = parse_number<std::uint32_t>(text.substr(slash + 1), 16);
  if (slash == std::string_view::npos || !high || !low) {
    throw Error("\"" + std::string(text) + "\" is not a position in the WAL");
  }
  return Lsn{*high} << 32 | *low;
}

}  // namespace schottky::exporter
