// The record that is stored with an export and says what its bytes mean.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "export/base/digest.h"
#include "export/base/lsn.h"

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

// What a followed export follows, and how far it has got.
struct Following {
  // Whether both are the same options, in the same database or a copy of it.
  bool has_source_of(const Following& other) const {
    return system == other.system && database == other.database && selection == other.selection;
  }

  Lsn position = 0;    // The store has every transaction that committed before this.
  std::string system;  // The server's system identifier.
  std::string timeline;
  std::string database;
  std::string selection;       // A hash of the options that choose rows, keys and values.
  std::string shape;           // Changes with the definitions of the source and the publication.
  std::string slot;            // Empty if it is temporary.
  std::uint64_t follower = 0;  // When the program started, in microseconds since 1970.
};

// One that was read from a store is untrusted: its strings reach the server only as parameters.
struct Manifest {
  static Manifest parse(const std::string& json);
  std::string to_json() const;

  // Accepts any text, such as the manifest of another prefix and a later version.
  static bool is_followed(const std::string& json);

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

  std::optional<Following> following;  // Makes it version 2.
};

}  // namespace schottky::exporter
