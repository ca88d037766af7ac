// Recognises the extension's own types and functions, in whichever schema it is installed.
#pragma once

#include "pg/postgres.h"

namespace schottky::pg {

// The integer widths that SQL lacks. Each has an encoder, and a domain of the same name plus _t.
inline constexpr std::array kWidthNames = {"schottky_int1",  "schottky_int16", "schottky_uint1",
                                           "schottky_uint2", "schottky_uint4", "schottky_uint8"};

// All are InvalidOid where the extension is not installed.
struct Extension {
  Oid schema;
  Oid field_type;
  Oid ordering_type;
  Oid layout_type;
  Oid span_type;
  Oid ledger;
  std::array<Oid, kWidthNames.size()> width_domains;
};

const Extension& extension();
// For invalidation callbacks, which must not read the catalogs.
Oid last_known_ledger();

// The index in kWidthNames of a width domain, or of one that `type` is built on.
std::optional<size_t> width_of(Oid type);

// What a function does, going by its C symbol. kOther is not ours, and kRest is any more of ours.
enum class Role : uint8_t {
  kOther,
  kKey,
  kAsc,
  kDesc,
  kTypedField,
  kSizedField,
  kBounds,
  kConcatenation,
  kStartsWith,
  kPrefixEnd,
  kPrefixBounds,
  kDecodePrefix,
  kCursor,
  kFromCursor,
  kRest
};

Role role_of(Oid function);
inline bool is_key_function(Oid function) { return role_of(function) == Role::kKey; }
// Whether it encodes one value as a schottky_field.
constexpr bool is_wrapper(Role role) { return role >= Role::kAsc && role <= Role::kSizedField; }

// The domain whose width an encoder of Role::kSizedField writes.
Oid width_domain_of_encoder(Oid function);

Oid extension_function(const char* name, std::initializer_list<Oid> argument_types);

}  // namespace schottky::pg
