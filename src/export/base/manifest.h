// The record that is stored with an export and says what its bytes mean.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "export/base/digest.h"

namespace schottky::exporter {

struct Field {
  std::string type;
  std::string order;  // Such as "desc nulls last".
  bool decodable = false;
  std::string layout;   // JSON.
  bool is_key = false;  // Its values are keys already.

  // Whether a server that has this field as `now` reads, or also writes, the bytes as we have them.
  bool decodes_as(const Field& now) const;
  bool encodes_as(const Field& now) const;
};

// What schottky_describe returns.
struct Descriptor {
  static Descriptor parse(const std::string& json);

  // `field_1 asc nulls last, ...` for the first `count` fields.
  std::string order_by(std::size_t count) const;

  std::string json;
  std::string fingerprint;
  std::string encoding;
  std::vector<Field> fields;
};

// The name of a query's column for the field at `index`, as schottky_query has it.
inline std::string column_name(std::size_t index) { return "field_" + std::to_string(index + 1); }

enum class ValueKind : std::uint8_t { kNone, kBytea, kText };

// One that was read from a store is untrusted: its strings reach the server only as parameters.
struct Manifest {
  static Manifest parse(const std::string& json);
  std::string to_json() const;

  // The length of to_json() once the contents are known, at most.
  std::size_t max_size() const;

  Descriptor descriptor;
  std::vector<std::string> collations;  // Each field's, by name; empty if it has none.
  ValueKind values = ValueKind::kNone;
  Contents contents;
  std::string exported_at;

  // The session's own settings that shape the text of values.
  std::string time_zone;
  std::map<std::string, std::string> settings;  // An export by 1.0.0 has none.
};

}  // namespace schottky::exporter
