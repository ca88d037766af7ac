// schottky_verify: runs the native ORDER BY and holds each row's key against its neighbour's.
#include "fields/source_query.h"

extern "C" {
#include <access/htup_details.h>
#include <access/xact.h>
#include <catalog/pg_type.h>
#include <executor/executor.h>
#include <funcapi.h>
#include <nodes/nodeFuncs.h>
#include <parser/parse_coerce.h>
#include <tcop/tcopprot.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/snapmgr.h>
#include <utils/sortsupport.h>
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

class Verifier : public DestReceiver {
 public:
  explicit Verifier(const fields::SourceQuery& source)
      : DestReceiver{receive, start, [](DestReceiver*) {}, [](DestReceiver*) {}, DestNone},
        has_given_key_(source.extra != nullptr),
        encoder_(resolve(source)),
        decoder_(decodable_fields(encoder_.fields())),
        comparators_(pg::make_array<SortSupportData>(source.fields.size())),
        values_(pg::make_array<NullableDatum>(source.fields.size())),
        decoded_(pg::make_array<Datum>(source.fields.size())),
        decoded_nulls_(pg::make_array<bool>(source.fields.size())) {
    for (size_t i = 0; i < comparators_.size(); ++i) {
      const auto* sort =
          list_nth_node(SortGroupClause, source.query->sortClause, static_cast<int>(i));
      comparators_[i].ssup_cxt = CurrentMemoryContext;
      comparators_[i].ssup_collation = source.fields[i].spec.collation;
      comparators_[i].ssup_nulls_first = sort->nulls_first;
      PrepareSortSupportFromOrderingOp(sort->sortop, &comparators_[i]);
    }
  }

  const Report& report() const { return report_; }

 private:
  static std::span<codec::Field> resolve(const fields::SourceQuery& source) {
    codec::Resolver resolver(codec::Purpose::kCompare);
    return fields::resolve(resolver, source.fields);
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
    for (size_t i = 0; i < count; ++i) values_[i] = {slot.tts_values[i], slot.tts_isnull[i]};
    const std::string_view own_key = to_text(pg::bytes_of(encoder_.encode(values_.data())));

    current_.key = own_key;
    if (has_given_key_ && slot.tts_isnull[count]) {
      current_.key.reset();
    } else if (has_given_key_) {
      current_.key = to_text(pg::bytes_of(pg::detoast(slot.tts_values[count])));
    }
    ++report_.rows;
    const auto size = static_cast<int32>(current_.key.value_or("").size());
    report_.longest_key = std::max(report_.longest_key, size);

    if (previous_.key && current_.key) check_pair(previous_.key->compare(*current_.key));
    // A value has one key, so other bytes either decode to something else or hold stale weights.
    if (current_.key != own_key || !decodes_to_values(own_key)) {
      count_fault(report_.wrong_decodes, "wrong_decode");
    }
  }

  void check_pair(int by_key) {
    int native = 0;
    for (size_t i = 0; i < values_.size() && native == 0; ++i) {
      native = compare(i, previous_.slot->tts_values[i], previous_.slot->tts_isnull[i]);
    }
    if (by_key == 0) ++report_.duplicates;
    if ((native == 0) != (by_key == 0)) {
      count_fault(report_.wrong_ties, "wrong_tie");
    } else if (native > 0 || by_key > 0) {
      count_fault(report_.misordered, "misordered");
    }
  }

  bool decodes_to_values(std::string_view key) {
    decoder_.decode(to_bytes(key), decoded_.data(), decoded_nulls_.data());
    for (size_t i = 0; i < values_.size(); ++i) {
      if (encoder_.fields()[i].codec->undecodable != nullptr) continue;
      if (compare(i, decoded_[i], decoded_nulls_[i]) != 0) return false;
    }
    return true;
  }

  // Compares a value with the current row's.
  int compare(size_t field, Datum value, bool is_null) {
    return ApplySortComparator(value, is_null, values_[field].value, values_[field].isnull,
                               &comparators_[field]);
  }

  void count_fault(int64& count, const char* kind) {
    ++count;
    if (report_.first_fault != nullptr) return;
    pg::Json json;
    json.object(nullptr, [&] {
      json.string("fault", kind);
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

  bool has_given_key_;
  codec::KeyCodec encoder_;
  codec::KeyCodec decoder_;
  std::span<SortSupportData> comparators_;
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
  const fields::SourceQuery source = fields::analyze_arguments(fcinfo);
  if (source.extra != nullptr && !IsBinaryCoercible(exprType(pg::node(source.extra)), BYTEAOID)) {
    ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg("key must be of type bytea, not %s",
                   format_type_be(exprType(pg::node(source.extra)))),
            errhint("For keys kept as hex, write decode(column, 'hex')."));
  }
  Verifier verifier(source);
  execute(source.query, &verifier);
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
