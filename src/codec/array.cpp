// Arrays, int2vector and oidvector.
#include "codec/families.h"

extern "C" {
#include <catalog/pg_type.h>
#include <utils/array.h>
#include <utils/arrayaccess.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
}

#include "kernel/array.h"

namespace schottky::codec {
namespace {

static_assert(ArrayShape::kMaxRank == MAXDIM);

class Array final : public Codec {
 public:
  Array(Oid type, Oid element_type, Codec* element)
      : type_(type), element_type_(element_type), element_(element) {
    get_typlenbyvalalign(element_type, &length_, &by_value_, &alignment_);
    parts = {&element_, 1};
  }

 private:
  [[gnu::flatten]] void encode(Writer& out, Datum value) override {
    AnyArrayType* array = DatumGetAnyArrayP(value);
    ArrayShape shape = {AARR_NDIM(array)};
    for (int i = 0; i < shape.rank; ++i) {
      shape.lengths[i] = AARR_DIMS(array)[i];
      shape.lower_bounds[i] = AARR_LBOUND(array)[i];
    }
    nested::write_array(out, shape, [&] {
      if (by_value_ && !VARATT_IS_EXPANDED_HEADER(array) && !AARR_HASNULL(array)) {
        const Packed packed = {ARR_DATA_PTR(reinterpret_cast<ArrayType*>(array)),
                               static_cast<size_t>(shape.count()),
                               att_align_nominal(length_, alignment_)};
        if (element_->encode_packed(out, packed)) return;
      }
      array_iter elements;
      array_iter_setup(&elements, array);
      for (int i = 0, count = shape.count(); i < count; ++i) {
        CHECK_FOR_INTERRUPTS();
        bool is_null = false;
        const Datum next = array_iter_next(&elements, &is_null, i, length_, by_value_, alignment_);
        element_->encode_nested(out, next, is_null);
      }
    });
  }

  Datum decode(Reader& in) override {
    std::span<Datum> values;
    std::span<bool> nulls;
    size_t count = 0;
    ArrayShape shape = nested::read_array(in, [&] {
      for (; !in.at_end(); ++count) {
        CHECK_FOR_INTERRUPTS();
        pg::grow_array(values, count + 1);
        pg::grow_array(nulls, count + 1);
        values[count] = element_->decode_nested(in, nulls[count]);
      }
      return static_cast<int64_t>(count);
    });

    if (type_ == INT2VECTOROID) {
      const bool complete = std::ranges::count(nulls.first(count), true) == 0;
      in.require(complete && shape.rank == 1 && shape.lower_bounds[0] == 0,
                 "an array does not have the shape of an int2vector");
    }
    if (count == 0 && shape.rank != 0) return empty_vector(in, shape);
    return PointerGetDatum(construct_md_array(values.data(), nulls.data(), shape.rank,
                                              shape.lengths.data(), shape.lower_bounds.data(),
                                              element_type_, length_, by_value_, alignment_));
  }

  // construct_md_array would turn it into '{}', which sorts elsewhere.
  Datum empty_vector(Reader& in, const ArrayShape& shape) const {
    const Oid base = getBaseType(element_type_);
    const bool is_oid = base < FirstNormalObjectId && by_value_ && length_ == sizeof(Oid);
    in.require(shape == ArrayShape::vector(0) && (base == INT2OID || is_oid),
               nested::kInvalidShape);
    int2vector* vector = buildint2vector(nullptr, 0);
    vector->elemtype = element_type_;
    return PointerGetDatum(vector);
  }

  Oid type_;
  Oid element_type_;
  Codec* element_;
  int16 length_ = 0;
  bool by_value_ = false;
  char alignment_ = 0;
};

class OidVector final : public Codec {
  void encode(Writer& out, Datum value) override {
    const auto* vector = reinterpret_cast<oidvector*>(PG_DETOAST_DATUM(value));
    // A cast from oid[] can make an oidvector with NULLs or another shape, which has no key.
    if (vector->ndim != 1 || vector->dataoffset != 0) return out.fail("an oidvector is malformed");
    kind::OidVector::write(out, {vector->values, static_cast<size_t>(vector->dim1)});
  }

  Datum decode(Reader& in) override {
    oidvector* vector = nullptr;
    kind::OidVector::read_into(in, [&](uint32_t count) {
      vector = buildoidvector(nullptr, static_cast<int>(count));
      return std::span(vector->values, count);
    });
    return PointerGetDatum(vector);
  }
};

}  // namespace

Codec* make_array(Resolver& resolver, const Type& type) {
  const Oid element = get_element_type(type.oid);
  if (!OidIsValid(element)) return nullptr;
  // An array's typmod and collation are those of its elements.
  return pg::make<Array>(type.oid, element,
                         resolver.resolve({element, type.typmod, type.collation}));
}

Codec* make_oidvector(Resolver&, const Type&) { return pg::make<OidVector>(); }

}  // namespace schottky::codec
