// Has the server turn keys into values, and values into keys, as a manifest says.
#include "export/source/key_fields.h"

#include "export/base/text.h"

namespace schottky::exporter {
namespace {

Error changed(const std::string& what) {
  return Error(
      what + " is not as it was when the keys were exported",
      "Connect to the database that the export came from, or export again with --replace.");
}

}  // namespace

KeyFields::KeyFields(Server& server, const Manifest& manifest)
    : server_(server), manifest_(manifest), fields_(manifest.descriptor.fields) {
  if (server.query("SHOW server_encoding").text() != manifest.descriptor.encoding) {
    throw changed("the database's encoding");
  }
  const std::string columns = joined(fields_.size(), [&](std::size_t i) {
    if (!fields_[i].decodable) return column_name(i) + " pg_catalog.bytea";
    if (!fields_[i].decodes_as(field_now(i))) throw changed("type " + fields_[i].type);
    return column_name(i) + " " + declaration(i);
  });
  const std::string ordering =
      joined(fields_.size(), [&](std::size_t i) { return fields_[i].order; });
  decoding_query_ =
      "SELECT d.* FROM pg_catalog.unnest($1::pg_catalog.bytea[]) WITH ORDINALITY AS k (key, n), " +
      server.extension("schottky_decode") + "(k.key, '" + ordering + "') AS d (" + columns +
      ") ORDER BY k.n";
  server.run("SAVEPOINT before_decoding");
}

// The manifest's names go in as parameters, and come back as the server quotes them.
std::string KeyFields::declaration(std::size_t index) const {
  const auto spell = [&](const char* query, const std::string& name) {
    return server_.query(query, {name}).text();
  };
  std::string declaration =
      spell("SELECT pg_catalog.format_type($1::pg_catalog.regtype, -1)", fields_[index].type);
  const std::string& collation = manifest_.collations.at(index);
  if (collation.empty()) return declaration;
  return declaration + " COLLATE " + spell("SELECT $1::pg_catalog.regcollation", collation);
}

Field KeyFields::field_now(std::size_t index) const {
  const Result described =
      server_.query("SELECT " + server_.extension("schottky_describe") + "($1, 'field')",
                    {"SELECT NULL::" + declaration(index) + " AS field"});
  return Descriptor::parse(described.text()).fields.at(0);
}

std::string KeyFields::encode_leading(const Server::Parameters& values) const {
  if (values.size() > fields_.size()) {
    throw Error("--scan has more values than the key has fields",
                "Quote a value that holds a space.");
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!fields_[i].encodes_as(field_now(i))) {
      throw changed("the type or collation of field " + std::to_string(i + 1));
    }
  }
  const auto row_of = [&](auto value) {
    return "SELECT " + joined(values.size(), [&](std::size_t i) {
             return value(i) + "::" + declaration(i) + " AS " + column_name(i);
           });
  };
  const Result call =
      server_.query("SELECT " + server_.extension("schottky_expression") + "($1, $2)",
                    {row_of([](std::size_t) { return std::string("NULL"); }),
                     manifest_.descriptor.order_by(values.size())});
  const Result key = server_.query(
      "SELECT pg_catalog.encode(" + call.text() + ", 'hex') FROM (" +
          row_of([](std::size_t i) { return "$" + std::to_string(i + 1); }) + ") AS source",
      values);
  std::string bytes;
  from_hex(key.text(), bytes);
  return bytes;
}

Result KeyFields::decode(std::span<const std::string> keys) const {
  const std::string array =
      joined(keys.size(), [&](std::size_t i) { return "\\" + to_bytea(keys[i]); });
  try {
    return server_.query(decoding_query_, {"{" + array + "}"});
  } catch (const ServerError& error) {
    if (!error.blames_data()) throw;
    server_.run("ROLLBACK TO before_decoding");
    throw;
  }
}

}  // namespace schottky::exporter
