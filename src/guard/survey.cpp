#include "guard/survey.h"

extern "C" {
#include <catalog/pg_class.h>
#include <nodes/nodeFuncs.h>
#include <parser/parsetree.h>
#include <utils/lsyscache.h>
}

#include "fields/call.h"
#include "fields/stored_sql.h"
#include "fields/visible_key.h"
#include "pg/attempt.h"
#include "pg/compat.h"

namespace schottky::guard {
namespace {

using pg::Role;

class Survey {
 public:
  explicit Survey(codec::Purpose purpose) : resolver_(purpose) {}

  Findings of(Node* expression) {
    walk(expression, this);
    return {resolver_.premises(), opaque_ || resolver_.met_unknown_columns(), types_passed_on_};
  }

 private:
  // These two are callbacks for the server's tree walkers.
  static bool walk(Node* node, void* self) {
    if (node == nullptr) return false;
    CHECK_FOR_INTERRUPTS();
    auto& survey = *static_cast<Survey*>(self);
    if (IsA(node, Query)) return survey.walk_query(castNode(Query, node));
    if (IsA(node, Var)) survey.visit_column(castNode(Var, node));
    if (IsA(node, FuncExpr)) survey.visit_call(castNode(FuncExpr, node));
    check_functions_in_node(node, visit_function, self);
    return expression_tree_walker(node, pg::walker(walk), self);
  }

  static bool visit_function(Oid function, void* self) {
    auto& survey = *static_cast<Survey*>(self);
    if (function < FirstNormalObjectId || pg::role_of(function) != Role::kOther) return false;
    if (!is_first_visit(survey.functions_, function)) return false;
    Node* body = fields::parsed_body(function);
    survey.opaque_ = survey.opaque_ || body == nullptr;
    return walk(body, self);
  }

  static bool is_first_visit(List*& visited, Oid object) {
    if (list_member_oid(visited, object)) return false;
    visited = lappend_oid(visited, object);
    return true;
  }

  bool walk_query(Query* query) {
    for (const RangeTblEntry* source : pg::each<RangeTblEntry>(query->rtable)) {
      const bool is_view = source->rtekind == RTE_RELATION &&
                           (source->relkind == RELKIND_VIEW || source->relkind == RELKIND_MATVIEW);
      if (is_view && is_first_visit(views_, source->relid)) {
        walk(pg::node(fields::query_of_view(source->relid)), this);
      }
    }
    const List* outer = std::exchange(scopes_, fields::enter(query, scopes_));
    query_tree_walker(query, pg::walker(walk), this, 0);
    scopes_ = outer;
    return false;
  }

  // A materialized view may copy a generated key.
  void visit_column(const Var* column) {
    const int level = static_cast<int>(column->varlevelsup);
    if (level >= list_length(scopes_)) return;
    const RangeTblEntry* source =
        rt_fetch(column->varno, static_cast<fields::Scope*>(list_nth(scopes_, level))->range_table);
    if (source->rtekind != RTE_RELATION) return;

    const List* outer = std::exchange(scopes_, NIL);
    for (const auto& [number, expression] : fields::column_defaults(source->relid)) {
      const bool is_read = column->varattno == number || column->varattno == InvalidAttrNumber;
      if (is_read && get_attgenerated(source->relid, number) != '\0') walk(expression, this);
    }
    scopes_ = outer;
  }

  void visit_call(const FuncExpr* call) {
    const Role role = pg::role_of(call->funcid);
    if (role == Role::kKey) {
      fields::resolve(resolver_, fields::key_fields(call));
    } else if (pg::is_wrapper(role)) {
      fields::resolve(resolver_, fields::wrapped_field(call, role));
    } else if (role == Role::kBounds) {
      if (const auto field = fields::bounds_field(call)) fields::resolve(resolver_, *field);
    } else if (role == Role::kOther && call->funcid >= FirstNormalObjectId &&
               fields::parsed_body(call->funcid) == nullptr) {
      for (const Node* value : pg::each<Node>(call->args)) {
        types_passed_on_ = list_append_unique_oid(types_passed_on_, exprType(value));
      }
    }
  }

  codec::Resolver resolver_;
  bool opaque_ = false;
  const List* scopes_ = NIL;
  List* functions_ = NIL;
  List* views_ = NIL;
  List* types_passed_on_ = NIL;
};

}  // namespace

bool Findings::rests_on_any(const List* wanted) const {
  for (const premises::Premise* premise : pg::each<premises::Premise>(premises)) {
    if (premise->is_among(wanted)) return true;
  }
  return false;
}

bool Findings::passes_on(const premises::Premise& type) const {
  bool found = false;
  for (const Oid passed : pg::oids(types_passed_on)) {
    pg::attempt([&] {
      codec::Resolver resolver(codec::Purpose::kSurvey);
      resolver.resolve({passed, -1, get_typcollation(passed)});
      found = found || type.is_among(resolver.premises());
    });
  }
  return found;
}

Findings survey(Node* expression, codec::Purpose purpose) { return Survey(purpose).of(expression); }

Findings survey_leniently(Node* expression) {
  Findings findings = {NIL, true};
  pg::attempt([&] { findings = survey(expression); });
  return findings;
}

}  // namespace schottky::guard
