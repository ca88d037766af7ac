// Prints the rows of an export as lines of JSON. libschottky decodes the keys, with no server.
#include "export/base/output.h"
#include "export/base/text.h"
#include "export/commands.h"
#include "export/earlier.h"
#include "library/encoding.h"
#include "library/json.h"
#include "library/key_codec.h"

namespace schottky::exporter {
namespace {

class JsonListing {
 public:
  explicit JsonListing(const Manifest& stored)
      : codec_(stored.descriptor.json), values_(stored.values) {}

  // The bytes that all keys with these leading fields start with.
  std::string encode_leading(const Server::Parameters& leading) {
    const std::vector<std::optional<std::string_view>> texts(leading.begin(), leading.end());
    return std::string(to_text(codec_.encode(codec_.parse_text(texts, work_), work_)));
  }

  void add(std::string_view key, std::string_view value) {
    const library::KeyCodec::Values fields = decode(key);
    if (values_ == ValueKind::kText) require_text(key, value);
    std::string& line = output_.text();
    codec_.append_json(fields, line += R"({"fields": )");
    line += R"(, "value": )";
    switch (values_) {
      case ValueKind::kText: library::append_json_string(line, value); break;
      case ValueKind::kBytea: library::append_json_string(line, to_bytea(value)); break;
      case ValueKind::kNone: line += "null"; break;
    }
    line += '}';
    output_.end_line();
  }

  void flush() { output_.flush(); }

 private:
  // Another program may have stored any bytes, and JSON has no spelling for some.
  void require_text(std::string_view key, std::string_view value) {
    if (library::is_utf8(to_bytes(value))) return;
    flush();
    throw Error("the store has a value that is not text in UTF-8, at key " + to_bytea(key),
                "--check lists all rows that differ from the source.");
  }

  library::KeyCodec::Values decode(std::string_view key) try {
    return codec_.decode(to_bytes(key), work_);
  } catch (const library::Error& error) {
    flush();
    if (error.fault() != library::Fault::kKey) throw;
    throw undecodable_key(key, error.what());
  }

  library::KeyCodec codec_;
  library::Workspace work_;
  ValueKind values_;
  Output output_;
};

}  // namespace

int run_json_scan(Options& options) {
  catch_interrupts();
  const auto store = open_store(options.target, Access::kRead);
  const Manifest stored = require_export(*store, options.prefix);
  JsonListing listing(stored);
  const std::string start = options.leading_values.empty()
                                ? options.leading_bytes
                                : listing.encode_leading(options.leading_values);

  ExportReader rows(*store, stored, options.prefix, start, options.limit);
  while (const auto row = rows.next())
    listing.add(row->key.substr(options.prefix.size()), row->value);
  listing.flush();
  rows.verify();
  return 0;
}

}  // namespace schottky::exporter
