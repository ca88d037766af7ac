// Arrays: Tuple(Tuple(elements), count, rank, lengths..., lower bounds...).
#pragma once

#include <array>

#include "numbers.h"
#include "pieces.h"

namespace schottky {

struct ArrayShape {
  static constexpr int32_t kMaxRank = 6;
  int32_t rank = 0;
  std::array<int32_t, kMaxRank> lengths = {};
  std::array<int32_t, kMaxRank> lower_bounds = {};

  // The shape that SQL gives ARRAY[...] of that many elements.
  static constexpr ArrayShape list(int32_t count) {
    return count == 0 ? ArrayShape{} : ArrayShape{1, {count}, {1}};
  }

  // The shape of an int2vector or oidvector, which a cast to an array keeps even if it is empty.
  static constexpr ArrayShape vector(int32_t count) { return {1, {count}, {0}}; }

  // The number of elements, or -1 if there can be no such array.
  constexpr int32_t count() const {
    if (rank < 0 || rank > kMaxRank) return -1;
    int64_t product = rank == 0 ? 0 : 1;
    for (int32_t i = 0; i < rank; ++i) {
      product *= lengths[i];
      if (lengths[i] < 0 || product > INT32_MAX) return -1;
      if (int64_t{lower_bounds[i]} + lengths[i] > INT32_MAX) return -1;
    }
    return static_cast<int32_t>(product);
  }

  bool operator==(const ArrayShape&) const = default;
};

namespace nested {

inline constexpr const char* kInvalidShape = "an array's dimensions do not match its elements";

// `write_elements` writes shape.count() nested fields.
template <class WriteElements>
void write_array(Writer& out, const ArrayShape& shape, WriteElements write_elements) {
  const int32_t count = shape.count();
  if (count < 0) return out.fail(kInvalidShape);
  const auto write_dimensions = [&](const ArrayShape& known) __attribute__((always_inline)) {
    write<kind::Int32>(out, known.rank);
    for (int32_t i = 0; i < known.rank; ++i) write<kind::Int32>(out, known.lengths[i]);
    for (int32_t i = 0; i < known.rank; ++i) write<kind::Int32>(out, known.lower_bounds[i]);
  };
  out.escaped([&] {
    write_tuple(out, write_elements);
    write<kind::Int32>(out, count);
    // Most arrays are lists, and the compiler escapes their constants ahead of time.
    if (shape.rank == 1 && shape.lower_bounds[0] == 1) return write_dimensions({1, {count}, {1}});
    write_dimensions(shape);
  });
}

// `read_elements` reads nested fields until in.at_end(), and returns how many it read.
template <class ReadElements>
ArrayShape read_array(Reader& in, ReadElements read_elements) {
  ArrayShape shape;
  in.escaped([&] {
    int64_t found = 0;
    read_tuple(in, [&] { found = read_elements(); });
    const int32_t count = read<kind::Int32>(in);
    shape.rank = read<kind::Int32>(in);
    const int32_t rank = std::min(shape.rank, ArrayShape::kMaxRank);
    for (int32_t i = 0; i < rank; ++i) shape.lengths[i] = read<kind::Int32>(in);
    for (int32_t i = 0; i < rank; ++i) shape.lower_bounds[i] = read<kind::Int32>(in);
    in.require(count == found && count == shape.count(), kInvalidShape);
  });
  return shape;
}

}  // namespace nested

namespace kind {

// Reading places the elements in the scratch buffer.
template <Kind Element>
struct Array {
  struct Value {
    std::span<const Nullable<Element>> elements;  // the last subscript varies fastest
    ArrayShape shape = ArrayShape::list(static_cast<int32_t>(elements.size()));
  };

  static void write(Writer& out, const Value& value) {
    const auto elements = value.elements;
    if (value.shape.count() != std::ssize(elements)) return out.fail(nested::kInvalidShape);
    nested::write_array(out, value.shape, [&] {
      if constexpr (requires { Element::kPayloadSize; }) {
        out.items<1 + Element::kPayloadSize>(elements.size(), [elements](Writer& to, size_t i) {
          nested::write_nullable<Element>(to, elements[i]);
        });
      } else {
        for (const auto& element : elements) nested::write_nullable<Element>(out, element);
      }
    });
  }

  static Value read(Reader& in) {
    const auto elements = in.allocate<Nullable<Element>>(peek_count(in.fork()));
    const ArrayShape shape = nested::read_array(in, [&] {
      for (auto& element : elements) {
        if (nested::read_tag(in)) element.emplace(Element::read(in));
      }
      return std::ssize(elements);
    });
    return {elements, shape};
  }

 private:
  // The count follows the elements. One that the key is too short for is left for read() to refuse.
  static size_t peek_count(Reader in) {
    const size_t most = in.remaining();
    size_t count = 0;
    in.escaped([&] {
      nested::skip_tuple(in);
      count = static_cast<size_t>(nested::read<Int32>(in));
    });
    return count <= most ? count : 0;
  }
};

// Unlike an array, it compares its length first. Reading places it in the scratch buffer.
struct OidVector {
  using Value = std::span<const uint32_t>;

  static void write(Writer& out, Value oids) {
    out.escaped([&] {
      write_count(out, static_cast<uint32_t>(oids.size()));
      out.items<Uint32::kPayloadSize>(oids.size(),
                                      [oids](Writer& to, size_t i) { Uint32::write(to, oids[i]); });
    });
  }
  static Value read(Reader& in) {
    return read_into(in, [&](uint32_t count) { return in.allocate<uint32_t>(count); });
  }

  // `allocate(count)` gives a span for the OIDs.
  template <class Allocate>
  static Value read_into(Reader& in, Allocate allocate) {
    std::span<uint32_t> oids;
    in.escaped([&] {
      oids = allocate(read_member_count(in));
      for (uint32_t& oid : oids) oid = Uint32::read(in);
    });
    return oids;
  }
};

}  // namespace kind
}  // namespace schottky
