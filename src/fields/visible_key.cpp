#include "fields/visible_key.h"

extern "C" {
#include <access/relation.h>
#include <catalog/pg_inherits.h>
#include <nodes/makefuncs.h>
#include <nodes/nodeFuncs.h>
#include <optimizer/optimizer.h>
#include <parser/parsetree.h>
#include <rewrite/rewriteHandler.h>
#include <rewrite/rewriteManip.h>
#include <utils/lsyscache.h>
}

#include <tuple>

#include "fields/call.h"
#include "fields/stored_sql.h"
#include "pg/catalog.h"
#include "pg/compat.h"

namespace schottky::fields {
namespace {

// Functions that each call the next one twice would take exponential time to read.
constexpr int kMaxSteps = 10'000;

Node* substitute_arguments(Node* node, void* arguments) {
  if (node == nullptr) return nullptr;
  if (IsA(node, Param) && castNode(Param, node)->paramkind == PARAM_EXTERN) {
    const auto* parameter = castNode(Param, node);
    auto* value =
        static_cast<Expr*>(list_nth(static_cast<List*>(arguments), parameter->paramid - 1));
    if (exprCollation(pg::node(value)) == parameter->paramcollid) return pg::node(value);
    // The body's collations were settled when it was parsed.
    return pg::node(makeRelabelType(value, parameter->paramtype, parameter->paramtypmod,
                                    parameter->paramcollid, COERCE_IMPLICIT_CAST));
  }
  return expression_tree_mutator(node, pg::mutator(substitute_arguments), arguments);
}

// The column of a table or of a subquery that a value comes from, if it is a plain one.
const char* column_name(const Expr* value, const List* scopes) {
  while (IsA(value, RelabelType)) value = castNode(RelabelType, pg::node(value))->arg;
  if (!IsA(value, Var) || scopes == NIL) return nullptr;
  const auto* column = castNode(Var, pg::node(value));
  const List* range_table = static_cast<Scope*>(linitial(scopes))->range_table;
  if (column->varlevelsup > 0 || column->varattno <= 0) return nullptr;
  RangeTblEntry* source = rt_fetch(column->varno, range_table);
  return source->rtekind == RTE_RELATION ? get_attname(source->relid, column->varattno, true)
                                         : get_rte_attribute_name(source, column->varattno);
}

bool same_layout(std::span<const FieldExpr> left, std::span<const FieldExpr> right) {
  const auto layout = [](const FieldExpr& field) {
    return std::tuple(field.spec.type, field.spec.collation, field.spec.order);
  };
  return std::ranges::equal(left, right, {}, layout, layout);
}

bool children_agree(Oid parent, const Var* column) {
  const char* name = get_attname(parent, column->varattno, false);
  const auto key_in = [&](Oid table) {
    Var* own = makeVar(1, get_attnum(table, name), column->vartype, -1, InvalidOid, 0);
    return visible_key(&own->xpr, scopes_of_table(table));
  };
  const List* tables = find_all_inheritors(parent, AccessShareLock, nullptr);
  const VisibleKey expected = key_in(parent);
  for (int i = 1; i < list_length(tables); ++i) {
    const VisibleKey key = key_in(list_nth_oid(tables, i));
    if (!key.complete || !same_layout(key.fields, expected.fields)) return false;
  }
  return true;
}

// Each read_ function appends fields, and returns false once it meets bytes that it cannot explain.
class KeyReader {
 public:
  explicit KeyReader(bool reads_children) : reads_children_(reads_children) {}

  VisibleKey read_key(Expr* value, const List* scopes) {
    key_.complete = read(value, scopes);
    key_.fields = fields_.items();
    return key_;
  }

 private:
  bool read(Expr* value, const List* scopes) {
    check_stack_depth();
    if (value == nullptr || ++steps_ > kMaxSteps) return false;
    switch (nodeTag(value)) {
      case T_RelabelType: return read(castNode(RelabelType, value)->arg, scopes);
      case T_CoerceToDomain: return read(castNode(CoerceToDomain, value)->arg, scopes);
      case T_OpExpr: return read_concatenation(castNode(OpExpr, value), scopes);
      case T_FuncExpr: return read_call(castNode(FuncExpr, value), scopes);
      case T_Var: return read_column(castNode(Var, value), scopes);
      default: return false;
    }
  }

  bool read_concatenation(const OpExpr* operation, const List* scopes) {
    if (!is_concatenation(operation)) return false;
    return read(static_cast<Expr*>(linitial(operation->args)), scopes) &&
           read(static_cast<Expr*>(lsecond(operation->args)), scopes);
  }

  bool read_call(FuncExpr* call, const List* scopes) {
    const pg::Role role = pg::role_of(call->funcid);
    if (pg::is_wrapper(role)) {
      const FieldSpec encoded = {call->funcresulttype, InvalidOid, Order::kAscNullsLast};
      const std::optional<FieldExpr> field = unwrap({encoded, &call->xpr});
      return field && add(*field, scopes);
    }
    if (role != pg::Role::kKey) return read_body(call, scopes);
    if (call->funcvariadic) return false;
    return std::ranges::all_of(key_fields(call), [&](const FieldExpr& field) {
      return field.spec.is_encoded_already() ? read(field.value, scopes) : add(field, scopes);
    });
  }

  bool read_body(const FuncExpr* call, const List* scopes) {
    Expr* body = call->funcid < FirstNormalObjectId ? nullptr : returned_expression(call->funcid);
    if (body == nullptr) return false;
    HeapTuple function = pg::find_cached(PROCOID, call->funcid);
    List* arguments = expand_function_arguments(call->args, false, call->funcresulttype, function);
    ReleaseSysCache(function);

    const size_t first = fields_.items().size();
    const bool complete =
        read(reinterpret_cast<Expr*>(substitute_arguments(pg::node(body), arguments)), scopes);
    // Of a definition, which has a parameter for each field.
    const std::span<char*> names = parameter_names(call->funcid);
    const std::span<FieldExpr> added = fields_.items().subspan(first);
    for (size_t i = 0; i < names.size() && names.size() == added.size(); ++i) {
      if (added[i].name == nullptr) added[i].name = names[i];
    }
    return complete;
  }

  bool read_column(const Var* column, const List* scopes) {
    if (column->varattno <= 0 || static_cast<int>(column->varlevelsup) >= list_length(scopes)) {
      return false;
    }
    if (column->varlevelsup > 0) key_.values_in_scope = false;
    scopes = list_copy_tail(scopes, static_cast<int>(column->varlevelsup));
    const List* range_table = static_cast<Scope*>(linitial(scopes))->range_table;
    if (column->varno < 1 || column->varno > list_length(range_table)) return false;

    RangeTblEntry* source = rt_fetch(column->varno, range_table);
    if (const List* expressions = pg::computed_columns(source)) {
      return read(static_cast<Expr*>(list_nth(expressions, column->varattno - 1)), scopes);
    }
    switch (source->rtekind) {
      case RTE_RELATION:
        if (reads_children_ && source->inh && !children_agree(source->relid, column)) return false;
        return read_stored_column(source->relid, column, scopes);
      case RTE_SUBQUERY: return read_output(source->subquery, column, scopes);
      case RTE_CTE: return read_cte(source, column, scopes);
      default: return false;
    }
  }

  bool read_stored_column(Oid oid, const Var* column, const List* scopes) {
    const char kind = get_rel_relkind(oid);
    if (kind == RELKIND_VIEW || kind == RELKIND_MATVIEW) {
      return read_output(query_of_view(oid), column, NIL);
    }
    if (get_attgenerated(oid, column->varattno) == '\0') return false;
    Relation table = relation_open(oid, AccessShareLock);
    Node* expression = build_column_default(table, column->varattno);
    relation_close(table, NoLock);
    ChangeVarNodes(expression, 1, column->varno, 0);
    return read(reinterpret_cast<Expr*>(expression), scopes);
  }

  bool read_cte(const RangeTblEntry* source, const Var* column, const List* scopes) {
    scopes = list_copy_tail(scopes, static_cast<int>(source->ctelevelsup));
    if (scopes == NIL || source->self_reference) return false;
    for (auto* cte : pg::each<CommonTableExpr>(static_cast<Scope*>(linitial(scopes))->ctes)) {
      if (std::strcmp(cte->ctename, source->ctename) != 0) continue;
      return read_output(castNode(Query, cte->ctequery), column, scopes);
    }
    return false;
  }

  bool read_output(const Query* query, const Var* column, const List* scopes) {
    if (query == nullptr || query->commandType != CMD_SELECT) return false;
    key_.values_in_scope = false;
    if (query->setOperations != nullptr) return read_branches(query, column, scopes);
    const TargetEntry* output = get_tle_by_resno(query->targetList, column->varattno);
    return output != nullptr && read(output->expr, enter(query, scopes));
  }

  // Those of a UNION, INTERSECT or EXCEPT, which must agree.
  bool read_branches(const Query* query, const Var* column, const List* scopes) {
    std::span<FieldExpr> first;
    for (auto* source : pg::each<RangeTblEntry>(query->rtable)) {
      if (source->rtekind != RTE_SUBQUERY) continue;
      KeyReader branch = *this;
      branch.fields_ = {};
      const bool complete = branch.read_output(source->subquery, column, enter(query, scopes));
      steps_ = branch.steps_;
      if (first.empty()) first = branch.fields_.items();
      if (!complete || !same_layout(first, branch.fields_.items())) return false;
    }
    for (const FieldExpr& field : first) fields_.push(field);
    return true;
  }

  bool add(FieldExpr field, const List* scopes) {
    field.name = column_name(field.value, scopes);
    fields_.push(field);
    return true;
  }

  bool reads_children_;
  VisibleKey key_;
  pg::Vector<FieldExpr> fields_;
  int steps_ = 0;
};

}  // namespace

VisibleKey visible_key(Expr* value, const List* scopes) {
  return KeyReader(false).read_key(value, scopes);
}

VisibleKey visible_key_of_all_rows(Expr* value, const List* scopes) {
  return KeyReader(true).read_key(value, scopes);
}

List* enter(const Query* query, const List* scopes) {
  return lcons(pg::make<Scope>(query->rtable, query->cteList), list_copy(scopes));
}

List* scopes_of_table(Oid table) {
  if (!OidIsValid(table)) return NIL;
  auto* entry = makeNode(RangeTblEntry);
  entry->rtekind = RTE_RELATION;
  entry->relid = table;
  return list_make1(pg::make<Scope>(list_make1(entry), NIL));
}

}  // namespace schottky::fields
