// Ranges and multiranges.
#include "families.h"

namespace schottky::library {
namespace {

using enum Bound;
constexpr std::array kSides = {RangeShape::kLower, RangeShape::kUpper};
constexpr const char* kNotCanonical = "a range is not in its type's canonical form";

// How the type rewrites a range's bounds.
enum class Canonical : uint8_t {
  kNone,
  kHalfOpen,  // to [), as int4range, int8range and daterange do
  kCustom,    // by a function that only the server has
  kUnknown,   // kNone or kHalfOpen: a descriptor of 1.0.0 does not tell for a nested range
};

Canonical canonical_of(const Layout& layout) {
  const std::string& subtype = layout.json["parts"].members[0]["kind"].text;
  const std::string& given = layout.json["canonical"].text;
  if (given == "none") return Canonical::kNone;
  if (given == "custom") return Canonical::kCustom;
  const bool discrete = subtype == "int4" || subtype == "int8" || subtype == "date";
  require_member(given.empty() || (given == "[)" && discrete), "canonical");
  if (!discrete) return Canonical::kNone;
  const bool built_in = layout.type == subtype + "range" || layout.type == subtype + "multirange";
  return built_in || !given.empty() ? Canonical::kHalfOpen : Canonical::kUnknown;
}

class Range final : public Codec {
 public:
  explicit Range(Layout& layout) {
    require_member(layout.parts.size() == 1, "parts");
    subtype_ = std::move(layout.parts[0]);
    canonical_ = canonical_of(layout);
  }

  void write_next(Writer& out, const RangeValue& range, nested::RisingBounds& order) const {
    if (canonical_ == Canonical::kCustom && !range.shape.empty) {
      return out.fail("the range type has a canonical function, which only the server can run");
    }
    if (canonical_ != Canonical::kNone && !is_half_open(range)) {
      return out.fail("write the range with the bounds [)");
    }
    nested::write_rising_range(out, range.shape, order, [&](RangeShape::Side side) {
      subtype_->write(out, range.bounds[side]);
    });
  }

  RangeValue read_next(Reader& in, Arena& arena, nested::RisingBounds& order) const {
    const std::span<Value> bounds = arena.allocate<Value>(2);
    const RangeValue range = {bounds.data(),
                              nested::read_rising_range(in, order, [&](RangeShape::Side side) {
                                bounds[side] = subtype_->read(in, arena);
                              })};
    in.require(canonical_ != Canonical::kHalfOpen || is_half_open(range), kNotCanonical);
    return range;
  }

  void print(const Value& value, std::string& out) const override {
    const auto& [bounds, shape] = held<RangeValue>(value);
    if (shape.empty) {
      out += "empty";
      return;
    }
    for (const auto side : kSides) {
      out += side == RangeShape::kUpper ? ',' : shape.bounds[side] == kInclusive ? '[' : '(';
      if (shape.bounds[side] == kUnbounded) continue;
      append_member(out, subtype_->text_of(bounds[side]), "()[],", Escape::kDoubled);
    }
    out += shape.bounds[RangeShape::kUpper] == kInclusive ? ']' : ')';
  }

  RangeValue take(Scanner& in, Arena& arena) const {
    if (in.take("empty")) return kEmpty;
    const std::span<Value> bounds = arena.allocate<Value>(2);
    const char opening = in.next();
    const auto lower = in.member(",)]", arena);
    in.expect(",");
    const auto upper = in.member(",)]", arena);
    const char closing = in.next();
    in.require((opening == '[' || opening == '(') && closing != ',');

    RangeValue range = {bounds.data(), {}};
    for (const auto side : kSides) {
      const auto text = side == RangeShape::kLower ? lower : upper;
      if (!text) continue;
      bounds[side] = subtype_->parse(*text, arena);
      const bool inclusive = side == RangeShape::kLower ? opening == '[' : closing == ']';
      range.shape.bounds[side] = inclusive ? kInclusive : kExclusive;
    }
    if (holds_nothing(range)) return kEmpty;
    if (canonical_ != Canonical::kHalfOpen) return range;

    for (const auto side : kSides) {
      if (is_half_open(range, side)) continue;
      bounds[side] = narrowed<int64_t>(kind::Int128::Value{held<int64_t>(bounds[side])} + 1);
      range.shape.bounds[side] = side == RangeShape::kLower ? kInclusive : kExclusive;
    }
    return holds_nothing(range) ? kEmpty : range;
  }

 private:
  static constexpr RangeValue kEmpty = {nullptr, {true, {}}};

  void write(Writer& out, const Value& value) const override {
    nested::RisingBounds order;
    write_next(out, held<RangeValue>(value), order);
  }

  Value read(Reader& in, Arena& arena) const override {
    nested::RisingBounds order;
    return read_next(in, arena, order);
  }

  Value parse(std::string_view text, Arena& arena) const override {
    Scanner in(text, "a range such as [1,5)");
    const RangeValue range = take(in, arena);
    in.require(in.done());
    return range;
  }

  // An infinite date has no next day, and so keeps its bracket.
  bool is_half_open(const RangeValue& range, RangeShape::Side side) const {
    if (range.shape.bounds[side] != (side == RangeShape::kLower ? kExclusive : kInclusive))
      return true;
    const int64_t bound = held<int64_t>(range.bounds[side]);
    return subtype_->flat == Flat::kDate && (bound == INT32_MIN || bound == INT32_MAX);
  }

  bool is_half_open(const RangeValue& range) const {
    return range.shape.empty ||
           (is_half_open(range, RangeShape::kLower) && is_half_open(range, RangeShape::kUpper));
  }

  // Whether the bounds are equal and one is left out. Equal values are those with equal payloads.
  bool holds_nothing(const RangeValue& range) const {
    const auto [lower, upper] = range.shape.bounds;
    if (lower == kUnbounded || upper == kUnbounded) return false;
    std::array<std::vector<uint8_t>, 2> buffers;
    const auto payload = [&](RangeShape::Side side) {
      buffers[side].resize(64);
      return to_text(write_into(buffers[side], [&](Writer& out) {
        subtype_->write(out, range.bounds[side]);
        if (out.fault() != nullptr) throw Error(Fault::kValue, out.fault());
      }));
    };
    const auto order = payload(RangeShape::kLower) <=> payload(RangeShape::kUpper);
    if (std::is_gt(order)) throw Error(Fault::kValue, nested::RisingBounds::kInvalid);
    return std::is_eq(order) && (lower == kExclusive || upper == kExclusive);
  }

  CodecPointer subtype_;
  Canonical canonical_;
};

class Multirange final : public Codec {
 public:
  explicit Multirange(Layout& layout) : member_(layout) {}

 private:
  void write(Writer& out, const Value& value) const override {
    nested::RisingBounds order;
    out.escaped([&] {
      for (const Value& next : items(held<List>(value))) {
        if (held<RangeValue>(next).shape.empty) continue;
        nested::write_tag(out, true);
        member_.write_next(out, held<RangeValue>(next), order);
        if (out.fault() != nullptr && out.fault() == std::string_view(order.kInvalid)) {
          throw Error(Fault::kValue,
                      "a multirange's ranges must rise, and must not overlap or touch; sort and "
                      "merge them");
        }
      }
    });
  }

  Value read(Reader& in, Arena& arena) const override {
    nested::RisingBounds order;
    std::vector<Value> ranges;
    in.escaped([&] {
      while (!in.at_end()) {
        nested::require_present(in);
        const RangeValue range = member_.read_next(in, arena, order);
        in.require(!range.shape.empty, kNotCanonical);
        ranges.emplace_back(range);
      }
    });
    return arena.list(ranges);
  }

  void print(const Value& value, std::string& out) const override {
    const std::span<const Value> ranges = items(held<List>(value));
    out += '{';
    for (const Value& range : ranges) {
      if (&range != ranges.data()) out += ',';
      member_.print(range, out);
    }
    out += '}';
  }

  Value parse(std::string_view text, Arena& arena) const override {
    Scanner in(text, "a multirange such as {[1,3),[5,7)}");
    std::vector<Value> ranges;
    in.expect("{");
    for (in.skip_space(); !in.take("}"); in.skip_space()) {
      require_within_limit(ranges.size() * sizeof(Value));
      if (!ranges.empty()) in.expect(",");
      in.skip_space();
      ranges.emplace_back(member_.take(in, arena));
    }
    in.require(in.done());
    return arena.list(ranges);
  }

  Range member_;
};

}  // namespace

CodecPointer make_range(Layout& layout) { return std::make_unique<Range>(layout); }
CodecPointer make_multirange(Layout& layout) { return std::make_unique<Multirange>(layout); }

}  // namespace schottky::library
