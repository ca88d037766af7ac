// Records.
#include "families.h"
#include "names.h"

namespace schottky::library {
namespace {

class Record final : public Codec {
 public:
  explicit Record(Layout& layout) : columns_(std::move(layout.parts)) {
    const std::vector<std::string> given = strings_in(layout.json, "columns");
    require_member(given.empty() || given.size() == columns_.size(), "columns");
    for (size_t i = 0; i < columns_.size(); ++i) {
      // As the server names the columns of ROW(...).
      names_.add_unique(given.empty() ? "" : given[i], "f");
    }
  }

 private:
  void write(Writer& out, const Value& value) const override {
    const List values = held<List>(value);
    if (values.size != columns_.size()) refuse_held_type();
    out.escaped([&] {
      for (size_t i = 0; i < values.size; ++i) columns_[i]->write_nested(out, values.data[i]);
    });
  }

  Value read(Reader& in, Arena& arena) const override {
    const std::span<Value> values = arena.allocate<Value>(columns_.size());
    in.escaped([&] {
      for (size_t i = 0; i < values.size(); ++i) values[i] = columns_[i]->read_nested(in, arena);
    });
    return List{values.data(), values.size()};
  }

  void print(const Value& value, std::string& out) const override {
    out += '(';
    for (size_t i = 0; const Value& column : items(held<List>(value))) {
      if (i > 0) out += ',';
      if (!column.is_null())
        append_member(out, columns_[i]->text_of(column), "(),", Escape::kDoubled);
      ++i;
    }
    out += ')';
  }

  void print_json(const Value& value, std::string& out) const override {
    const List values = held<List>(value);
    names_.print(values.size, out,
                 [&](size_t i) { columns_[i]->print_nullable(values.data[i], out); });
  }

  Value parse(std::string_view text, Arena& arena) const override {
    Scanner in(text, "a record such as (1,\"a b\"), with a place for each column");
    const std::span<Value> values = arena.allocate<Value>(columns_.size());
    in.expect("(");
    for (size_t i = 0; i < values.size(); ++i) {
      if (i > 0) in.expect(",");
      if (const auto column = in.member(",)", arena))
        values[i] = columns_[i]->parse(*column, arena);
    }
    in.require(in.take(")") && in.done());
    return List{values.data(), values.size()};
  }

  Value parse_json(const Json& json, Arena& arena) const override {
    if (!json.is(Json::Type::kObject)) return Codec::parse_json(json, arena);
    const std::vector<const Json*> given = names_.in_order(json);
    if (given.size() < columns_.size()) names_.refuse_missing(given.size());
    const std::span<Value> values = arena.allocate<Value>(columns_.size());
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = columns_[i]->parse_nullable(*given[i], arena);
    return List{values.data(), values.size()};
  }

  std::vector<CodecPointer> columns_;
  Names names_;
};

}  // namespace

CodecPointer make_record(Layout& layout) { return std::make_unique<Record>(layout); }

}  // namespace schottky::library
