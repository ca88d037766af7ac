#include "guard/column_change.h"

extern "C" {
#include <catalog/namespace.h>
#include <commands/tablecmds.h>
#include <parser/parse_coerce.h>
#include <parser/parse_type.h>
#include <utils/builtins.h>
#include <utils/varlena.h>
}

#include "fields/definition.h"
#include "guard/dependent.h"
#include "pg/compat.h"

namespace schottky::guard {
namespace {

struct Change {
  const Dependent* index;
  const char* column_name;
  AttrNumber column;
  Oid type;
};

const char* name_of(Oid key_function) {
  return fields::Definition{key_function, InvalidOid, InvalidOid, {}}.name();
}

// The user may have added a function of the same name that takes the new type.
bool is_overloaded(const FuncExpr* call) {
  const auto* found =
      FuncnameGetCandidates(textToQualifiedNameList(cstring_to_text(name_of(call->funcid))),
                            list_length(call->args), NIL, true, true, false, true);
  return found == nullptr || found->next != nullptr;
}

// An argument that was cast keeps its cast when the index is rebuilt, so only a bare one matters.
void check_call(const FuncExpr* call, const Change& change) {
  for (Node* argument : pg::each<Node>(call->args)) {
    if (!IsA(argument, Var) || castNode(Var, argument)->varattno != change.column) continue;
    Oid given = change.type;
    Oid taken = exprType(argument);
    if (can_coerce_type(1, &given, &taken, COERCION_IMPLICIT) ||
        fields::defined_fields(call->funcid).empty() || is_overloaded(call)) {
      continue;
    }
    ereport(ERROR, errcode(ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST),
            errmsg("cannot change column \"%s\" to type %s because %s depends on its keys",
                   change.column_name, format_type_be(given), change.index->describe()),
            errdetail("Definition \"%s\" takes it as %s.", name_of(call->funcid),
                      format_type_be(taken)),
            errhint("In one transaction, drop the index, alter the column, call schottky_define "
                    "with replace => true, and create the index again."));
  }
}

bool check_calls(Node* node, void* change) {
  if (node == nullptr) return false;
  if (IsA(node, FuncExpr)) check_call(castNode(FuncExpr, node), *static_cast<Change*>(change));
  return expression_tree_walker(node, pg::walker(check_calls), change);
}

void check_change(Oid table, const AlterTableCmd* command) {
  const Oid type = LookupTypeNameOid(nullptr, castNode(ColumnDef, command->def)->typeName, true);
  const AttrNumber column = get_attnum(table, command->name);
  if (!OidIsValid(type) || column <= 0) return;
  for (const Dependent* dependent : pg::each<Dependent>(dependents_of_table(table))) {
    Change change = {dependent, command->name, column, type};
    if (dependent->kind == Dependent::Kind::kIndex) check_calls(dependent->expression, &change);
  }
}

}  // namespace

void check_column_changes(Node* statement) {
  if (!IsA(statement, AlterTableStmt)) return;
  auto* alter = castNode(AlterTableStmt, statement);
  List* changes = NIL;
  for (AlterTableCmd* command : pg::each<AlterTableCmd>(alter->cmds)) {
    // These run first, and may take the index with them.
    if (command->subtype == AT_DropColumn || command->subtype == AT_DropConstraint) return;
    if (command->subtype == AT_AlterColumnType) changes = lappend(changes, command);
  }
  if (changes == NIL) return;
  // With the same check of ownership, and the same lock, as the statement itself.
  const Oid table = AlterTableLookupRelation(alter, AlterTableGetLockLevel(alter->cmds));
  if (!OidIsValid(table)) return;
  for (const auto* command : pg::each<AlterTableCmd>(changes)) check_change(table, command);
}

}  // namespace schottky::guard
