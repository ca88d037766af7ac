#include "codec/key.h"

extern "C" {
#include <utils/builtins.h>
#include <utils/memutils.h>
}

#include "kernel/order_words.h"

namespace schottky::codec {
namespace {

constexpr size_t kMaxKeySize = MaxAllocSize - VARHDRSZ;
// The fast paths need a little room beyond what they write.
constexpr size_t kSlack = 28;
// Beyond this the allocator would go to malloc for every row, however short its key.
constexpr size_t kMaxExpectedSize = 4096;

// The buffer is the body of a varlena from palloc.
Buffer grow(Buffer buffer, size_t needed) {
  if (needed > kMaxKeySize) {
    ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
            errmsg("key would be longer than the limit of %zu bytes", kMaxKeySize),
            errhint("Use a prefix or a hash of the long value."));
  }
  const size_t size =
      std::min(std::max(needed + needed / 16 + kSlack, 2 * buffer.size()), kMaxKeySize);
  return {static_cast<uint8_t*>(repalloc(buffer.data() - VARHDRSZ, VARHDRSZ + size)) + VARHDRSZ,
          size};
}

[[noreturn]] void refuse_null_field(size_t index) {
  ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
          errmsg("field %zu of the key is a NULL schottky_field", index + 1),
          errhint("Pass the NULL to schottky_asc or schottky_desc, which encode it."));
}

[[noreturn]] void refuse_value(const char* reason) {
  ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("value has no key: %s", reason),
          errhint("Replace it with a value that the type's input function accepts."));
}

// Turns the reader's first fault into an error.
class FaultReporter final : public Reader::Listener {
 public:
  explicit FaultReporter(std::span<const Field> fields) : fields_(fields) {}

  size_t index = 0;  // of the field being read

 private:
  void on_fault(const char* reason, size_t offset) const override {
    const bool past_end = index == fields_.size();
    ereport(ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
            errmsg("malformed key %s field %zu at byte offset %zu: %s", past_end ? "after" : "in",
                   past_end ? index : index + 1, offset, reason),
            errhint("%s", likely_mismatch()));
  }

  const char* likely_mismatch() const {
    if (index == fields_.size()) {
      return "The key has more fields than the column list, or a column's type is too narrow, or "
             "a NULL placement is wrong.";
    }
    const Field& field = fields_[index];
    return psprintf(
        "The field was read as %s %s. Check the %s of this field and of those before it against "
        "the call that made the key.",
        format_type_be(field.type), OrderWords::in_full(field.order).text(),
        field.codec->collation == nullptr ? "type and order" : "type, order and COLLATE clause");
  }

  std::span<const Field> fields_;
};

}  // namespace

KeyCodec::KeyCodec(std::span<Field> fields) : fields_(fields) {
  size_t room = 0;
  for (const Field& field : fields) {
    if (field.codec == nullptr || field.codec->flat.room() == 0) return;
    room += 1 + field.codec->flat.room();
  }
  if (room <= kMaxExpectedSize) flat_room_ = room;
}

bytea* KeyCodec::encode_by_codecs(const NullableDatum* values, bytea* begun) {
  const size_t size = begun != nullptr ? flat_room_ : expected_size_ + kSlack;
  void* const memory = begun != nullptr ? begun : palloc(VARHDRSZ + size);
  Writer out({static_cast<uint8_t*>(memory) + VARHDRSZ, size}, grow);

  for (const Field& field : fields_) {
    const auto [value, is_null] = *values++;
    if (field.codec == nullptr) {
      if (is_null) refuse_null_field(&field - fields_.data());
      out.raw(pg::bytes_of(pg::detoast(value)));
    } else if (is_null) {
      out.null_field(field.order);
    } else {
      out.field(field.order, [&, value = value] { field.codec->encode(out, value); });
    }
  }
  if (out.fault() != nullptr) refuse_value(out.fault());

  // The estimate rises at once and falls slowly, so that keys of mixed lengths seldom need to grow.
  const Buffer written = out.written();
  expected_size_ =
      std::clamp(written.size(), expected_size_ - expected_size_ / 16, kMaxExpectedSize);
  auto* key = reinterpret_cast<bytea*>(written.data() - VARHDRSZ);
  SET_VARSIZE(key, VARHDRSZ + written.size());
  return key;
}

void KeyCodec::decode(ByteView key, Datum* values, bool* nulls) const {
  simd::prefetch_start(key.data(), key.data() + key.size());
  // Unescaping only shrinks bytes, so scratch space of the key's size is enough.
  std::array<uint8_t, 1024> small;
  const bool is_large = key.size() > small.size();
  const Buffer scratch =
      is_large ? Buffer(static_cast<uint8_t*>(palloc(key.size())), key.size()) : small;

  FaultReporter reporter(fields_);
  Reader in(key, scratch, &reporter);
  for (const auto& [codec, order, type] : fields_) {
    Datum value = 0;
    const bool present = in.field(order, [&, codec = codec] { value = codec->decode(in); });
    if (!present) codec->check_null();
    *values++ = value;
    *nulls++ = !present;
    ++reporter.index;
  }
  in.require(in.remaining() == 0, "bytes are left over");
  if (is_large) pfree(scratch.data());
}

}  // namespace schottky::codec
