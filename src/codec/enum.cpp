// Enums, by each label's rank.
#include "codec/families.h"

extern "C" {
#include <catalog/pg_enum.h>
#include <utils/lsyscache.h>
}

#include "kernel/numbers.h"
#include "pg/catalog.h"
#include "premises/enum_labels.h"

namespace schottky::codec {
namespace {

using premises::EnumLabel;

// The ranks are fixed when the call site starts, so that all its keys agree with one another.
class Enum final : public Codec {
 public:
  Enum(Resolver& resolver, Oid type) : type_(type), resolver_(resolver.resumed()) {
    load(resolver);
  }

 private:
  struct Rank {
    Oid label;
    uint32_t rank;
  };

  void encode(Writer& out, Datum value) override {
    const Rank* found = find(DatumGetObjectId(value));
    if (found == nullptr) {
      load(resolver_);
      found = find(DatumGetObjectId(value));
      if (found == nullptr) return out.fail("an enum value has no label");
    }
    kind::EnumRank::write(out, found->rank);
  }

  Datum decode(Reader& in) override {
    const uint32_t rank = kind::EnumRank::read(in);
    if (rank >= in_order_.size()) load(resolver_);
    in.require(rank < in_order_.size(), "an enum has no label of that rank");
    const EnumLabel& label = in_order_[rank];
    // As in the type's own input: a rollback would leave the value dangling in an index.
    if (EnumUncommitted(label.oid)) {
      ereport(ERROR, errcode(ERRCODE_UNSAFE_NEW_ENUM_VALUE_USAGE),
              errmsg("unsafe use of new value \"%s\" of enum type %s", label.name,
                     format_type_be(type_)),
              errhint("New enum values must be committed before they can be used."));
    }
    return ObjectIdGetDatum(label.oid);
  }

  const Rank* find(Oid label) const {
    if (by_oid_.empty()) return nullptr;
    // A binary search with no branch to mispredict.
    const Rank* first = by_oid_.data();
    for (size_t size = by_oid_.size(); size > 1; size -= size / 2) {
      first += first[size / 2].label <= label ? size / 2 : 0;
    }
    return first->label == label ? first : nullptr;
  }

  void load(Resolver& resolver) {
    MemoryContext caller = MemoryContextSwitchTo(context_);
    const Premise premise = {Premise::Kind::kEnum, type_};
    const std::span<EnumLabel> current = premises::enum_labels(type_);
    if (current.size() < in_order_.size() ||
        !std::ranges::equal(in_order_, current.first(in_order_.size()), {}, &EnumLabel::oid,
                            &EnumLabel::oid)) {
      premises::refuse_concurrent_change(premise);
    }
    resolver.rely_on(premise, std::span<const EnumLabel>(current));
    const auto ranks = pg::make_array<Rank>(current.size());
    labels = pg::make_array<const char*>(current.size());
    for (uint32_t rank = 0; rank < current.size(); ++rank) {
      ranks[rank] = {current[rank].oid, rank};
      labels[rank] = current[rank].name;
    }
    std::ranges::sort(ranks, {}, &Rank::label);
    in_order_ = current;
    by_oid_ = ranks;
    MemoryContextSwitchTo(caller);
  }

  Oid type_;
  Resolver resolver_;
  MemoryContext context_ = CurrentMemoryContext;
  std::span<EnumLabel> in_order_;
  std::span<Rank> by_oid_;
};

}  // namespace

Codec* make_enum(Resolver& resolver, const Type& type) {
  return type_is_enum(type.oid) ? pg::make<Enum>(resolver, type.oid) : nullptr;
}

}  // namespace schottky::codec
