// What must hold of libschottky for any descriptor that it opens, and any input.
#pragma once

#include "fuzz/require.h"
#include "library/json.h"
#include "library/key_codec.h"

namespace schottky::test {

// Some layouts decode more than they encode: collated text, citext, and ranges that only the server
// can make canonical.
enum class Layouts : uint8_t { kAny, kReversible };

// A key that decodes gives valid JSON, and is what its values encode to. False if it is malformed.
inline bool check_key(const library::KeyCodec& codec, Layouts layouts, ByteView key) {
  using namespace library;
  Workspace work;
  KeyCodec::Values values;
  std::string json;
  try {
    values = codec.decode(key, work, KeyCodec::Extent::kPrefix);
    codec.append_json(values, json);
  } catch (const Error& error) {
    require(std::string_view(error.what()).find("scratch") == std::string_view::npos,
            "a key needs more room than it is given");
    return error.fault() != Fault::kKey;
  }
  Json::parse(json, Fault::kValue);

  try {
    const ByteView again = codec.encode(values, work);
    require(layouts == Layouts::kAny || std::ranges::equal(again, key),
            "a key decodes to values of another key");
  } catch (const Error&) {
    require(layouts == Layouts::kAny, "a key decodes to values that have none");
  }
  return true;
}

// Takes the input for a key, for JSON, and for a literal.
inline void check_input(const library::KeyCodec& codec, Layouts layouts, std::string_view input) {
  using namespace library;
  check_key(codec, layouts, to_bytes(input));
  const std::optional<std::string_view> literal = input;
  for (const bool as_json : {true, false}) {
    Workspace work;
    ByteView key;
    try {
      key = codec.encode(
          as_json ? codec.parse_json(input, work) : codec.parse_text({&literal, 1}, work), work);
    } catch (const Error&) {
      continue;
    }
    require(check_key(codec, layouts, key) || layouts == Layouts::kAny, "a new key is malformed");
  }
}

}  // namespace schottky::test
