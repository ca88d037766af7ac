// What a kind is, and how values of one become the fields of a nested key.
#pragma once

#include <optional>

#include "reader.h"
#include "writer.h"

namespace schottky {

// A kind names one payload layout. Kinds of fixed width also have kPayloadSize.
template <class K>
concept Kind = requires(Writer& writer, Reader& reader, typename K::Value value) {
  K::write(writer, value);
  { K::read(reader) } -> std::same_as<typename K::Value>;
};

template <Kind K>
using Nullable = std::optional<typename K::Value>;

// Nested fields are always ASC NULLS LAST. A DESC field complements them with all else it holds.
namespace nested {

inline void write_tag(Writer& out, bool present) { out.byte(present ? 0 : 1); }
inline bool read_tag(Reader& in) { return in.tag(Order::kAscNullsLast); }

inline void require_present(Reader& in) { in.require(read_tag(in), "a required part is NULL"); }

template <Kind K>
void write(Writer& out, const typename K::Value& value) {
  write_tag(out, true);
  K::write(out, value);
}

template <Kind K>
typename K::Value read(Reader& in) {
  require_present(in);
  return K::read(in);
}

template <Kind K>
void write_nullable(Writer& out, const Nullable<K>& value) {
  if (!value) return write_tag(out, false);
  write<K>(out, *value);
}

template <Kind K>
Nullable<K> read_nullable(Reader& in) {
  if (!read_tag(in)) return std::nullopt;
  return K::read(in);
}

template <class WriteFields>
void write_tuple(Writer& out, WriteFields write_fields) {
  write_tag(out, true);
  out.escaped(write_fields);
}

template <class ReadFields>
void read_tuple(Reader& in, ReadFields read_fields) {
  require_present(in);
  in.escaped(read_fields);
}

inline void skip_tuple(Reader& in) {
  read_tuple(in, [&] { in.skip_rest(); });
}

}  // namespace nested
}  // namespace schottky
