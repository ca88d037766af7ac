// Strings of bytes, of collated text and of bits.
#pragma once

#include "numbers.h"

namespace schottky::kind {

struct Bytes {
  using Value = ByteView;

  [[gnu::always_inline]] static void write(Writer& out, ByteView value) {
    out.escaped_bytes(value);
  }
  static ByteView read(Reader& in) {
    ByteView value;
    in.escaped([&] { value = in.rest(); });
    return value;
  }
};

using CollationKey = Bytes;  // text under a nondeterministic collation
using Token = Bytes;         // an order-preserving stand-in for a value of some other type
using NestedKey = Bytes;     // a Tuple whose fields are already encoded

// An ltree is Bytes of its labels, joined by this, which sorts below all of their characters.
inline constexpr uint8_t kLabelSeparator = 1;

// Text under a bytewise collation, in the database's encoding.
struct String {
  using Value = std::string_view;

  [[gnu::always_inline]] static void write(Writer& out, std::string_view value) {
    Bytes::write(out, to_bytes(value));
  }
  static std::string_view read(Reader& in) { return to_text(Bytes::read(in)); }
};

// Text under any other deterministic collation. The text itself breaks ties.
struct CollatedString {
  struct Value {
    ByteView collation_key;
    std::string_view text;
  };

  static void write(Writer& out, const Value& value) {
    out.escaped([&] {
      nested::write<CollationKey>(out, value.collation_key);
      nested::write<String>(out, value.text);
    });
  }
  static Value read(Reader& in) {
    Value value;
    in.escaped([&] {
      value.collation_key = nested::read<CollationKey>(in);
      value.text = nested::read<String>(in);
    });
    return value;
  }
};

struct BitString {
  struct Value {
    ByteView packed;  // the first bit is the top bit of the first byte; unused bits are zero
    uint64_t length;
  };

  static void write(Writer& out, const Value& value) {
    if (!is_valid(value)) return out.fail(kInvalid);
    out.escaped([&] {
      nested::write<Bytes>(out, value.packed);
      nested::write<Uint64>(out, value.length);
    });
  }
  static Value read(Reader& in) {
    Value value{};
    in.escaped([&] {
      value.packed = nested::read<Bytes>(in);
      value.length = nested::read<Uint64>(in);
    });
    in.require(is_valid(value), kInvalid);
    return value;
  }

 private:
  static constexpr const char* kInvalid = "a bit string's bytes do not match its length";

  static bool is_valid(const Value& value) {
    const uint64_t partial = value.length % 8;
    if (value.packed.size() != value.length / 8 + (partial != 0 ? 1 : 0)) return false;
    return partial == 0 || (value.packed.back() & 0xff >> partial) == 0;
  }
};

}  // namespace schottky::kind
