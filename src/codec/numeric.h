// numeric, for the codecs of the types that contain one.
#pragma once

#include "codec/codec.h"
#include "kernel/decimal.h"

namespace schottky::codec {

// A view of a detoasted numeric. The server keeps this layout private, but pg_upgrade fixes it.
class StoredNumeric {
 public:
  static constexpr int kBase = 10'000;
  static constexpr int kDigitsPerGroup = 4;

  explicit StoredNumeric(const varlena* value);

  decimal::Class of;
  int weight = 0;    // the power of kBase of the first group
  size_t count = 0;  // neither the first nor the last group is zero

  unsigned group(size_t index) const {
    uint16_t value = 0;
    simd::load(value, groups_ + index * sizeof value);
    return value;
  }

 private:
  const uint8_t* groups_ = nullptr;
};

void write_numeric(Writer& out, const varlena* value);
// The result has the least scale that shows all its digits.
varlena* numeric_from(const decimal::Parts& parts);

}  // namespace schottky::codec
