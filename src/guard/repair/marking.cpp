#include "guard/repair/marking.h"

#include "guard/new_object.h"
#include "guard/repair/foreign_keys.h"
#include "guard/survey.h"
#include "pg/attempt.h"
#include "pg/run.h"
#include "pg/settings.h"
#include "premises/records.h"

namespace schottky::guard {
namespace {

using Kind = Dependent::Kind;
using premises::Premise;
namespace records = premises::records;

// A list of Premise. One whose locale the system no longer has cannot be encoded under, and keeps
// its records for when the locale is back.
List* recorded_premises() {
  List* found = NIL;
  for (const char* subject : pg::each<char>(records::subjects())) {
    pg::attempt([&] {
      const std::optional<Premise> premise = Premise::of_subject(subject);
      if (!premise) return records::forget_subject(subject);
      found = lappend(found, pg::make<Premise>(*premise));
    });
  }
  return found;
}

// Keys may be anywhere, but these are the likely places.
void warn_of_plain_columns() {
  constexpr const char* kPlainColumns = R"(
    SELECT left(string_agg(format('%s.%I', attrelid::regclass, attname), ', '
                           ORDER BY attrelid, attnum), 4000)
    FROM pg_attribute JOIN pg_class AS c ON c.oid = attrelid JOIN pg_type AS t ON t.oid = atttypid
    WHERE c.oid >= 16384 AND relkind IN ('r', 'p') AND relpersistence <> 't' AND NOT relispartition
      AND attgenerated = '' AND ('bytea'::regtype IN (t.oid, typbasetype, typelem)
                                 OR typname = 'schottky_field')
      AND NOT EXISTS (SELECT FROM pg_constraint
                      WHERE conrelid = attrelid AND contype = 'f' AND attnum = ANY (conkey)))";
  const char* columns = nullptr;
  pg::with_settings({pg::kCatalogSearchPath}, [&] { columns = pg::run_for_text(kPlainColumns); });
  if (columns[0] == '\0') return;
  ereport(WARNING, errmsg("keys in plain columns cannot be rebuilt"),
          errdetail("These may hold some: %s.", columns),
          errhint("Compute such keys anew with UPDATE, and make any exports again."));
}

// The OIDs of the relations that hold what the dependent has computed under the premise.
const List* holders_of(const Dependent& dependent, const Findings& findings,
                       const Premise& premise) {
  if (!findings.opaque && !premise.is_among(findings.premises)) return NIL;
  // The partitions of a table have indexes and columns of their own.
  const List* leaves = leaves_of(dependent.table);
  return dependent.kind == Kind::kPartitionKey || list_member_oid(leaves, dependent.table) ? leaves
                                                                                           : NIL;
}

}  // namespace

List* mark_stale_relations() {
  struct Marks {
    const Premise* premise;
    List* relations;
  };
  pg::Vector<Marks> marks;
  List* stale = NIL;
  for (Premise* premise : pg::each<Premise>(recorded_premises())) {
    if (!records::is_stale(*premise)) continue;
    premise->hold_for_change();
    records::move_to_present_state(*premise);
    stale = lappend(stale, premise);
    marks.push({premise, NIL});
  }
  const List* dependents = all_dependents();
  record_dependents(dependents);
  if (stale == NIL) return NIL;

  List* definitions = NIL;
  for (const Dependent* dependent : pg::each<Dependent>(dependents)) {
    const Findings findings = survey_leniently(dependent->expression);
    if (dependent->stores_its_result()) {
      for (auto& [premise, relations] : marks.items()) {
        relations = list_concat(relations, holders_of(*dependent, findings, *premise));
      }
    } else if (!findings.rests_on_any(stale)) {
      continue;
    } else if (dependent->kind == Kind::kDefinition) {
      definitions = lappend(definitions, pstrdup(dependent->describe()));
    } else {
      ereport(WARNING,
              errmsg("keys that rows hold under %s cannot be rebuilt", dependent->describe()),
              errhint("Compute them anew with UPDATE."));
    }
  }
  for (const auto& [premise, relations] : marks.items())
    records::add_stale_relations(*premise, relations);
  warn_of_plain_columns();
  records::note_repair();
  return definitions;
}

List* premises_under_repair() {
  List* found = NIL;
  for (Premise* premise : pg::each<Premise>(recorded_premises())) {
    if (records::stale_relations(*premise) != NIL) found = lappend(found, premise);
  }
  return found;
}

}  // namespace schottky::guard
