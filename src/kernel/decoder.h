// Reads the fields of a key.
#pragma once

#include "kind.h"

namespace schottky {

// Borrows the key. Values of variable length are written to `scratch` and stay valid as long as it
// does; for strings, a buffer as long as the key is enough. The first error sticks.
//
//   Decoder decoder(key, scratch);
//   const auto account = decoder.next<kind::Int64>(Order::kAscNullsLast);
//   const auto name = decoder.next<kind::String>(Order::kDescNullsFirst);
//   if (decoder.finish() != Status::kOk) return;
class Decoder {
 public:
  explicit Decoder(ByteView key, Buffer scratch = {}) : in_(key, scratch) {}

  // The next field. It is empty for a NULL, and after an error.
  template <Kind K>
  [[nodiscard, gnu::flatten]] Nullable<K> next(Order order) {
    if (!is_valid(order)) in_.fail("invalid order", Status::kInvalidOrder);
    typename K::Value value{};
    if (!in_.field(order, [&] { value = K::read(in_); }) || !ok()) return std::nullopt;
    return value;
  }

  // Refuses bytes that are left over. Leave it out to read only a key's leading fields.
  [[nodiscard, gnu::flatten]] Status finish() {
    in_.require(remaining() == 0, "bytes are left over");
    return status();
  }

  bool ok() const { return in_.ok(); }
  Status status() const { return in_.status(); }
  // What is wrong, or nullptr.
  const char* fault() const { return in_.fault(); }

  // The bytes read, or after an error where it was found.
  size_t offset() const { return in_.offset(); }
  size_t remaining() const { return in_.remaining(); }

 private:
  Reader in_;
};

}  // namespace schottky
