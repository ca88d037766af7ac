#include "guard/comparisons.h"

extern "C" {
#include <catalog/pg_type.h>
#include <nodes/nodeFuncs.h>
#include <optimizer/optimizer.h>
#include <utils/builtins.h>
#include <utils/fmgroids.h>
#include <utils/lsyscache.h>
#include <utils/ruleutils.h>
}

#include "fields/call.h"
#include "fields/definition.h"
#include "fields/descriptor.h"
#include "fields/visible_key.h"
#include "guard/refusal.h"
#include "kernel/order_words.h"
#include "pg/compat.h"

namespace schottky::guard {
namespace {

using fields::FieldExpr;
using fields::FieldSpec;
using pg::Role;

bool compares_bytea(Oid function) {
  switch (function) {
    case F_BYTEAEQ:
    case F_BYTEANE:
    case F_BYTEALT:
    case F_BYTEALE:
    case F_BYTEAGT:
    case F_BYTEAGE:
    case F_BYTEACMP: return true;
    default: return false;
  }
}

bool give_same_bytes(FieldExpr left, FieldExpr right) {
  // The key of a bpchar is that of its cast to text, which is also how the server compares the two.
  for (FieldExpr* field : {&left, &right}) {
    if (field->spec.type == BPCHAROID) field->spec.type = TEXTOID;
  }
  if (left.spec.order != right.spec.order) return false;
  const bool anonymous = left.spec.type == RECORDOID || left.spec.type == RECORDARRAYOID;
  if (!anonymous && left.spec.type == right.spec.type &&
      left.spec.collation == right.spec.collation) {
    return true;
  }
  codec::Resolver resolver(codec::Purpose::kSurvey);
  const std::array resolved = {fields::resolve(resolver, left), fields::resolve(resolver, right)};
  // Decoding gives such a field as a bytea, whose own key is the same bytes again.
  const auto is_payload_of = [](const codec::Field& payload, const codec::Field& field) {
    return payload.type == BYTEAOID && field.codec->undecodable != nullptr;
  };
  return resolver.met_unknown_columns() || is_payload_of(resolved[0], resolved[1]) ||
         is_payload_of(resolved[1], resolved[0]) ||
         std::strcmp(fields::fingerprint({&resolved[0], 1}),
                     fields::fingerprint({&resolved[1], 1})) == 0;
}

// How to make the field `given` like the field `wanted`.
const char* remedy(const FieldSpec& given, const FieldSpec& wanted) {
  if (given.type == wanted.type && given.collation == wanted.collation &&
      given.order == wanted.order) {
    return "Cast each column to the type and collation that it has on the other side,";
  }
  const char* value = "value";
  const std::optional<size_t> width = pg::width_of(wanted.type);
  if (given.type != wanted.type && !width) {
    value = psprintf("value::%s", format_type_with_typemod(wanted.type, -1));
  }
  if (given.collation != wanted.collation && OidIsValid(wanted.collation)) {
    value = psprintf("%s COLLATE %s", value, generate_collation_name(wanted.collation));
  }
  const char* order = OrderWords::in_full(wanted.order).text();
  if (width) return psprintf("Write %s(%s, '%s')", pg::kWidthNames[*width], value, order);
  if (given.order == wanted.order) return psprintf("Write %s", value);
  return psprintf("Write %s(%s, '%s')",
                  is_descending(wanted.order) ? "schottky_desc" : "schottky_asc", value, order);
}

const char* spell(const FieldSpec& spec) {
  return fields::spell_field({spec.type, -1, spec.collation}, spec.order);
}

void report(size_t index, const FieldExpr& left, const FieldExpr& right) {
  // The side that reads a column is the one to follow.
  const auto reads_column = [](const FieldExpr& field) {
    return contain_var_clause(pg::node(field.value));
  };
  const bool follow_left = reads_column(left) || !reads_column(right);
  const auto& [wanted, given] = follow_left ? std::tie(left, right) : std::tie(right, left);
  ereport(
      error_unless_restoring(), errcode(ERRCODE_DATATYPE_MISMATCH),
      errmsg("cannot compare keys that differ in field %zu%s", index + 1,
             wanted.name == nullptr ? "" : psprintf(" (%s)", quote_identifier(wanted.name))),
      errdetail("It is %s on the left, and %s on the right.", spell(left.spec), spell(right.spec)),
      errhint("%s for that field on the %s.", remedy(given.spec, wanted.spec),
              follow_left ? "right" : "left"));
}

// Of k_from_cursor(token), also in a COALESCE that gives the first page. Empty for anything else.
std::span<FieldExpr> fields_of_cursor(Expr* value) {
  if (IsA(value, CoalesceExpr)) {
    value = static_cast<Expr*>(linitial(castNode(CoalesceExpr, value)->args));
  }
  if (!IsA(value, FuncExpr)) return {};
  const Oid function = castNode(FuncExpr, value)->funcid;
  if (fields::role_of_body(function) != Role::kFromCursor) return {};
  return fields::defined_fields(fields::key_function_named_by(function));
}

class Checker {
 public:
  explicit Checker(const List* scopes) : scopes_(scopes) {}

  // A callback for the server's tree walkers.
  static bool walk(Node* node, void* self) {
    if (node == nullptr) return false;
    auto& checker = *static_cast<Checker*>(self);
    if (!IsA(node, Query)) {
      checker.visit(node);
      return expression_tree_walker(node, pg::walker(walk), self);
    }
    auto* query = castNode(Query, node);
    Checker inner(fields::enter(query, checker.scopes_));
    return query_tree_walker(query, pg::walker(walk), &inner, QTW_IGNORE_JOINALIASES);
  }

 private:
  void visit(Node* node) const {
    switch (nodeTag(node)) {
      case T_OpExpr:
      case T_DistinctExpr:
      case T_NullIfExpr: return visit_operator(reinterpret_cast<OpExpr*>(node));
      case T_FuncExpr: return visit_call(castNode(FuncExpr, node));
      case T_ScalarArrayOpExpr: return visit_in_list(castNode(ScalarArrayOpExpr, node));
      case T_RowCompareExpr: return visit_rows(castNode(RowCompareExpr, node));
      case T_SubLink: return visit_subquery(castNode(SubLink, node));
      default: return;
    }
  }

  void visit_operator(OpExpr* operation) const {
    set_opfuncid(operation);
    if (compares_bytea(operation->opfuncid)) compare_arguments(operation->args);
  }

  void visit_call(const FuncExpr* call) const {
    const Role role = pg::role_of(call->funcid);
    if (role == Role::kStartsWith || compares_bytea(call->funcid)) compare_arguments(call->args);
    // Once constants are folded, the encoder itself can no longer tell.
    if (role == Role::kKey || role == Role::kAsc || role == Role::kDesc) {
      for (const Expr* value : pg::each<Expr>(call->args)) fields::refuse_joined_as_bytea(value);
    }
  }

  void visit_in_list(ScalarArrayOpExpr* operation) const {
    set_sa_opfuncid(operation);
    if (!compares_bytea(operation->opfuncid) || !IsA(lsecond(operation->args), ArrayExpr)) return;
    const auto left = fields_of(linitial(operation->args));
    for (Expr* element : pg::each<Expr>(lsecond_node(ArrayExpr, operation->args)->elements)) {
      compare(left, fields_of(element));
    }
  }

  void visit_rows(const RowCompareExpr* rows) const {
    for (int i = 0; i < list_length(rows->opnos); ++i) {
      if (!compares_bytea(get_opcode(list_nth_oid(rows->opnos, i)))) continue;
      compare(fields_of(list_nth(rows->largs, i)), fields_of(list_nth(rows->rargs, i)));
    }
  }

  // key IN (SELECT ...), and its like.
  void visit_subquery(const SubLink* link) const {
    if (link->testexpr == nullptr || !IsA(link->testexpr, OpExpr)) return;
    const auto* test = castNode(OpExpr, link->testexpr);
    if (!compares_bytea(get_opcode(test->opno))) return;
    compare(fields_of(linitial(test->args)), fields_of_output(link));
  }

  std::span<FieldExpr> fields_of_output(const SubLink* link) const {
    const auto* query = castNode(Query, link->subselect);
    if (query->setOperations != nullptr) return {};
    const Checker inner(fields::enter(query, scopes_));
    return inner.fields_of(linitial_node(TargetEntry, query->targetList)->expr);
  }

  std::span<FieldExpr> fields_of(void* operand) const {
    auto* value = static_cast<Expr*>(operand);
    if (IsA(value, NamedArgExpr)) return fields_of(castNode(NamedArgExpr, value)->arg);
    if (IsA(value, SubLink) && castNode(SubLink, value)->subLinkType == EXPR_SUBLINK) {
      return fields_of_output(castNode(SubLink, value));
    }
    if (IsA(value, FuncExpr) &&
        pg::role_of(castNode(FuncExpr, value)->funcid) == Role::kPrefixEnd) {
      return fields_of(linitial(castNode(FuncExpr, value)->args));
    }
    if (const auto defined = fields_of_cursor(value); !defined.empty()) return defined;
    return fields::visible_key(value, scopes_).fields;
  }

  void compare_arguments(const List* arguments) const {
    const auto left = fields_of(linitial(arguments));
    if (!left.empty()) compare(left, fields_of(lsecond(arguments)));
  }

  // One may be a prefix of the other.
  static void compare(std::span<FieldExpr> left, std::span<FieldExpr> right) {
    for (size_t i = 0; i < std::min(left.size(), right.size()); ++i) {
      if (!give_same_bytes(left[i], right[i])) return report(i, left[i], right[i]);
    }
  }

  const List* scopes_;
};

}  // namespace

void check_comparisons(Node* tree, const List* scopes) {
  Checker checker(scopes);
  Checker::walk(tree, &checker);
}

}  // namespace schottky::guard
