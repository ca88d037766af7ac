// schottky_prefix_end, and schottky_starts_with as a filter and as an index condition.
#include "functions/prefix.h"

extern "C" {
#include <access/stratnum.h>
#include <catalog/pg_am.h>
#include <catalog/pg_opfamily.h>
#include <catalog/pg_type.h>
#include <nodes/makefuncs.h>
#include <nodes/pathnodes.h>
#include <nodes/supportnodes.h>
#include <optimizer/optimizer.h>
#include <utils/lsyscache.h>
#include <utils/selfuncs.h>
}

#include "kernel/bytes.h"
#include "pg/extension.h"

namespace schottky {
namespace {

// No index entry is this long, however well it compresses: LZ4 gains less than 256 times.
constexpr size_t kBeyondAnyIndexEntry = size_t{BLCKSZ} / 3 * 256;

Expr* compare(Node* key, int16 strategy, Node* bound) {
  const Oid comparison = get_opfamily_member(BYTEA_BTREE_FAM_OID, BYTEAOID, BYTEAOID, strategy);
  return make_opclause(comparison, BOOLOID, false, static_cast<Expr*>(copyObjectImpl(key)),
                       reinterpret_cast<Expr*>(bound), InvalidOid, InvalidOid);
}

// key >= prefix AND key < its end.
List* range_conditions(Node* key, Node* prefix) {
  List* conditions = list_make1(compare(key, BTGreaterEqualStrategyNumber, prefix));
  Node* end = nullptr;
  if (!IsA(prefix, Const)) {
    end = pg::node(makeFuncExpr(pg::extension_function("schottky_index_end", {BYTEAOID}), BYTEAOID,
                                list_make1(copyObjectImpl(prefix)), InvalidOid, InvalidOid,
                                COERCE_EXPLICIT_CALL));
  } else if (const auto* constant = castNode(Const, prefix); !constant->constisnull) {
    if (bytea* bound = prefix_end(pg::bytes_of(pg::detoast(constant->constvalue)))) {
      end = pg::node(makeConst(BYTEAOID, -1, InvalidOid, -1, PointerGetDatum(bound), false, false));
    }
  }
  return end == nullptr ? conditions : lappend(conditions, compare(key, BTLessStrategyNumber, end));
}

Node* key_of(const List* arguments) { return static_cast<Node*>(linitial(arguments)); }
Node* prefix_of(const List* arguments) { return static_cast<Node*>(lsecond(arguments)); }

// Plain comparisons also prune partitions, use statistics and reach foreign servers.
Node* simplify(const FuncExpr* call) {
  Node* key = key_of(call->args);
  if (!IsA(prefix_of(call->args), Const) || contain_volatile_functions(key)) return nullptr;
  return pg::node(make_ands_explicit(range_conditions(key, prefix_of(call->args))));
}

List* index_conditions(SupportRequestIndexCondition* request) {
  if (request->indexarg != 0 || request->opfamily != BYTEA_BTREE_FAM_OID ||
      !IsA(request->node, FuncExpr)) {
    return NIL;
  }
  const List* arguments = castNode(FuncExpr, request->node)->args;
  if (!is_pseudo_constant_for_index(request->root, prefix_of(arguments), request->index))
    return NIL;
  request->lossy = false;
  return range_conditions(key_of(arguments), prefix_of(arguments));
}

}  // namespace

SQL_FUNCTION(schottky_prefix_end) {
  bytea* end = prefix_end(pg::bytes_of(pg::detoast(PG_GETARG_DATUM(0))));
  if (end == nullptr) PG_RETURN_NULL();
  return PointerGetDatum(end);
}

// An index scan needs an upper bound even for a prefix that has none.
SQL_FUNCTION(schottky_index_end) {
  const ByteView prefix = pg::bytes_of(pg::detoast(PG_GETARG_DATUM(0)));
  if (bytea* end = prefix_end(prefix)) return PointerGetDatum(end);
  auto* highest = static_cast<bytea*>(palloc(VARHDRSZ + kBeyondAnyIndexEntry));
  SET_VARSIZE(highest, VARHDRSZ + kBeyondAnyIndexEntry);
  std::memset(VARDATA(highest), 0xff, kBeyondAnyIndexEntry);
  return PointerGetDatum(highest);
}

SQL_FUNCTION(schottky_starts_with) {
  const std::string_view key = to_text(pg::bytes_of(pg::detoast(PG_GETARG_DATUM(0))));
  return BoolGetDatum(key.starts_with(to_text(pg::bytes_of(pg::detoast(PG_GETARG_DATUM(1))))));
}

SQL_FUNCTION(schottky_starts_with_support) {
  auto* request = pg::pointer<Node>(PG_GETARG_DATUM(0));
  switch (nodeTag(request)) {
    case T_SupportRequestSimplify:
      return PointerGetDatum(simplify(castNode(SupportRequestSimplify, request)->fcall));
    case T_SupportRequestIndexCondition:
      return PointerGetDatum(index_conditions(castNode(SupportRequestIndexCondition, request)));
    case T_SupportRequestSelectivity:
      // As for any range between two unknown values.
      castNode(SupportRequestSelectivity, request)->selectivity = DEFAULT_RANGE_INEQ_SEL;
      return PointerGetDatum(request);
    default: return PointerGetDatum(nullptr);
  }
}

}  // namespace schottky
