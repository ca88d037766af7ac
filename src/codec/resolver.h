// Picks the codec of a type, by its B-tree comparison function.
#pragma once

#include "codec/codec.h"
#include "premises/usage.h"

namespace schottky::codec {

using premises::Premise;

inline constexpr int kMaxTypeNesting = 64;
inline constexpr int kMaxTypeParts = 100'000;

enum class Purpose : uint8_t {
  kEncode,   // collations must pass their self-test, and premises are checked and remembered
  kDecode,   // values must be restorable, and get their typmods and domain checks
  kCompare,  // the bytes never leave the statement, so they rest on no premise
  kInspect,  // the codec is only looked at
  kSurvey,   // only the premises are wanted, of a type that may have no key at all
};

// Allocates in the current memory context.
class Resolver {
 public:
  explicit Resolver(Purpose purpose) : purpose_(purpose) {}

  // `comparison` is for a range's own operator class; others use the type's default one.
  Codec* resolve(const Type& type, Oid comparison = InvalidOid);

  // The codec families call these for whatever their bytes rest on. `basis` is the labels or the
  // columns of a type, as the codec has read them.
  template <class Basis>
  void rely_on(const Premise& premise, Basis basis) {
    if (!note(premise)) return;
    const bool encoding = purpose_ == Purpose::kEncode;
    premises::use(premise, premises::State(basis),
                  encoding ? premises::Direction::kEncode : premises::Direction::kDecode);
  }
  void rely_on(const Premise& of_library);
  Collation& collation(Oid oid);

  // A resolver for parts that only a value can reveal. It goes on at the present depth.
  Resolver resumed() const {
    Resolver later(purpose_);
    later.depth_ = depth_;
    return later;
  }

  Purpose purpose() const { return purpose_; }
  // A list of Premise, without repeats, for kInspect and kSurvey.
  const List* premises() const { return premises_; }
  // Whether there was an anonymous record whose columns only its values can show.
  bool met_unknown_columns() const { return met_unknown_columns_; }

 private:
  Codec* resolve_base(const Type& type, Oid comparison);
  // Returns whether the premise is being used, and not only looked at.
  bool note(const Premise& premise);

  Purpose purpose_;
  List* premises_ = NIL;
  int depth_ = 0;
  int parts_ = 0;
  bool met_unknown_columns_ = false;
};

// Raises an error for a domain such as schottky_uint1_t where no declaration fixes the type. An
// expression such as coalesce() would turn it into bigint, and silently give a wider field.
void refuse_unpinned_width(Oid type);

}  // namespace schottky::codec
