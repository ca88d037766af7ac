// What the library throws.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace schottky::library {

// The numbers are those of schottky_status.
enum class Fault : uint8_t { kDescriptor = 1, kValue, kKey, kLocale, kLimit };

class [[gnu::visibility("default")]] Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}

  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

}  // namespace schottky::library
