#include "premises/premise.h"

extern "C" {
#include <catalog/pg_type.h>
#include <common/hashfn.h>
#include <storage/lmgr.h>
#include <utils/builtins.h>
#include <utils/inval.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
#include <utils/plancache.h>
#include <utils/syscache.h>
#include <utils/typcache.h>
}

#include "locale/case_folding.h"
#include "locale/collation.h"
#include "pg/extension.h"
#include "premises/enum_labels.h"
#include "premises/registry.h"

namespace schottky::premises {
namespace {

using locale::case_folding_behaviour;
using locale::Collation;

// Of at most the first `count` labels: one added at the end changes no key.
const char* enum_state(Oid type, size_t count) {
  const std::span<EnumLabel> labels = enum_labels(type);
  count = std::min(count, labels.size());
  uint64 hash = 0;
  for (const EnumLabel& label : labels.first(count)) {
    hash = hash_bytes_uint32_extended(label.oid, hash);
  }
  return psprintf("%zu labels %016llx", count, static_cast<unsigned long long>(hash));
}

// Names, typmods and most domains change no key, and neither does varchar in place of text.
const char* composite_state(Oid type) {
  TupleDesc columns = lookup_rowtype_tupdesc_copy(type, -1);
  StringInfo state = makeStringInfo();
  for (int i = 0; i < columns->natts; ++i) {
    const FormData_pg_attribute& column = *TupleDescAttr(columns, i);
    if (column.attisdropped) continue;
    const Oid base = getBaseType(column.atttypid);
    appendStringInfo(state, "(%d %u", column.attnum, base == VARCHAROID ? TEXTOID : base);
    if (const auto width = pg::width_of(column.atttypid)) {
      appendStringInfo(state, " %s", pg::kWidthNames[*width]);
    }
    if (OidIsValid(column.attcollation) && !Collation::get(column.attcollation).bytewise()) {
      const Collation& collation = Collation::get(column.attcollation);
      appendStringInfo(state, " %s %d", collation.identity(), collation.deterministic() ? 1 : 0);
    }
    appendStringInfoChar(state, ')');
  }
  return state->data;
}

// The server does not know that a folded call rests on more than its arguments.
class PlanWatch {
 public:
  static void watch_enums() {
    start();
    enums_ = true;
  }

  static void watch_relation(Oid relation) {
    start();
    if (list_member_oid(relations_, relation)) return;
    relations_ =
        pg::in_context(TopMemoryContext, [&] { return lappend_oid(relations_, relation); });
  }

 private:
  static void start() {
    static bool started = false;
    if (std::exchange(started, true)) return;
    CacheRegisterSyscacheCallback(
        ENUMOID,
        [](Datum, int, uint32) {
          if (enums_) ResetPlanCache();
        },
        0);
    CacheRegisterRelcacheCallback(
        [](Datum, Oid relation) {
          if (!OidIsValid(relation) || list_member_oid(relations_, relation)) ResetPlanCache();
        },
        0);
  }

  static inline bool enums_ = false;
  static inline List* relations_ = NIL;
};

bool command_is_running = false;

}  // namespace

bool Premise::is_among(const List* premises) const {
  for (const Premise* other : pg::each<Premise>(premises)) {
    if (*other == *this) return true;
  }
  return false;
}

const char* Premise::subject() const {
  switch (kind) {
    case Kind::kCollation: return Collation::get(oid).identity();
    case Kind::kCaseFolding: return "lower case";
    default: return psprintf("type %u", oid);
  }
}

const char* Premise::state() const {
  switch (kind) {
    case Kind::kCollation: return Collation::get(oid).behaviour();
    case Kind::kCaseFolding: return case_folding_behaviour();
    case Kind::kEnum: return enum_state(oid, SIZE_MAX);
    default: return composite_state(oid);
  }
}

bool Premise::is_stale() const {
  for (const char* recorded : pg::each<char>(registry::states_of(subject()))) {
    const char* present =
        kind == Kind::kEnum ? enum_state(oid, std::strtoul(recorded, nullptr, 10)) : state();
    if (std::strcmp(recorded, present) != 0) return true;
  }
  return false;
}

const char* Premise::explain_change() const {
  switch (kind) {
    case Kind::kCollation:
      return psprintf("The weights of collation \"%s\" (%s) have changed.", get_collation_name(oid),
                      subject());
    case Kind::kCaseFolding: return "The database's rules for lower-casing citext have changed.";
    case Kind::kEnum: return psprintf("Labels of enum type %s have moved.", format_type_be(oid));
    default: return psprintf("The columns of type %s have changed.", format_type_be(oid));
  }
}

void Premise::require_current() const {
  PlanWatch::watch_relation(pg::extension().premises_table);
  if (kind == Kind::kEnum) PlanWatch::watch_enums();
  if (kind == Kind::kComposite) PlanWatch::watch_relation(get_typ_typrelid(oid));

  if (is_stale()) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("keys stored in this database are stale"),
            errdetail_internal("%s", explain_change()),
            errhint("Run SELECT schottky_refresh() as a superuser to rebuild them. A standby needs "
                    "the same ICU and glibc locales as its primary."));
  }
}

void Premise::hold() const {
  if (kind == Kind::kEnum) LockDatabaseObject(TypeRelationId, oid, 0, ShareLock);
  if (kind == Kind::kComposite) LockRelationOid(get_typ_typrelid(oid), AccessShareLock);
}

void note_command_start() { command_is_running = true; }
void note_transaction_end() { command_is_running = false; }

void hold_during_command(const Premise& premise) {
  if (command_is_running) premise.hold();
}

}  // namespace schottky::premises
