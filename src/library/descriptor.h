// A descriptor, checked and turned into a codec for each field. docs/descriptor.md has the format.
#pragma once

#include "codec.h"
#include "names.h"

namespace schottky::library {

struct Field {
  CodecPointer codec;
  // Reads the field as bytes if some of its text is under a nondeterministic collation.
  CodecPointer opaque;
  Order order;
  Flat flat;

  const Codec& decoder() const { return opaque ? *opaque : *codec; }
  // Allows NULL.
  Value parse_json(const Json& json, Arena& arena) const;
};

struct Descriptor {
  // Takes a descriptor, or a manifest that holds one.
  explicit Descriptor(std::string_view text);

  std::string fingerprint;
  std::vector<Field> fields;
  Names names;
  bool flat = true;        // whether every field is
  bool has_bytea = false;  // at any depth
};

}  // namespace schottky::library
