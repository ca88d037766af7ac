// schottky_decode, schottky_populate_record, and the decoding of prefixes.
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

enum class Extent : uint8_t { kWholeKey, kLeadingFields };

// Finds how many of the codec's fields a prefix has.
class FieldCounter final : public Reader::Listener {
 public:
  FieldCounter(const codec::KeyCodec& codec, ByteView prefix) : codec_(codec), prefix_(prefix) {}

  size_t count() {
    Reader in(prefix_, pg::make_array<uint8_t>(prefix_.size()), this);
    size_t count = 0;
    for (; count < codec_.fields().size() && in.remaining() > 0; ++count) {
      const codec::Field& field = codec_.fields()[count];
      in.field(field.order, [&] { field.codec->decode(in); });
    }
    return count;
  }

 private:
  // The codec meets the same fault, and raises the error for it.
  void on_fault(const char*, size_t) const override {
    const size_t count = codec_.fields().size();
    codec_.decode(prefix_, pg::make_array<Datum>(count).data(), pg::make_array<bool>(count).data());
  }

  const codec::KeyCodec& codec_;
  ByteView prefix_;
};

// Decodes keys into rows of one type, a column for each field.
class RowDecoder {
 public:
  explicit RowDecoder(TupleDesc columns)
      : columns_(BlessTupleDesc(CreateTupleDescCopy(columns))),
        values_(pg::make_array<Datum>(columns->natts).data()),
        nulls_(pg::make_array<bool>(columns->natts).data()),
        codec_(resolve(columns)) {}

  // `ordering` is nullptr where the call has none.
  Datum decode(Datum key, const NullableDatum* ordering, Extent extent = Extent::kWholeKey) {
    const std::span<codec::Field> fields = codec_.fields();
    if (ordering != nullptr) {
      const auto orders = fields::orders_for(fields.size(), *ordering);
      for (size_t i = 0; i < fields.size(); ++i) fields[i].order = orders[i].order();
    }
    const ByteView bytes = pg::bytes_of(pg::detoast(key));
    if (extent == Extent::kWholeKey) [[likely]] {
      codec_.decode(bytes, values_, nulls_);
    } else {
      std::fill_n(nulls_, fields.size(), true);
      const codec::KeyCodec leading(fields.first(FieldCounter(codec_, bytes).count()));
      leading.decode(bytes, values_, nulls_);
    }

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

  Datum populate(NullableDatum base, Datum key, const NullableDatum* ordering, Extent extent) {
    const Datum row = decoder_for(base).decode(key, ordering, extent);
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

Datum populate(FunctionCallInfo fcinfo, Extent extent) {
  Populator& populator = pg::call_site_state(
      fcinfo, [&] { return pg::make<Populator>(get_fn_expr_argtype(fcinfo->flinfo, 0)); });
  if (PG_ARGISNULL(1)) PG_RETURN_NULL();
  return populator.populate(fcinfo->args[0], PG_GETARG_DATUM(1),
                            PG_NARGS() > 2 ? &fcinfo->args[2] : nullptr, extent);
}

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

SQL_FUNCTION(schottky_populate_record) { return populate(fcinfo, Extent::kWholeKey); }

SQL_FUNCTION(schottky_decode_prefix) { return populate(fcinfo, Extent::kLeadingFields); }

}  // namespace schottky
