#include "codec.h"

namespace schottky::library {

void refuse_held_type() { throw Error(Fault::kValue, "the value is of another type"); }
void refuse_range() { throw Error(Fault::kValue, "the value is out of range for its type"); }

void Codec::print_json(const Value& value, std::string& out) const {
  append_json_string(out, text_of(value));
}

Value Codec::parse_json(const Json& json, Arena& arena) const {
  if (json.is(Json::Type::kArray) || json.is(Json::Type::kObject)) {
    throw Error(Fault::kValue, json.is(Json::Type::kArray) ? "the type takes no JSON array"
                                                           : "the type takes no JSON object");
  }
  return parse(arena.text(json.text), arena);
}

void Codec::write_nested(Writer& out, const Value& value) const {
  nested::write_tag(out, !value.is_null());
  if (!value.is_null()) write(out, value);
}

Value Codec::read_nested(Reader& in, Arena& arena) const {
  return nested::read_tag(in) ? read(in, arena) : Value();
}

void Codec::print_nullable(const Value& value, std::string& out) const {
  require_within_limit(out.size());
  if (!value.is_null()) return print_json(value, out);
  out += "null";
}

Value Codec::parse_nullable(const Json& json, Arena& arena) const {
  return json.is(Json::Type::kNull) ? Value() : parse_json(json, arena);
}

std::string Codec::text_of(const Value& value) const {
  std::string text;
  print(value, text);
  return text;
}

}  // namespace schottky::library
