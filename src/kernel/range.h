// Ranges: Tuple(class, Tuple(lower), Tuple(upper)), a bound being kind, Tuple(value), inclusion.
// A multirange is a Tuple of ranges.
#pragma once

#include <array>
#include <cstring>

#include "numbers.h"

namespace schottky {

enum class Bound : uint8_t { kUnbounded, kInclusive, kExclusive };

struct RangeShape {
  enum Side : uint8_t { kLower, kUpper };
  bool empty = false;
  std::array<Bound, 2> bounds = {};

  bool operator==(const RangeShape&) const = default;
};

namespace nested {

// The flags sort as false < true, so they are reversed between the sides: a missing lower bound
// comes first and a missing upper one last, [ before ( and ) before ].

// `write_value(side)` writes the payload of a bound.
template <class WriteValue>
void write_range(Writer& out, const RangeShape& shape, WriteValue write_value) {
  out.escaped([&] {
    write<kind::Bool>(out, !shape.empty);
    if (shape.empty) return;
    for (const auto side : {RangeShape::kLower, RangeShape::kUpper}) {
      const bool upper = side == RangeShape::kUpper;
      const Bound bound = shape.bounds[side];
      write_tuple(out, [&] {
        write<kind::Bool>(out, (bound == Bound::kUnbounded) == upper);
        if (bound == Bound::kUnbounded) return;
        write_tuple(out, [&] {
          write_tag(out, true);
          write_value(side);
        });
        write<kind::Bool>(out, (bound == Bound::kInclusive) == upper);
      });
    }
  });
}

// `read_value(side)` reads the payload of a bound.
template <class ReadValue>
RangeShape read_range(Reader& in, ReadValue read_value) {
  RangeShape shape;
  in.escaped([&] {
    shape.empty = !read<kind::Bool>(in);
    if (shape.empty) return;
    for (const auto side : {RangeShape::kLower, RangeShape::kUpper}) {
      const bool upper = side == RangeShape::kUpper;
      read_tuple(in, [&] {
        if (read<kind::Bool>(in) == upper) return;
        read_tuple(in, [&] {
          require_present(in);
          read_value(side);
        });
        shape.bounds[side] = read<kind::Bool>(in) == upper ? Bound::kInclusive : Bound::kExclusive;
      });
    }
  });
  return shape;
}

// Checks that the bounds of one or more ranges rise, by comparing their encoded values.
class RisingBounds {
 public:
  static constexpr const char* kInvalid = "a range's bounds are not in order";

  // Notes where in the key a bound of the current range lies.
  void place(RangeShape::Side side, size_t start, size_t end) { places_[side] = {start, end}; }

  // Whether that range holds a value and lies apart from the one before.
  bool accept(const RangeShape& shape, ByteView key, uint8_t mask) {
    const auto [lower, upper] = shape.bounds;
    const auto rises = [&](Place from, Place to, bool may_tie) {
      const size_t size = std::min(from.end - from.start, to.end - to.start);
      const int order = std::memcmp(&key[from.start], &key[to.start], size);
      return order == 0 ? may_tie : (order < 0) == (mask == 0);
    };
    const bool apart = first_ || (last_upper_ != Bound::kUnbounded && lower != Bound::kUnbounded &&
                                  rises(last_place_, places_[0],
                                        last_upper_ == lower && lower == Bound::kExclusive));
    first_ = false;
    last_upper_ = upper;
    last_place_ = places_[1];
    return apart && (lower == Bound::kUnbounded || upper == Bound::kUnbounded ||
                     rises(places_[0], places_[1], lower == upper && lower == Bound::kInclusive));
  }

 private:
  struct Place {
    size_t start;
    size_t end;
  };
  std::array<Place, 2> places_ = {};
  Place last_place_ = {};
  Bound last_upper_ = Bound::kUnbounded;
  bool first_ = true;
};

// write_range and read_range, which also refuse a range that `bounds` does not accept.
template <class WriteValue>
void write_rising_range(Writer& out, const RangeShape& shape, RisingBounds& bounds,
                        WriteValue write_value) {
  write_range(out, shape, [&](RangeShape::Side side) {
    const size_t start = out.size();
    write_value(side);
    bounds.place(side, start, out.size());
  });
  if (shape.empty || out.overflowed() || out.fault() != nullptr) return;
  if (!bounds.accept(shape, out.written(), out.mask())) out.fail(bounds.kInvalid);
}

template <class ReadValue>
RangeShape read_rising_range(Reader& in, RisingBounds& bounds, ReadValue read_value) {
  const RangeShape shape = read_range(in, [&](RangeShape::Side side) {
    const size_t start = in.offset();
    read_value(side);
    bounds.place(side, start, in.offset());
  });
  if (!shape.empty && in.ok())
    in.require(bounds.accept(shape, in.key(), in.mask()), bounds.kInvalid);
  return shape;
}

}  // namespace nested

namespace kind {

// The caller gives a discrete range in its type's canonical form, which is [) for the built-in
// ones.
template <Kind Element>
struct Range {
  struct Value {
    typename Element::Value lower = {};  // ignored where there is no such bound
    typename Element::Value upper = {};
    RangeShape shape = {false, {Bound::kInclusive, Bound::kExclusive}};
  };
  static constexpr RangeShape kEmpty = {true, {}};

  static void write(Writer& out, const Value& value) {
    nested::RisingBounds bounds;
    write_next(out, value, bounds);
  }
  static Value read(Reader& in) {
    nested::RisingBounds bounds;
    return read_next(in, bounds);
  }

  static void write_next(Writer& out, const Value& value, nested::RisingBounds& bounds) {
    nested::write_rising_range(out, value.shape, bounds, [&](RangeShape::Side side) {
      Element::write(out, side == RangeShape::kLower ? value.lower : value.upper);
    });
  }

  static Value read_next(Reader& in, nested::RisingBounds& bounds) {
    Value value;
    value.shape = nested::read_rising_range(in, bounds, [&](RangeShape::Side side) {
      (side == RangeShape::kLower ? value.lower : value.upper) = Element::read(in);
    });
    return value;
  }
};

// The ranges rise, and none is empty or touches another. Reading places them in the scratch buffer.
template <Kind Element>
struct Multirange {
  using Member = Range<Element>;
  using Value = std::span<const typename Member::Value>;

  static void write(Writer& out, Value ranges) {
    nested::RisingBounds bounds;
    out.escaped([&] {
      for (const auto& range : ranges) {
        if (range.shape.empty) out.fail(kEmptyMember);
        nested::write_tag(out, true);
        Member::write_next(out, range, bounds);
      }
    });
  }

  static Value read(Reader& in) {
    nested::RisingBounds bounds;
    std::span<typename Member::Value> ranges;
    in.escaped([&] {
      size_t count = 0;
      for (Reader ahead = in.fork(); !ahead.at_end(); ++count) nested::skip_tuple(ahead);
      ranges = in.allocate<typename Member::Value>(count);
      for (auto& range : ranges) {
        nested::require_present(in);
        range = Member::read_next(in, bounds);
        in.require(!range.shape.empty, kEmptyMember);
      }
    });
    return ranges;
  }

 private:
  static constexpr const char* kEmptyMember = "a multirange holds an empty range";
};

}  // namespace kind
}  // namespace schottky
