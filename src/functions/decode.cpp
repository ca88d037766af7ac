// schottky_decode and schottky_populate_record.
#include "codec/key.h"

extern "C" {
#include <access/htup_details.h>
#include <catalog/pg_type.h>
#include <funcapi.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/typcache.h>
}

#include "fields/ordering.h"

namespace schottky {
namespace {

// Decodes keys into rows of one type, a column for each field.
class RowDecoder {
 public:
  explicit RowDecoder(TupleDesc columns)
      : columns_(BlessTupleDesc(CreateTupleDescCopy(columns))),
        values_(pg::make_array<Datum>(columns->natts).data()),
        nulls_(pg::make_array<bool>(columns->natts).data()),
        codec_(resolve(columns)) {}

  // `ordering` is nullptr where the call has none.
  Datum decode(Datum key, const NullableDatum* ordering) {
    const std::span<codec::Field> fields = codec_.fields();
    if (ordering != nullptr) {
      const auto orders = fields::orders_for(fields.size(), *ordering);
      for (size_t i = 0; i < fields.size(); ++i) fields[i].order = orders[i].order();
    }
    codec_.decode(pg::bytes_of(pg::detoast(key)), values_, nulls_);

    // Moves the values up past any dropped columns.
    for (int column = columns_->natts - 1, field = static_cast<int>(fields.size()) - 1;
         column > field; --column) {
      const bool dropped = TupleDescAttr(columns_, column)->attisdropped;
      nulls_[column] = dropped || nulls_[field];
      if (!dropped) values_[column] = values_[field--];
    }
    return HeapTupleGetDatum(heap_form_tuple(columns_, values_, nulls_));
  }

 private:
  static std::span<codec::Field> resolve(TupleDesc columns) {
    codec::Resolver resolver(codec::Purpose::kDecode);
    const auto fields = pg::make_array<codec::Field>(columns->natts);
    size_t count = 0;
    for (int i = 0; i < columns->natts; ++i) {
      const FormData_pg_attribute& column = *TupleDescAttr(columns, i);
      if (column.attisdropped) continue;
      fields[count++] = {resolver.resolve({column.atttypid, column.atttypmod, column.attcollation}),
                         Order::kAscNullsLast, column.atttypid};
    }
    return fields.first(count);
  }

  TupleDesc columns_;
  Datum* values_;
  bool* nulls_;
  codec::KeyCodec codec_;
};

// The type of `base` may be altered between calls, and an anonymous one may differ in each.
class Populator {
 public:
  explicit Populator(Oid declared) : declared_(declared), type_(getBaseType(declared)) {
    if (!type_is_rowtype(type_)) refuse_base();
    if (type_ != RECORDOID) named_ = lookup_type_cache(type_, TYPECACHE_TUPDESC);
  }

  Datum populate(NullableDatum base, Datum key, const NullableDatum* ordering) {
    const Datum row = decoder_for(base).decode(key, ordering);
    if (declared_ != type_) domain_check(row, false, declared_, &domain_cache_, context_);
    return row;
  }

 private:
  [[noreturn]] static void refuse_base() {
    ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg("the first argument of schottky_populate_record must have a known row type"),
            errhint("Pass NULL::my_table, or use schottky_decode with a column list."));
  }

  RowDecoder& decoder_for(NullableDatum base) {
    if (named_ != nullptr && decoder_ != nullptr && version_ == named_->tupDesc_identifier) {
      return *decoder_;
    }
    Oid type = type_;
    int32 typmod = -1;
    if (named_ == nullptr) {
      if (base.isnull) refuse_base();
      HeapTupleHeader row = DatumGetHeapTupleHeader(base.value);
      type = HeapTupleHeaderGetTypeId(row);
      typmod = HeapTupleHeaderGetTypMod(row);
    }
    const uint64 version = assign_record_type_identifier(type, typmod);
    if (decoder_ == nullptr || version != version_) {
      TupleDesc columns = lookup_rowtype_tupdesc_copy(type, typmod);
      decoder_ = pg::in_context(context_, [&] { return pg::make<RowDecoder>(columns); });
      version_ = version;
    }
    return *decoder_;
  }

  Oid declared_;
  Oid type_;
  TypeCacheEntry* named_ = nullptr;
  RowDecoder* decoder_ = nullptr;
  uint64 version_ = 0;
  void* domain_cache_ = nullptr;
  MemoryContext context_ = CurrentMemoryContext;
};

}  // namespace

SQL_FUNCTION(schottky_decode) {
  RowDecoder& decoder = pg::call_site_state(fcinfo, [&] {
    TupleDesc columns = nullptr;
    if (get_call_result_type(fcinfo, nullptr, &columns) != TYPEFUNC_COMPOSITE) {
      ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
              errmsg("schottky_decode needs a column list"),
              errhint("Write FROM schottky_decode(key) AS (name type, ...), or use "
                      "schottky_populate_record."));
    }
    return pg::make<RowDecoder>(columns);
  });
  if (PG_ARGISNULL(0)) PG_RETURN_NULL();
  return decoder.decode(PG_GETARG_DATUM(0), PG_NARGS() > 1 ? &fcinfo->args[1] : nullptr);
}

SQL_FUNCTION(schottky_populate_record) {
  Populator& populator = pg::call_site_state(
      fcinfo, [&] { return pg::make<Populator>(get_fn_expr_argtype(fcinfo->flinfo, 0)); });
  if (PG_ARGISNULL(1)) PG_RETURN_NULL();
  return populator.populate(fcinfo->args[0], PG_GETARG_DATUM(1),
                            PG_NARGS() > 2 ? &fcinfo->args[2] : nullptr);
}

}  // namespace schottky
