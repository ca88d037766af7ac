// Prints keys as lines of COPY's text format, having the server decode them in batches.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "export/base/output.h"
#include "export/source/key_fields.h"

namespace schottky::exporter {

class Listing {
 public:
  enum class BadKeys : std::uint8_t { kFail, kShowAsHex };

  Listing(const KeyFields& fields, BadKeys bad_keys) : fields_(fields), bad_keys_(bad_keys) {}

  // A line is `before`, the key's fields, and `after`.
  void add(const char* before, std::string_view key, std::string after);
  void flush();

 private:
  void print(std::size_t first, std::size_t count);

  const KeyFields& fields_;
  BadKeys bad_keys_;
  Output output_;
  std::vector<const char*> befores_;
  std::vector<std::string> keys_;
  std::vector<std::string> afters_;
  std::size_t pending_size_ = 0;
};

}  // namespace schottky::exporter
