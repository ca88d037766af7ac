// Named and anonymous records.
#include "codec/families.h"

extern "C" {
#include <access/htup_details.h>
#include <catalog/pg_type.h>
#include <funcapi.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/typcache.h>
}

namespace schottky::codec {
namespace {

// One version of one row type.
class Columns {
 public:
  Columns(Resolver& resolver, Oid type, int32 typmod) : type_(type), typmod_(typmod) {
    if (type != RECORDOID) {
      named_ = lookup_type_cache(type, TYPECACHE_TUPDESC);
      version_ = named_->tupDesc_identifier;
    }
    descriptor_ = lookup_rowtype_tupdesc_copy(type, typmod);
    if (type != RECORDOID) resolver.rely_on({Premise::Kind::kComposite, type}, descriptor_);
    values_ = pg::make_array<Datum>(descriptor_->natts).data();
    nulls_ = pg::make_array<bool>(descriptor_->natts).data();
    positions_ = pg::make_array<int>(descriptor_->natts).data();
    codecs_ = pg::make_array<Codec*>(descriptor_->natts).data();
    for (int i = 0; i < descriptor_->natts; ++i) {
      const FormData_pg_attribute& column = *TupleDescAttr(descriptor_, i);
      nulls_[i] = true;
      if (column.attisdropped) continue;
      if (type == RECORDOID) refuse_unpinned_width(column.atttypid);
      positions_[count_] = i;
      codecs_[count_++] =
          resolver.resolve({column.atttypid, column.atttypmod, column.attcollation});
    }
  }

  std::span<Codec*> codecs() const { return {codecs_, count_}; }

  bool describes(Oid type, int32 typmod) const {
    return type == type_ &&
           (named_ == nullptr ? typmod == typmod_ : named_->tupDesc_identifier == version_);
  }

  void encode(Writer& out, HeapTupleHeader row) {
    HeapTupleData tuple = {HeapTupleHeaderGetDatumLength(row), {}, InvalidOid, row};
    heap_deform_tuple(&tuple, descriptor_, values_, nulls_);
    for (size_t i = 0; i < count_; ++i) {
      codecs_[i]->encode_nested(out, values_[positions_[i]], nulls_[positions_[i]]);
    }
  }

  Datum decode(Reader& in) {
    for (size_t i = 0; i < count_; ++i) {
      values_[positions_[i]] = codecs_[i]->decode_nested(in, nulls_[positions_[i]]);
    }
    return HeapTupleGetDatum(heap_form_tuple(descriptor_, values_, nulls_));
  }

 private:
  Oid type_;
  int32 typmod_;
  TypeCacheEntry* named_ = nullptr;
  uint64 version_ = 0;
  TupleDesc descriptor_;
  Datum* values_;
  bool* nulls_;
  int* positions_;  // of the columns that are not dropped
  Codec** codecs_;
  size_t count_ = 0;
};

// Like the server's comparison, this goes by the row type that each value names.
class Record final : public Codec {
 public:
  Record(Resolver& resolver, const Type& type) : type_(type), resolver_(resolver.resumed()) {
    if (type.oid == RECORDOID && type.typmod < 0) {
      undecodable = "A nested record needs a named composite type to be decoded into.";
      return;
    }
    auto* columns = pg::make<Columns>(resolver, type.oid, type.typmod);
    known_ = lappend(known_, columns);
    parts = columns->codecs();
  }

 private:
  void encode(Writer& out, Datum value) override {
    HeapTupleHeader row = DatumGetHeapTupleHeader(value);
    Columns& columns = columns_of(HeapTupleHeaderGetTypeId(row), HeapTupleHeaderGetTypMod(row));
    out.escaped([&] { columns.encode(out, row); });
  }

  Datum decode(Reader& in) override {
    Datum row = 0;
    in.escaped([&] { row = columns_of(type_.oid, type_.typmod).decode(in); });
    return row;
  }

  Columns& columns_of(Oid type, int32 typmod) {
    for (Columns* columns : pg::each<Columns>(known_)) {
      if (columns->describes(type, typmod)) return *columns;
    }
    return *pg::in_context(context_, [&] {
      Resolver resolver = resolver_;
      auto* columns = pg::make<Columns>(resolver, type, typmod);
      known_ = lcons(columns, known_);
      return columns;
    });
  }

  Type type_;
  Resolver resolver_;
  MemoryContext context_ = CurrentMemoryContext;
  List* known_ = NIL;
};

}  // namespace

Codec* make_record(Resolver& resolver, const Type& type) {
  if (!type_is_rowtype(type.oid)) return nullptr;
  if (type.oid == RECORDOID && type.typmod < 0 && resolver.purpose() == Purpose::kInspect) {
    ereport(ERROR, errcode(ERRCODE_INDETERMINATE_DATATYPE),
            errmsg("could not determine the columns of an anonymous record"),
            errhint("Cast it to a named composite type."));
  }
  return pg::make<Record>(resolver, type);
}

}  // namespace schottky::codec
