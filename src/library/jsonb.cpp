// jsonb, whose value is its text.
#include "../kernel/jsonb.h"

#include <map>

#include "../kernel/decimal_text.h"
#include "families.h"

namespace schottky::library {
namespace {

// Prints a document as it is read.
class Printer {
 public:
  using Slot = size_t;  // the depth

  Printer(Reader& in, const Encoding& encoding, std::string& out)
      : in_(in), encoding_(encoding), out_(out) {}

  void null(Slot) { out_ += "null"; }
  void boolean(Slot, bool truth) { out_ += truth ? "true" : "false"; }
  void number(Slot, const decimal::Parts& parts) { append_decimal(out_, parts); }

  void string(Slot, ByteView stored) {
    const std::optional<std::string_view> text = encoding_.to_utf8(stored, room_);
    if (!text) return in_.fail(kInvalidText);
    append_json_string(out_, *text);
  }

  void array(Slot depth, uint32_t count, auto read_value) {
    members(depth + 1, count, "[]", read_value);
  }

  void object(Slot depth, uint32_t count, auto read_key, auto read_value) {
    members(depth + 1, count, "{}", [&](Slot inner) {
      read_key(inner);
      out_ += ": ";
      read_value(inner);
    });
  }

 private:
  void members(Slot depth, uint32_t count, const char* brackets, auto read_member) {
    require_within_depth(depth);
    out_ += brackets[0];
    for (uint32_t i = 0; i < count; ++i) {
      if (i > 0) out_ += ", ";
      read_member(depth);
    }
    out_ += brackets[1];
  }

  Reader& in_;
  const Encoding& encoding_;
  std::string& out_;
  std::string room_;
};

class Jsonb final : public Codec {
 public:
  explicit Jsonb(const Layout& layout) : encoding_(layout.encoding), collation_(layout.collation) {
    require_member(collation_ != nullptr && collation_->deterministic(), "collation");
  }

 private:
  void write(Writer& out, const Value& value) const override {
    const Json document = Json::parse(held<std::string_view>(value), Fault::kValue);
    out.escaped([&] { write_value(out, document, true); });
  }

  void write_value(Writer& out, const Json& json, bool is_top = false) const {
    std::string room;
    switch (json.type) {
      case Json::Type::kNull: return out.byte(jsonb::kNull);
      case Json::Type::kBool: return out.byte(json.text == "true" ? jsonb::kTrue : jsonb::kFalse);
      case Json::Type::kNumber:
        out.byte(jsonb::kNumber);
        return kind::Decimal::write(out, json.text, true);
      case Json::Type::kString:
        out.byte(jsonb::kString);
        return jsonb::write_string(out, *collation_, encoding_.from_utf8(json.text, room));
      case Json::Type::kArray:
        jsonb::start_container(out, jsonb::kArray, json.members.size(), is_top);
        for (const Json& element : json.members) write_value(out, element);
        return;
      case Json::Type::kObject: return write_object(out, json);
    }
  }

  // Of members with one name, the last counts.
  void write_object(Writer& out, const Json& object) const {
    const auto in_storage_order = [](std::string_view left, std::string_view right) {
      return is_stored_before(to_bytes(left), to_bytes(right));
    };
    std::map<std::string, const Json*, decltype(in_storage_order)> pairs;
    std::string room;
    for (const Json& member : object.members) {
      pairs[std::string(to_text(encoding_.from_utf8(member.name, room)))] = &member;
    }

    jsonb::start_container(out, jsonb::kObject, pairs.size(), false);
    for (const auto& [name, value] : pairs) {
      jsonb::write_string(out, *collation_, to_bytes(name));
      write_value(out, *value);
    }
  }

  Value read(Reader& in, Arena& arena) const override {
    std::string text;
    Printer printer(in, encoding_, text);
    jsonb::DocumentReader(in, printer, !collation_->bytewise()).read(0);
    return arena.text(text);
  }

  void print(const Value& value, std::string& out) const override {
    out += held<std::string_view>(value);
  }
  void print_json(const Value& value, std::string& out) const override { print(value, out); }

  Value parse(std::string_view text, Arena&) const override { return text; }
  Value parse_json(const Json& json, Arena& arena) const override {
    std::string text;
    json.print(text);
    return arena.text(text);
  }
  bool takes_json_array() const override { return true; }

  Encoding encoding_;
  std::shared_ptr<const Collation> collation_;
};

}  // namespace

CodecPointer make_jsonb(Layout& layout) { return std::make_unique<Jsonb>(layout); }

}  // namespace schottky::library
