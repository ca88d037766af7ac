#include "guard/type_change.h"

extern "C" {
#include <catalog/namespace.h>
#include <catalog/pg_type.h>
#include <tcop/utility.h>
#include <utils/acl.h>
#include <utils/lsyscache.h>
#include <utils/snapmgr.h>
}

#include "guard/dependent.h"
#include "guard/survey.h"
#include "pg/catalog.h"
#include "pg/extension.h"
#include "premises/records.h"

namespace schottky::guard {
namespace {

using premises::Premise;
using premises::State;
namespace records = premises::records;

bool is_enum(const Premise& type) { return type.kind == Premise::Kind::kEnum; }

State state_before(const Premise& type, CommandId command) {
  PushCopiedSnapshot(GetLatestSnapshot());
  Snapshot earlier = GetActiveSnapshot();
  earlier->curcid = command;
  const State state = is_enum(type) ? State(premises::enum_labels(type.oid, earlier))
                                    : State(premises::columns_of(type.oid, earlier));
  PopActiveSnapshot();
  return state;
}

const char* describe_change(const Premise& type) {
  return psprintf("the %s of type %s", is_enum(type) ? "ranks of the labels" : "columns",
                  format_type_be(type.oid));
}

const char* way_out(const Premise& type, const char* steps) {
  return psprintf("%s%s", steps, is_enum(type) ? " Or add the label at the end." : "");
}

// Any role can make temporary objects, and must not thereby hold up the DDL of others.
bool can_hold_up_ddl(const Dependent& dependent) {
  return !dependent.is_temporary() ||
         (isTempNamespace(dependent.schema()) && dependent.owner() == GetUserId());
}

void refuse_if_depended_on(const Premise& type, const List* dependents) {
  for (const Dependent* dependent : pg::each<Dependent>(dependents)) {
    if (!type.is_among(survey_leniently(dependent->expression).premises)) continue;
    if (!can_hold_up_ddl(*dependent)) continue;
    ereport(ERROR, errcode(ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST),
            errmsg("cannot change %s because %s depends on their keys", describe_change(type),
                   dependent->describe()),
            errdetail("Keys of this type that are kept in plain columns or outside the server "
                      "would change too."),
            errhint("%s", way_out(type, "Drop that object, and make it again afterwards.")));
  }
}

// Says where keys of the type may be that no dependent shows, or gives nullptr.
const char* find_hidden_keys(const Premise& type, const List* dependents) {
  if (!records::exist(type)) return nullptr;
  for (const Dependent* dependent : pg::each<Dependent>(dependents)) {
    if (!dependent->stores_its_result() || !can_hold_up_ddl(*dependent)) continue;
    if (premises::was_dismissed(type) || !survey_leniently(dependent->expression).passes_on(type))
      continue;
    return psprintf("They may be in %s, which gives the type to a function that cannot be read.",
                    dependent->describe());
  }
  if (!records::are_unaccounted(type)) return nullptr;
  return "A connection that has written data has also computed keys of this type. They may be in "
         "a plain column, or in an index on a function.";
}

void refuse_if_stored_elsewhere(const Premise& type, const List* dependents) {
  const char* place = find_hidden_keys(type, dependents);
  if (place == nullptr) return;
  const bool can_release =
      OidIsValid(pg::find_function("schottky_release", pg::extension().schema, {{REGTYPEOID}}));
  const char* steps = psprintf(
      "%sIn one transaction, run SELECT %s(%s), make the change, and compute any stored keys anew.",
      can_release ? "" : "Run ALTER EXTENSION schottky UPDATE. ",
      quote_qualified_identifier(get_namespace_name(pg::extension().schema), "schottky_release"),
      quote_literal_cstr(format_type_be(type.oid)));
  ereport(ERROR, errcode(ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST),
          errmsg("cannot change %s because their keys may be stored", describe_change(type)),
          errdetail_internal("%s", place), errhint("%s", way_out(type, steps)));
}

// Most changes of columns are to tables whose rows were never encoded, and must cost next to
// nothing. With no record, no key can have been stored.
bool is_row_of_unkeyed_table(const Premise& type) {
  if (is_enum(type) || get_rel_relkind(get_typ_typrelid(type.oid)) == RELKIND_COMPOSITE_TYPE ||
      premises::was_used(type) || records::exist(type)) {
    return false;
  }
  type.hold_for_change();
  return !records::exist(type);
}

}  // namespace

void check_type_change(const Premise& type, CommandId first_command) {
  if (is_row_of_unkeyed_table(type)) return;
  const State before = state_before(type, first_command);
  const State after = type.state();
  if (after.mark().hash == before.mark().hash) return;
  premises::note_own_change(type, before);
  if (after.continues(before.mark())) return;

  const auto check = [&] {
    const List* dependents = dependents_reached_from({TypeRelationId, type.oid, 0});
    refuse_if_depended_on(type, dependents);
    refuse_if_stored_elsewhere(type, dependents);
  };
  // A change that is going to be refused should not first get in the way of writers.
  check();
  type.hold_for_change();
  check();
  records::forget(type);
  premises::dismiss(type);
}

void forget_dropped_type(Oid oid) {
  const Premise type = {Premise::Kind::kComposite, oid};
  // The drop may have been rolled back.
  if (!records::exist(type) || type.exists()) return;
  type.hold_for_change();
  records::forget(type);
}

SQL_FUNCTION(schottky_release) {
  PreventCommandIfReadOnly("schottky_release()");
  const Oid oid = PG_GETARG_OID(0);
  const std::optional<Premise> type = Premise::of_type(oid);
  if (!type) {
    ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
            errmsg("%s is not an enum or composite type",
                   format_type_extended(oid, -1, FORMAT_TYPE_ALLOW_INVALID)),
            errhint("Name the type that you are going to alter."));
  }
  if (!has_privs_of_role(GetUserId(), pg::cached_row<FormData_pg_type>(TYPEOID, oid).typowner)) {
    aclcheck_error_type(ACLCHECK_NOT_OWNER, oid);
  }
  type->hold_for_change();
  // The record may be all that tells of a stale index.
  if (records::is_stale(*type)) premises::refuse_stale(*type);
  premises::adopt_uses_of_workers();
  records::forget_uses(*type);
  premises::dismiss(*type);
  PG_RETURN_VOID();
}

}  // namespace schottky::guard
