// Whole keys: a list of fields, resolved once and then used for every row.
#pragma once

#include "codec/resolver.h"

namespace schottky::codec {

struct Field {
  Codec* codec;  // nullptr for a schottky_field, whose bytes are copied as they are
  Order order;
  Oid type;  // for messages
};

class KeyCodec {
 public:
  explicit KeyCodec(std::span<Field> fields)
      : fields_(fields), flat_(std::ranges::all_of(fields, [](const Field& field) {
          return field.codec != nullptr && field.codec->flat != Flat::kNo;
        })) {}

  std::span<Field> fields() const { return fields_; }

  // Takes one value for each field. The result is a row's only allocation, as a rule.
  bytea* encode(const NullableDatum* values) {
    return flat_ ? encode_fields<true>(values) : encode_fields<false>(values);
  }

  // Gives one value for each field, or raises an error if the key is not theirs.
  void decode(ByteView key, Datum* values, bool* nulls) const;

 private:
  template <bool kFlat>
  [[gnu::flatten]] bytea* encode_fields(const NullableDatum* values);

  std::span<Field> fields_;
  bool flat_;
  size_t expected_size_ = 0;
};

}  // namespace schottky::codec
