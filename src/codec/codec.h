// A codec turns the datums of one type, under one collation, into a payload and back.
#pragma once

#include "pg/postgres.h"

#include "codec/flat.h"
#include "kernel/kind.h"
#include "locale/collation.h"

namespace schottky::codec {

static_assert(sizeof(Datum) == 8, "schottky needs a 64-bit server");

using locale::Collation;

struct Type {
  Oid oid;
  int32 typmod;
  Oid collation;
};

// Values passed by value that lie side by side, as in an array without NULLs.
struct Packed {
  const void* values;
  size_t count;
  size_t stride;
};

// Codecs live in a memory context and are never destroyed.
class Codec {
 public:
  virtual void encode(Writer& out, Datum value) = 0;
  // The reader raises an error at its first fault, so what it returns needs no further check.
  virtual Datum decode(Reader& in) = 0;
  // Does what encode_nested() does for each value, or returns false if the type has no faster way.
  virtual bool encode_packed(Writer&, const Packed&) { return false; }
  // Raises an error if the type does not allow NULL.
  virtual void check_null() {}

  void encode_nested(Writer& out, Datum value, bool is_null) {
    nested::write_tag(out, !is_null);
    if (!is_null) encode(out, value);
  }

  Datum decode_nested(Reader& in, bool& is_null) {
    is_null = !nested::read_tag(in);
    if (!is_null) return decode(in);
    check_null();
    return 0;
  }

  // What a descriptor says of the payload.
  Type type = {};  // never a domain
  const char* layout = nullptr;
  std::span<Codec*> parts;
  std::span<const char*> labels;
  Collation* collation = nullptr;
  bool holds_text = false;  // in the database's encoding
  bool folds_case = false;

  Flat flat;

  // Why no value can be restored from the payload, or nullptr.
  const char* undecodable = nullptr;
};

}  // namespace schottky::codec
