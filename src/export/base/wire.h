// Big-endian numbers and strings, as PostgreSQL's protocols have them.
#pragma once

#include <concepts>
#include <string>
#include <string_view>

#include "export/base/error.h"

namespace schottky::exporter {

template <std::unsigned_integral Number>
std::string big_endian(Number number) {
  std::string bytes(sizeof number, '\0');
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte, number >>= 8) {
    *byte = static_cast<char>(number);
  }
  return bytes;
}

// Each call consumes what it returns.
class WireReader {
 public:
  explicit WireReader(std::string_view bytes = {}) : rest_(bytes) {}

  std::string_view bytes(std::size_t size) {
    if (size > rest_.size()) throw Error("a message or record is cut short");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  char byte() { return bytes(1).front(); }

  template <std::unsigned_integral Number>
  Number number() {
    Number number = 0;
    for (const unsigned char byte : bytes(sizeof number)) number = number << 8 | byte;
    return number;
  }

  // Up to a zero byte, which is consumed too.
  std::string_view string() {
    const std::string_view text = bytes(rest_.find('\0'));
    byte();
    return text;
  }

  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

}  // namespace schottky::exporter
