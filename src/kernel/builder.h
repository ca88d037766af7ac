// Builds a key in the caller's buffer.
#pragma once

#include "kind.h"

namespace schottky {

// The size of a field of a fixed-width kind, and of a NULL of any kind.
template <Kind K>
inline constexpr size_t kFieldSize = 1 + K::kPayloadSize;
inline constexpr size_t kNullFieldSize = 1;

// The exact size of a field, in any order. It means nothing for a value that Builder refuses.
template <Kind K>
size_t field_size(const typename K::Value& value) {
  Writer counter({});
  K::write(counter, value);
  return 1 + counter.size();
}

// A field is added whole or not at all, and after the first error nothing more is added.
// The part of the buffer after key() is working space; nothing beyond the buffer is touched.
//
//   Builder builder(buffer);
//   builder.add<kind::Int64>(42, Order::kAscNullsLast);
//   builder.add<kind::String>("Ada", Order::kDescNullsFirst);
//   if (builder.ok()) store.put(builder.key(), value);
class Builder {
 public:
  explicit Builder(Buffer buffer)
      : begin_(buffer.data()), cursor_(begin_), end_(begin_ + buffer.size()) {}

  // The kind is never deduced: a literal's type must not decide a key's bytes.
  template <Kind K>
  [[gnu::always_inline]] Builder& add(const typename K::Value& value, Order order) {
    using Value = typename K::Value;
    if (!accepts(order)) return *this;
    const Buffer room(cursor_, end_);
    if constexpr (requires { K::kPayloadSize; }) {
      // Given a constant size, the writer's own checks for room vanish.
      if (room.size() < kFieldSize<K>) [[unlikely]] {
        return write<K>(room, value, order);
      }
      return write<K>(room.first(kFieldSize<K>), value, order);
    } else if constexpr (std::is_same_v<Value, std::string_view> ||
                         std::is_same_v<Value, ByteView>) {
      return write<K>(room, value, order);
    } else {
      return write_compound<K>(room, value, order);
    }
  }

  Builder& add_null(Order order) {
    if (!accepts(order)) return *this;
    Writer out({cursor_, end_});
    out.null_field(order);
    return commit(out);
  }

  template <Kind K>
  Builder& add_nullable(const Nullable<K>& value, Order order) {
    return value ? add<K>(*value, order) : add_null(order);
  }

  // Records an error found outside, such as a string that its collation refuses.
  Builder& fail(Status status) {
    if (ok()) status_ = status;
    return *this;
  }

  bool ok() const { return status_ == Status::kOk; }
  Status status() const { return status_; }

  // The fields added so far. It is a prefix of every key that begins with them.
  ByteView key() const { return {begin_, cursor_}; }
  size_t size() const { return key().size(); }

 private:
  bool accepts(Order order) {
    if (!is_valid(order)) fail(Status::kInvalidOrder);
    return ok();
  }

  template <Kind K>
  [[gnu::always_inline]] Builder& write(Buffer room, const typename K::Value& value, Order order) {
    Writer out(room);
    out.start_field(order);
    K::write(out, value);
    return commit(out);
  }

  // With all of a value's parts in one function, each one's depth is a constant, and tags and
  // terminators are escaped at compile time.
  template <Kind K>
  [[gnu::flatten]] Builder& write_compound(Buffer room, const typename K::Value& value,
                                           Order order) {
    return write<K>(room, value, order);
  }

  [[gnu::always_inline]] Builder& commit(const Writer& out) {
    if (out.fault() != nullptr) return fail(Status::kInvalidValue);
    if (out.overflowed()) return fail(Status::kShortBuffer);
    cursor_ = std::to_address(out.written().end());
    return *this;
  }

  uint8_t* begin_;
  uint8_t* cursor_;
  uint8_t* end_;
  Status status_ = Status::kOk;
};

}  // namespace schottky
