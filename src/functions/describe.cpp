// schottky_describe, schottky_expression and schottky_query.
#include "fields/descriptor.h"

extern "C" {
#include <nodes/makefuncs.h>
#include <nodes/plannodes.h>
#include <utils/builtins.h>
#include <utils/ruleutils.h>
}

#include "fields/call.h"
#include "fields/source_query.h"

namespace schottky {
namespace {

// Refuses now what the call would refuse when it ran.
Expr* checked_key_call(const fields::SourceQuery& source) {
  codec::Resolver resolver(codec::Purpose::kEncode);
  fields::resolve(resolver, source.fields);
  return fields::make_key_call(source.fields);
}

}  // namespace

SQL_FUNCTION(schottky_describe) {
  return fields::describe(fields::analyze_arguments(fcinfo).fields);
}

SQL_FUNCTION(schottky_expression) {
  const fields::SourceQuery source = fields::analyze_arguments(fcinfo);
  // The only public way to name the columns of a subquery is the one made for EXPLAIN.
  auto* holder = makeNode(PlannedStmt);
  holder->rtable = source.query->rtable;
  List* names = select_rtable_names_for_explain(holder->rtable, bms_make_singleton(1));
  return CStringGetTextDatum(deparse_expression(pg::node(checked_key_call(source)),
                                                deparse_context_for_plan_tree(holder, names), false,
                                                false));
}

SQL_FUNCTION(schottky_query) {
  const fields::SourceQuery source = fields::analyze_arguments(fcinfo);
  List* targets = NIL;
  const auto select = [&](Expr* value, const char* name) {
    const auto position = static_cast<AttrNumber>(list_length(targets) + 1);
    targets = lappend(targets, makeTargetEntry(value, position, pstrdup(name), false));
  };

  select(checked_key_call(source), "key");
  if (source.extra != nullptr) select(source.extra, "value");
  for (size_t i = 0; i < source.fields.size(); ++i) {
    select(source.fields[i].value, psprintf("field_%zu", i + 1));
  }
  source.query->targetList = targets;
  source.query->sortClause = NIL;
  return CStringGetTextDatum(pg_get_querydef(source.query, false));
}

}  // namespace schottky
