// Ranges and multiranges.
#include "codec/families.h"

extern "C" {
#include <utils/lsyscache.h>
#include <utils/multirangetypes.h>
#include <utils/rangetypes.h>
}

#include "kernel/range.h"
#include "pg/compat.h"

namespace schottky::codec {
namespace {

using Bounds = std::array<RangeBound, 2>;  // indexed by RangeShape::Side

constexpr const char* kNotCanonical = "a range is not in its type's canonical form";

Bound bound_of(const RangeBound& bound) {
  if (bound.infinite) return Bound::kUnbounded;
  return bound.inclusive ? Bound::kInclusive : Bound::kExclusive;
}

// What a range and the members of a multirange share.
class RangeBase : public Codec {
 public:
  // The bounds follow the range type's own collation and operator class.
  RangeBase(Resolver& resolver, Oid range_type)
      : range_type_(lookup_type_cache(range_type, TYPECACHE_RANGE_INFO)),
        subtype_(
            resolver.resolve({range_type_->rngelemtype->type_id, -1, range_type_->rng_collation},
                             range_type_->rng_cmp_proc_finfo.fn_oid)) {
    parts = {&subtype_, 1};
  }

 protected:
  void write(Writer& out, const Bounds& bounds, bool empty) const {
    nested::write_range(out, {empty, {bound_of(bounds[0]), bound_of(bounds[1])}},
                        [&](RangeShape::Side side) { subtype_->encode(out, bounds[side].val); });
  }

  RangeType* read(Reader& in) const {
    Bounds bounds = {};
    const RangeShape shape = nested::read_range(
        in, [&](RangeShape::Side side) { bounds[side].val = subtype_->decode(in); });
    if (shape.empty) return make_empty_range(range_type_);

    for (const auto side : {RangeShape::kLower, RangeShape::kUpper}) {
      bounds[side].infinite = shape.bounds[side] == Bound::kUnbounded;
      bounds[side].inclusive = shape.bounds[side] == Bound::kInclusive;
      bounds[side].lower = side == RangeShape::kLower;
    }
    auto [lower, upper] = bounds;
    in.require(range_cmp_bounds(range_type_, &lower, &upper) <= 0, nested::RisingBounds::kInvalid);
    RangeType* range = pg::make_range(range_type_, &lower, &upper);
    if (OidIsValid(range_type_->rng_canonical_finfo.fn_oid)) {
      bool empty = false;
      range_deserialize(range_type_, range, &lower, &upper, &empty);
      in.require(!empty && range_cmp_bounds(range_type_, &lower, &bounds[0]) == 0 &&
                     range_cmp_bounds(range_type_, &upper, &bounds[1]) == 0,
                 kNotCanonical);
    }
    return range;
  }

  TypeCacheEntry* range_type() const { return range_type_; }

 private:
  TypeCacheEntry* range_type_;
  Codec* subtype_;
};

class Range final : public RangeBase {
  using RangeBase::RangeBase;

  void encode(Writer& out, Datum value) override {
    Bounds bounds;
    bool empty = false;
    range_deserialize(range_type(), DatumGetRangeTypeP(value), &bounds[0], &bounds[1], &empty);
    write(out, bounds, empty);
  }
  Datum decode(Reader& in) override { return RangeTypePGetDatum(read(in)); }
};

class Multirange final : public RangeBase {
 public:
  Multirange(Resolver& resolver, Oid type)
      : RangeBase(resolver, get_multirange_range(type)), type_(type) {}

 private:
  void encode(Writer& out, Datum value) override {
    const MultirangeType* ranges = DatumGetMultirangeTypeP(value);
    out.escaped([&] {
      for (uint32 i = 0; i < ranges->rangeCount; ++i) {
        CHECK_FOR_INTERRUPTS();
        Bounds bounds;
        multirange_get_bounds(range_type(), ranges, i, &bounds[0], &bounds[1]);
        nested::write_tag(out, true);
        write(out, bounds, false);
      }
    });
  }

  Datum decode(Reader& in) override {
    std::span<RangeType*> ranges;
    uint32 count = 0;
    in.escaped([&] {
      for (; !in.at_end(); ++count) {
        CHECK_FOR_INTERRUPTS();
        pg::grow_array(ranges, count + 1);
        nested::require_present(in);
        ranges[count] = read(in);
        in.require(
            count == 0 || range_before_internal(range_type(), ranges[count - 1], ranges[count]),
            nested::RisingBounds::kInvalid);
      }
    });
    // This drops empty ranges and joins adjacent ones, of which a key has none.
    MultirangeType* result =
        ::make_multirange(type_, range_type(), static_cast<int32>(count), ranges.data());
    in.require(result->rangeCount == count, kNotCanonical);
    return MultirangeTypePGetDatum(result);
  }

  Oid type_;
};

}  // namespace

Codec* make_range(Resolver& resolver, const Type& type) {
  return type_is_range(type.oid) ? pg::make<Range>(resolver, type.oid) : nullptr;
}

Codec* make_multirange(Resolver& resolver, const Type& type) {
  return type_is_multirange(type.oid) ? pg::make<Multirange>(resolver, type.oid) : nullptr;
}

}  // namespace schottky::codec
