#include "guard/new_object.h"

extern "C" {
#include <catalog/pg_class.h>
#include <catalog/pg_proc.h>
#include <utils/lsyscache.h>
}

#include "fields/stored_sql.h"
#include "fields/visible_key.h"
#include "guard/comparisons.h"
#include "guard/refusal.h"
#include "guard/survey.h"
#include "premises/records.h"

namespace schottky::guard {
namespace {

using Kind = Dependent::Kind;
using premises::Premise;

void record(const Dependent& dependent, const Findings& findings) {
  if (findings.premises == NIL || dependent.is_temporary()) return;
  for (const Premise* premise : pg::each<Premise>(findings.premises)) {
    premises::records::add_dependent(*premise);
  }
}

bool has_weights(const Premise& premise) {
  return premise.kind == Premise::Kind::kCaseFolding ||
         (premise.kind == Premise::Kind::kCollation &&
          !locale::Collation::get(premise.oid).bytewise());
}

void refuse_if_beyond_repair(const Dependent& dependent, const Premise& premise) {
  if (dependent.kind == Kind::kPartitionKey && has_weights(premise)) {
    ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
            errmsg("a partition key cannot hold collation weights or case-folded text"),
            errdetail("They change with ICU and glibc, and partition bounds cannot be rebuilt."),
            errhint("Use text with COLLATE \"C\", or partition by the fields before it."));
  }
  if (dependent.kind == Kind::kGeneratedColumn &&
      get_rel_relkind(dependent.table) == RELKIND_FOREIGN_TABLE) {
    ereport(
        error_unless_restoring(), errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
        errmsg("a foreign table cannot have a generated key that rests on %s", premise.describe()),
        errdetail("If that changed, the keys on the other server could not be rebuilt."),
        errhint("Generate the key on the other server, and declare a plain column here."));
  }
}

void check_dependent(const Dependent& dependent) {
  // These must be able to give a key, even while their table is empty.
  const bool must_work = dependent.kind == Kind::kIndex || dependent.kind == Kind::kPartitionKey ||
                         dependent.kind == Kind::kGeneratedColumn;
  const Findings findings =
      survey(dependent.expression, must_work ? codec::Purpose::kInspect : codec::Purpose::kSurvey);
  for (const Premise* premise : pg::each<Premise>(findings.premises)) {
    refuse_if_beyond_repair(dependent, *premise);
  }
  check_comparisons(dependent.expression, fields::scopes_of_table(dependent.table));
  record(dependent, findings);
}

}  // namespace

void check_new_object(const ObjectAddress& address) {
  if (const Dependent* dependent = dependent_at(address)) return check_dependent(*dependent);
  if (address.classId != ProcedureRelationId) return;
  // OR REPLACE may have put a key into the indexes that call the function.
  Node* body = fields::parsed_body(address.objectId);
  if (body != nullptr && survey_leniently(body).premises != NIL) {
    record_dependents(dependents_reached_from(address));
  }
}

void record_dependents(const List* dependents) {
  for (const Dependent* dependent : pg::each<Dependent>(dependents)) {
    record(*dependent, survey_leniently(dependent->expression));
  }
}

}  // namespace schottky::guard
