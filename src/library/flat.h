// Values that map straight onto one of the kernel's kinds. For the commonest, a key's loop over its
// fields inlines the code instead of calling a codec.
#pragma once

#include "codec.h"
#include "encoding.h"

namespace schottky::library {

// `Held` is the alternative of Value.
template <Kind K, class Held = typename K::Value>
struct Plain {
  static void write(Writer& out, const Value& value) {
    if constexpr (std::is_same_v<Held, WideInteger>) {
      K::write(out, narrowed<typename K::Value>(held<Held>(value).value));
    } else if constexpr (std::is_same_v<Held, int64_t>) {
      K::write(out, narrowed<typename K::Value>(held<Held>(value)));
    } else {
      K::write(out, held<Held>(value));
    }
  }
  static Held read(Reader& in) { return Held{K::read(in)}; }
};

// UUIDs and MAC addresses.
template <Kind K>
struct PlainOctets {
  static void write(Writer& out, const Value& value) {
    const ByteView given = held<ByteView>(value);
    if (given.size() != K::kPayloadSize) refuse_held_type();
    typename K::Value octets;
    std::memcpy(octets.data(), given.data(), octets.size());
    K::write(out, octets);
  }
  static ByteView read(Reader& in) {
    const typename K::Value octets = K::read(in);
    const Buffer kept = in.allocate<uint8_t>(octets.size());
    std::memcpy(kept.data(), octets.data(), octets.size());
    return kept;
  }
};

// Text under a bytewise collation, in a database that holds UTF-8.
struct PlainText {
  static void write(Writer& out, const Value& value) {
    const std::string_view text = held<std::string_view>(value);
    if (!is_utf8(to_bytes(text))) refuse_utf8();
    kind::String::write(out, text);
  }
  static std::string_view read(Reader& in) {
    const size_t start = in.offset();
    const ByteView text = kind::Bytes::read(in);
    // Reading what was only just stored stalls the processor, and an ascending key holds the same
    // bytes, up to the first zero.
    const ByteView seen = in.mask() == 0 ? in.key().subspan(start, text.size()) : text;
    in.require(is_plain_ascii(seen) || is_long_utf8(text), kInvalidText);
    return to_text(text);
  }
};

// Calls `use` with one of the above. `form` is not kNo.
void with_flat(Flat form, auto use) {
  switch (form) {
    case Flat::kBool: return use(Plain<kind::Bool>());
    case Flat::kInt2: return use(Plain<kind::Int16, int64_t>());
    case Flat::kInt4: return use(Plain<kind::Int32, int64_t>());
    case Flat::kInt8: return use(Plain<kind::Int64>());
    case Flat::kFloat4: return use(Plain<kind::Float32>());
    case Flat::kFloat8: return use(Plain<kind::Float64>());
    case Flat::kDate: return use(Plain<kind::Date, int64_t>());
    case Flat::kTimestamp: return use(Plain<kind::Timestamp>());
    case Flat::kUuid: return use(PlainOctets<kind::Uuid>());
    case Flat::kBytes: return use(Plain<kind::Bytes>());
    case Flat::kText: return use(PlainText());
    case Flat::kNo: __builtin_unreachable();
  }
}

}  // namespace schottky::library
