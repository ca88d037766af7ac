// A codec turns the values of one layout into a payload, into text and into JSON, and back.
#pragma once

#include <memory>

#include "json.h"
#include "spelling.h"

namespace schottky::library {

// Which of the inlined forms of flat.h does what a codec's write() and read() do.
// clang-format off
enum class Flat : uint8_t {
  kNo, kBool, kInt2, kInt4, kInt8, kFloat4, kFloat8, kDate, kTimestamp, kUuid, kBytes, kText
};
// clang-format on

[[noreturn]] void refuse_held_type();
[[noreturn]] void refuse_range();

template <class Held>
const Held& held(const Value& value) {
  const Held* found = std::get_if<Held>(&value);
  if (found == nullptr) refuse_held_type();
  return *found;
}

template <class Narrow, class Wide>
Narrow narrowed(Wide number) {
  if (static_cast<Narrow>(number) != number) refuse_range();
  return static_cast<Narrow>(number);
}

// Immutable. Its calls throw Error, and no value that they take or give is NULL unless they say so.
class Codec {
 public:
  virtual ~Codec() = default;

  virtual void write(Writer& out, const Value& value) const = 0;
  // The reader throws at its first fault, so what it returns needs no further check.
  virtual Value read(Reader& in, Arena& arena) const = 0;

  // As the type's output and input functions spell it. The value may borrow from `text`.
  virtual void print(const Value& value, std::string& out) const = 0;
  virtual Value parse(std::string_view text, Arena& arena) const = 0;

  // As to_jsonb spells it: for most types, the text in a string. The value borrows nothing from
  // `json`.
  virtual void print_json(const Value& value, std::string& out) const;
  virtual Value parse_json(const Json& json, Arena& arena) const;
  // Whether its JSON may be an array, which then cannot also stand for a further dimension.
  virtual bool takes_json_array() const { return false; }

  // These allow NULL.
  void write_nested(Writer& out, const Value& value) const;
  Value read_nested(Reader& in, Arena& arena) const;
  void print_nullable(const Value& value, std::string& out) const;
  Value parse_nullable(const Json& json, Arena& arena) const;

  std::string text_of(const Value& value) const;

  Flat flat = Flat::kNo;
};

using CodecPointer = std::unique_ptr<const Codec>;

// Calls `write` with a writer on `buffer`, and again on a larger one if the bytes did not fit.
template <class Write>
ByteView write_into(std::vector<uint8_t>& buffer, Write write) {
  for (;;) {
    Writer out(buffer);
    write(out);
    if (!out.overflowed()) [[likely]] {
      return out.written();
    }
    // The fast paths need a little room beyond what they write.
    buffer.resize(out.size() + out.size() / 4 + 64);
  }
}

}  // namespace schottky::library
