#include "fingerprint.h"

#include <openssl/sha.h>

#include "../kernel/order_words.h"

namespace schottky::library {
namespace {

constexpr std::array<std::string_view, 8> kKindsWithText = {
    "text", "bpchar", "citext", "jsonb", "ltree", "hstore", "tsvector", "tsquery"};

// Its twin in fields/descriptor.cpp reads the catalog instead.
void spell_layout(std::string& text, const Json& layout, const std::string& encoding) {
  const std::string& kind = layout["kind"].text;
  text += kind + '(';
  for (const Json& part : layout["parts"].members) spell_layout(text, part, encoding);
  for (const Json& label : layout["labels"].members) {
    text += std::to_string(label.text.size()) + ':' + label.text;
  }
  if (std::ranges::count(kKindsWithText, kind) > 0) text += encoding + ';';
  if (const Json& collation = layout["collation"]; collation.is(Json::Type::kObject)) {
    text += collation["behaviour"].text + ';';
    if (collation["deterministic"].text != "true") text += "nondeterministic;";
  }
  if (kind == "citext") text += layout["case_folding"].text + ';';
  text += ')';
}

}  // namespace

std::string fingerprint_of(const Json& descriptor, std::span<const Field> fields) {
  std::string text = "format " + std::to_string(kFormatVersion);
  for (size_t i = 0; const Json& field : descriptor["fields"].members) {
    ((text += ", ") += OrderWords::in_full(fields[i++].order).text()) += ' ';
    spell_layout(text, field["layout"], descriptor["encoding"].text);
  }
  std::array<uint8_t, SHA256_DIGEST_LENGTH> hash = {};
  SHA256(to_bytes(text).data(), text.size(), hash.data());
  std::string hex;
  append_hex(hex, ByteView(hash).first(hash.size() / 2));
  return hex;
}

}  // namespace schottky::library
