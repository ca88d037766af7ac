// schottky_verify: runs the native ORDER BY, and compares each row's key with the one before it.
#include "functions/verify_subject.h"

extern "C" {
#include <access/htup_details.h>
#include <access/xact.h>
#include <executor/executor.h>
#include <funcapi.h>
#include <tcop/tcopprot.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/snapmgr.h>
#include <utils/sortsupport.h>
#include <utils/typcache.h>
}

#include "pg/compat.h"
#include "pg/json.h"
#include "pg/settings.h"

namespace schottky {
namespace {

struct Report {
  int64 rows = 0;
  int64 misordered = 0;
  int64 wrong_ties = 0;
  int64 wrong_decodes = 0;
  int64 duplicates = 0;
  int32 longest_key = 0;
  Jsonb* first_fault = nullptr;
};

// A row, kept until the one after it has been checked.
struct Row {
  TupleTableSlot* slot = nullptr;
  MemoryContext context = nullptr;
  std::optional<std::string_view> key;
};

int compare(const NullableDatum& left, const NullableDatum& right, SortSupportData& comparator) {
  return ApplySortComparator(left.value, left.isnull, right.value, right.isnull, &comparator);
}

NullableDatum column_of(const Row& row, size_t column) {
  return {row.slot->tts_values[column], row.slot->tts_isnull[column]};
}

// The types' own comparisons, in the fields' orders.
std::span<SortSupportData> comparators_of(std::span<const fields::FieldExpr> fields) {
  const auto comparators = pg::make_array<SortSupportData>(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    const fields::FieldSpec& spec = fields[i].spec;
    const TypeCacheEntry* type =
        lookup_type_cache(spec.value_type(), TYPECACHE_LT_OPR | TYPECACHE_GT_OPR);
    comparators[i].ssup_cxt = CurrentMemoryContext;
    comparators[i].ssup_collation = spec.collation;
    comparators[i].ssup_nulls_first = is_nulls_first(spec.order);
    PrepareSortSupportFromOrderingOp(is_descending(spec.order) ? type->gt_opr : type->lt_opr,
                                     &comparators[i]);
  }
  return comparators;
}

class Verifier : public DestReceiver {
 public:
  explicit Verifier(const VerifySubject& subject)
      : DestReceiver{receive, start, [](DestReceiver*) {}, [](DestReceiver*) {}, DestNone},
        subject_(subject),
        encoder_(resolve(subject.fields)),
        decoder_(decodable_fields(encoder_.fields())),
        native_comparators_(comparators_of(subject.source.fields)),
        comparators_(comparators_of(subject.fields)),
        values_(pg::make_array<NullableDatum>(subject.fields.size())),
        decoded_(pg::make_array<Datum>(subject.fields.size())),
        decoded_nulls_(pg::make_array<bool>(subject.fields.size())) {}

  const Report& report() const { return report_; }

 private:
  static std::span<codec::Field> resolve(std::span<const fields::FieldExpr> fields) {
    codec::Resolver resolver(codec::Purpose::kCompare);
    return fields::resolve(resolver, fields);
  }

  // A field that cannot be restored is read as its opaque payload.
  static std::span<codec::Field> decodable_fields(std::span<const codec::Field> fields) {
    const auto decodable = pg::make_array<codec::Field>(fields.size());
    std::ranges::transform(fields, decodable.begin(), [](codec::Field field) {
      if (field.codec->undecodable == nullptr) return field;
      field.codec = codec::Resolver(codec::Purpose::kDecode).resolve({BYTEAOID, -1, InvalidOid});
      return field;
    });
    return decodable;
  }

  static void start(DestReceiver* receiver, int, TupleDesc columns) {
    auto& self = *static_cast<Verifier*>(receiver);
    for (Row* row : {&self.previous_, &self.current_}) {
      row->slot = MakeSingleTupleTableSlot(columns, &TTSOpsMinimalTuple);
      row->context =
          AllocSetContextCreate(CurrentMemoryContext, "verified row", ALLOCSET_DEFAULT_SIZES);
    }
  }

  static bool receive(TupleTableSlot* slot, DestReceiver* receiver) {
    auto& self = *static_cast<Verifier*>(receiver);
    std::swap(self.previous_, self.current_);
    ExecCopySlot(self.current_.slot, slot);
    slot_getallattrs(self.current_.slot);
    MemoryContextReset(self.current_.context);
    MemoryContext caller = MemoryContextSwitchTo(self.current_.context);
    self.check_row();
    MemoryContextSwitchTo(caller);
    return true;
  }

  void check_row() {
    const TupleTableSlot& slot = *current_.slot;
    const size_t count = values_.size();
    for (size_t i = 0; i < count; ++i) values_[i] = column_of(current_, subject_.columns[i]);
    const std::string_view own_key = to_text(pg::bytes_of(encoder_.encode(values_.data())));

    current_.key = own_key;
    const bool has_given_key = subject_.source.extra != nullptr;
    if (has_given_key && slot.tts_isnull[count]) {
      current_.key.reset();
    } else if (has_given_key) {
      current_.key = to_text(pg::bytes_of(pg::detoast(slot.tts_values[count])));
    }
    ++report_.rows;
    const auto size = static_cast<int32>(current_.key.value_or("").size());
    report_.longest_key = std::max(report_.longest_key, size);

    if (previous_.key && current_.key) check_pair(previous_.key->compare(*current_.key));
    // A value has one key, so other bytes either decode to something else or hold stale weights.
    if (current_.key != own_key || !decodes_to_values(own_key)) {
      count_fault(report_.wrong_decodes, "wrong_decode", subject_.cause_of_other_bytes);
    }
  }

  void check_pair(int by_key) {
    int native = 0;
    for (size_t i = 0; i < values_.size() && native == 0; ++i) {
      native = compare(column_of(previous_, i), column_of(current_, i), native_comparators_[i]);
    }
    if (by_key == 0) ++report_.duplicates;
    if ((native == 0) != (by_key == 0)) {
      count_fault(report_.wrong_ties, "wrong_tie", subject_.cause_of_other_order);
    } else if (native > 0 || by_key > 0) {
      count_fault(report_.misordered, "misordered", subject_.cause_of_other_order);
    }
  }

  bool decodes_to_values(std::string_view key) {
    decoder_.decode(to_bytes(key), decoded_.data(), decoded_nulls_.data());
    for (size_t i = 0; i < values_.size(); ++i) {
      if (encoder_.fields()[i].codec->undecodable != nullptr) continue;
      if (compare({decoded_[i], decoded_nulls_[i]}, values_[i], comparators_[i]) != 0) return false;
    }
    return true;
  }

  void count_fault(int64& count, const char* kind, const char* cause) {
    ++count;
    if (report_.first_fault != nullptr) return;
    pg::Json json;
    json.object(nullptr, [&] {
      json.string("fault", kind);
      if (cause != nullptr) json.string("cause", cause);
      json.number("row", report_.rows);
      if (report_.rows > 1) add_row(json, "previous", previous_);
      add_row(json, "current", current_);
    });
    report_.first_fault = pg::in_context(report_context_, [&] { return json.finish(); });
  }

  void add_row(pg::Json& json, const char* name, const Row& row) const {
    json.object(name, [&] {
      char* hex = row.key ? pg::make_array<char>(2 * row.key->size() + 1).data() : nullptr;
      if (row.key) hex_encode(row.key->data(), row.key->size(), hex);
      json.string("key", hex);
      json.array("values", [&] {
        for (int i = 0; i < std::ssize(values_); ++i)
          json.string(nullptr, spell_value(*row.slot, i));
      });
    });
  }

  static char* spell_value(const TupleTableSlot& slot, int column) {
    if (slot.tts_isnull[column]) return nullptr;
    Oid output = InvalidOid;
    bool is_varlena = false;
    getTypeOutputInfo(TupleDescAttr(slot.tts_tupleDescriptor, column)->atttypid, &output,
                      &is_varlena);
    return OidOutputFunctionCall(output, slot.tts_values[column]);
  }

  const VerifySubject& subject_;
  codec::KeyCodec encoder_;
  codec::KeyCodec decoder_;
  std::span<SortSupportData> native_comparators_;
  std::span<SortSupportData> comparators_;  // of the key's own fields
  std::span<NullableDatum> values_;
  std::span<Datum> decoded_;
  std::span<bool> decoded_nulls_;
  Row previous_;
  Row current_;
  Report report_;
  MemoryContext report_context_ = CurrentMemoryContext;
};

void execute(Query* query, DestReceiver* receiver) {
  constexpr const char* kText = "schottky_verify";
  PlannedStmt* plan = pg_plan_query(linitial_node(Query, pg_rewrite_query(query)), kText,
                                    CURSOR_OPT_PARALLEL_OK, nullptr);
  QueryDesc* running = CreateQueryDesc(plan, kText, GetActiveSnapshot(), InvalidSnapshot, receiver,
                                       nullptr, nullptr, 0);
  ExecutorStart(running, 0);
  pg::run_to_end(running);
  ExecutorFinish(running);
  ExecutorEnd(running);
  FreeQueryDesc(running);
}

Report verify(FunctionCallInfo fcinfo) {
  const VerifySubject subject = read_verify_arguments(fcinfo);
  Verifier verifier(subject);
  execute(subject.source.query, &verifier);
  if (verifier.report().first_fault == nullptr && subject.latent_fault != nullptr) {
    ereport(WARNING, errmsg("these rows are in order, but others may not be"),
            errdetail_internal("%s", subject.latent_fault));
  }
  return verifier.report();
}

}  // namespace

SQL_FUNCTION(schottky_verify) {
  Report report;
  // After an error, the end of the transaction or subtransaction restores it.
  const bool was_read_only = std::exchange(XactReadOnly, true);
  pg::with_settings({{"schottky.enable_sort", "off"}}, [&] { report = verify(fcinfo); });
  XactReadOnly = was_read_only;

  TupleDesc columns = nullptr;
  get_call_result_type(fcinfo, nullptr, &columns);
  const bool ok = report.first_fault == nullptr;
  Datum values[] = {BoolGetDatum(ok),
                    Int64GetDatum(report.rows),
                    Int64GetDatum(report.misordered),
                    Int64GetDatum(report.wrong_ties),
                    Int64GetDatum(report.wrong_decodes),
                    Int64GetDatum(report.duplicates),
                    Int32GetDatum(report.longest_key),
                    PointerGetDatum(report.first_fault)};
  bool nulls[] = {false, false, false, false, false, false, false, ok};
  return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), values, nulls));
}

}  // namespace schottky
