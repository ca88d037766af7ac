// Arrays, int2vector and oidvector.
#include "families.h"

namespace schottky::library {
namespace {

using enum Json::Type;

ArrayValue keep(std::span<const Value> elements, const ArrayShape& shape, Arena& arena) {
  return {arena.list(elements), arena.copy(std::span(&shape, 1)).data()};
}

// Reads a literal such as {{1,"a b"},{NULL,c}} into nested arrays of strings and nulls.
// `count` is how many there are so far.
Json take_braces(Scanner& in, size_t& count, int depth = 1) {
  in.require(depth <= ArrayShape::kMaxRank && in.take("{"));
  Json list = {kArray};
  in.skip_space();
  if (in.take("}")) return list;
  do {
    require_within_limit(++count * sizeof(Json));
    in.skip_space();
    if (in.peek() == '{') {
      list.members.push_back(take_braces(in, count, depth + 1));
    } else {
      const bool quoted = in.take("\"");
      bool plain = !quoted;
      std::string text;
      size_t kept = 0;  // leaves out the space after a bare element
      while (quoted ? !in.take("\"") : in.peek() != ',' && in.peek() != '}') {
        const bool escaped = in.take("\\");
        text += in.next();
        in.require(quoted || escaped || (text.back() != '"' && text.back() != '{'));
        if (quoted || escaped || kSpaces.find(text.back()) == kSpaces.npos) kept = text.size();
        plain &= !escaped;
      }
      text.resize(kept);
      in.require(quoted || !text.empty());
      const bool is_null =
          plain && std::ranges::equal(text, std::string_view("null"), {}, ascii_lower);
      list.members.push_back({is_null ? kNull : kString, std::move(text)});
    }
    in.skip_space();
  } while (in.take(","));
  in.expect("}");
  return list;
}

int32_t take_subscript(Scanner& in) {
  const int64_t sign = in.sign() ? -1 : 1;
  return narrowed<int32_t>(sign * static_cast<int64_t>(in.number(UINT32_MAX)));
}

class Array : public Codec {
 public:
  explicit Array(CodecPointer element) : element_(std::move(element)) {}

 protected:
  const Codec& element() const { return *element_; }

  void write(Writer& out, const Value& value) const override {
    const auto& [elements, shape] = held<ArrayValue>(value);
    if (!is_possible(*shape) || shape->count() != static_cast<int64_t>(elements.size)) {
      return out.fail(nested::kInvalidShape);
    }
    nested::write_array(out, *shape, [&, elements = elements] {
      for (const Value& next : items(elements)) element_->write_nested(out, next);
    });
  }

  Value read(Reader& in, Arena& arena) const override {
    std::vector<Value> elements;
    const ArrayShape shape = nested::read_array(in, [&] {
      while (!in.at_end()) {
        require_within_limit(elements.size() * sizeof(Value));
        elements.push_back(element_->read_nested(in, arena));
      }
      return std::ssize(elements);
    });
    in.require(is_possible(shape), nested::kInvalidShape);
    return keep(elements, shape, arena);
  }

  void print(const Value& value, std::string& out) const override {
    const ArrayValue& array = held<ArrayValue>(value);
    const auto& [rank, lengths, lower_bounds] = *array.shape;
    const bool from_one = std::count(lower_bounds.begin(), lower_bounds.begin() + rank, 1) == rank;
    if (!from_one && array.elements.size > 0) {
      for (int32_t i = 0; i < rank; ++i) {
        out += '[' + std::to_string(lower_bounds[i]) + ':' +
               std::to_string(lower_bounds[i] + lengths[i] - 1) + ']';
      }
      out += '=';
    }
    print_levels(items(array.elements), lengths.data(), rank, "{},", out, [&](const Value& next) {
      if (!next.is_null())
        return append_member(out, element_->text_of(next), "{},", Escape::kBackslash);
      out += "NULL";
    });
  }

  void print_json(const Value& value, std::string& out) const override {
    const auto& [elements, shape] = held<ArrayValue>(value);
    print_levels(items(elements), shape->lengths.data(), shape->rank, "[], ", out,
                 [&](const Value& next) { element_->print_nullable(next, out); });
  }

  Value parse(std::string_view text, Arena& arena) const override {
    Scanner in(text, "an array such as {1,2} or [0:1]={1,2}");
    ArrayShape given;
    for (; given.rank < ArrayShape::kMaxRank && in.take("["); ++given.rank) {
      const int32_t lower = given.lower_bounds[given.rank] = take_subscript(in);
      in.expect(":");
      given.lengths[given.rank] = narrowed<int32_t>(int64_t{take_subscript(in)} - lower + 1);
      in.expect("]");
    }
    if (given.rank > 0) in.expect("=");
    size_t count = 0;
    const Json levels = take_braces(in, count);
    std::vector<Value> elements;
    const ArrayShape shape = flatten(levels, true, [&](const Json& next) {
      elements.push_back(next.is(kNull) ? Value() : element_->parse(arena.text(next.text), arena));
    });
    in.require(in.done() &&
               (given.rank == 0 || (given.rank == shape.rank && given.lengths == shape.lengths)));
    return keep(elements, given.rank == 0 ? shape : given, arena);
  }

  Value parse_json(const Json& json, Arena& arena) const override {
    if (!json.is(kArray)) return Codec::parse_json(json, arena);
    std::vector<Value> elements;
    const ArrayShape shape = flatten(json, !element_->takes_json_array(), [&](const Json& next) {
      elements.push_back(element_->parse_nullable(next, arena));
    });
    return keep(elements, shape, arena);
  }

  bool takes_json_array() const override { return true; }

 private:
  static bool is_possible(const ArrayShape& shape) {
    return shape.rank == 0 || shape.count() > 0 || shape == ArrayShape::vector(0);
  }

  // `marks` are the opening bracket, the closing one and the separator.
  static void print_levels(std::span<const Value> elements, const int32_t* lengths, int32_t rank,
                           std::string_view marks, std::string& out, const auto& print_element) {
    out += marks[0];
    const size_t step = elements.empty() ? 1 : elements.size() / *lengths;
    for (size_t at = 0; at < elements.size(); at += step) {
      if (at > 0) out += marks.substr(2);
      if (rank == 1) {
        print_element(elements[at]);
      } else {
        print_levels(elements.subspan(at, step), lengths + 1, rank - 1, marks, out, print_element);
      }
    }
    out += marks[1];
  }

  // Visits the elements of nested lists, and gives their shape.
  static ArrayShape flatten(const Json& outer, bool may_nest, const auto& visit) {
    ArrayShape shape;
    const Json* first = &outer;
    while (!first->members.empty() && first->is(kArray) &&
           shape.rank < (may_nest ? shape.kMaxRank : 1)) {
      shape.lengths[shape.rank] = narrowed<int32_t>(std::ssize(first->members));
      shape.lower_bounds[shape.rank++] = 1;
      first = first->members.data();
    }
    const auto descend = [&](const auto& self, const Json& level, int32_t depth) -> void {
      const bool is_element = depth == shape.rank;
      if (is_element ? may_nest && level.is(kArray)
                     : !level.is(kArray) || std::ssize(level.members) != shape.lengths[depth]) {
        throw Error(Fault::kValue, "an array must be rectangular, with at most 6 dimensions");
      }
      if (is_element) return visit(level);
      for (const Json& member : level.members) self(self, member, depth + 1);
    };
    if (shape.rank > 0) descend(descend, outer, 0);
    return shape;
  }

  CodecPointer element_;
};

// int2vector: it counts from 0, has no NULL, and is spelled with spaces.
class Vector : public Array {
 public:
  using Array::Array;

 protected:
  static std::span<const Value> members(const Value& value) {
    return items(held<ArrayValue>(value).elements);
  }

  static Value vector_of(std::span<const Value> elements, Arena& arena) {
    if (std::ranges::any_of(elements, &Value::is_null)) refuse_held_type();
    return keep(elements, ArrayShape::vector(narrowed<int32_t>(std::ssize(elements))), arena);
  }

 private:
  Value read(Reader& in, Arena& arena) const override {
    const Value vector = Array::read(in, arena);
    const ArrayShape& shape = *held<ArrayValue>(vector).shape;
    in.require(shape == ArrayShape::vector(shape.count()) &&
                   std::ranges::none_of(members(vector), &Value::is_null),
               "an array does not have the shape of an int2vector");
    return vector;
  }

  void print(const Value& value, std::string& out) const final {
    for (const Value& next : members(value)) {
      if (&next != members(value).data()) out += ' ';
      element().print(next, out);
    }
  }

  Value parse(std::string_view text, Arena& arena) const final {
    std::vector<Value> elements;
    for (Scanner in(text, "a vector such as 1 2"); !in.done(); in.skip_space()) {
      const std::string_view number = in.take_any("+-0123456789");
      in.require(!number.empty());
      require_within_limit(elements.size() * sizeof(Value));
      elements.push_back(element().parse(number, arena));
    }
    return vector_of(elements, arena);
  }

  Value parse_json(const Json& json, Arena& arena) const final {
    const Value array = Array::parse_json(json, arena);
    if (held<ArrayValue>(array).shape->rank > 1) refuse_held_type();
    return vector_of(members(array), arena);
  }
};

class OidVector final : public Vector {
  using Vector::Vector;

  void write(Writer& out, const Value& value) const override {
    std::vector<uint32_t> oids;
    for (const Value& oid : members(value)) oids.push_back(narrowed<uint32_t>(held<int64_t>(oid)));
    kind::OidVector::write(out, oids);
  }

  Value read(Reader& in, Arena& arena) const override {
    const auto oids = kind::OidVector::read_into(
        in, [&](uint32_t count) { return arena.allocate<uint32_t>(count); });
    std::vector<Value> elements;
    for (const int64_t oid : oids) elements.emplace_back(oid);
    return vector_of(elements, arena);
  }
};

// A descriptor of 1.0.0 does not always tell an int2[] from an int2vector. Their keys differ, and
// so does their text, but their JSON is the same.
class ArrayOrVector final : public Array {
 public:
  explicit ArrayOrVector(Layout& layout)
      : Array(std::move(layout.parts[0])), vector_(std::make_unique<Vector>(make_int2(layout))) {}

 private:
  Value parse(std::string_view text, Arena& arena) const override {
    return text.find('{') == text.npos ? vector_->parse(text, arena) : Array::parse(text, arena);
  }

  Value parse_json(const Json& json, Arena& arena) const override {
    if (json.is(kString)) return Array::parse_json(json, arena);
    throw Error(
        Fault::kValue,
        "a descriptor of 1.0 does not say whether this is an array or an int2vector; "
        "export again, or pass a string: \"{5,6}\" for an array, \"5 6\" for an int2vector");
  }

  CodecPointer vector_;
};

}  // namespace

CodecPointer make_array(Layout& layout) {
  require_member(layout.parts.size() == 1, "parts");
  if (layout.type == "int2vector") return std::make_unique<Vector>(std::move(layout.parts[0]));
  const bool is_named = layout.json["type"].is(kString) || layout.type.ends_with("[]");
  if (!is_named && layout.json["parts"].members[0]["kind"].text == "int2") {
    return std::make_unique<ArrayOrVector>(layout);
  }
  return std::make_unique<Array>(std::move(layout.parts[0]));
}

CodecPointer make_oidvector(Layout& layout) {
  return std::make_unique<OidVector>(make_oid(layout));
}

}  // namespace schottky::library
