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
  explicit KeyCodec(std::span<Field> fields);

  std::span<Field> fields() const { return fields_; }

  // Takes one value for each field. The result is a row's only allocation, as a rule.
  [[gnu::always_inline]] bytea* encode(const NullableDatum* values) {
    // While recent keys have outgrown the flat loop, the next one is likely to.
    if (expected_size_ > flat_room_ || flat_room_ == 0) return encode_by_codecs(values, nullptr);

    auto* key = static_cast<bytea*>(palloc(VARHDRSZ + flat_room_));
    auto* to = reinterpret_cast<uint8_t*>(VARDATA(key));
    const NullableDatum* next = values;
    for (const Field& field : fields_) {
      const auto [value, is_null] = *next++;
      const Order order = field.order;
      if (is_null) [[unlikely]] {
        *to++ = null_tag(order);
        continue;
      }
      *to++ = present_tag(order);
      if (!field.codec->flat.write(to, value, order)) [[unlikely]] {
        return encode_by_codecs(values, key);
      }
    }
    SET_VARSIZE(key, to - reinterpret_cast<uint8_t*>(key));
    return key;
  }

  // Gives one value for each field, or raises an error if the key is not theirs.
  void decode(ByteView key, Datum* values, bool* nulls) const;

 private:
  // `begun` is a key that the flat loop gave up on, whose memory is used again, or nullptr.
  bytea* encode_by_codecs(const NullableDatum* values, bytea* begun);

  std::span<Field> fields_;
  size_t flat_room_ = 0;  // 0 unless every field is flat
  size_t expected_size_ = 0;
};

}  // namespace schottky::codec
