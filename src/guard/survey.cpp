#include "guard/survey.h"

extern "C" {
#include <catalog/namespace.h>
#include <catalog/pg_collation.h>
#include <catalog/pg_language.h>
#include <commands/proclang.h>
#include <mb/pg_wchar.h>
#include <nodes/nodeFuncs.h>
#include <utils/catcache.h>
#include <utils/lsyscache.h>
}

#include "fields/call.h"
#include "fields/definition.h"
#include "fields/parse.h"
#include "fields/stored_sql.h"
#include "pg/catalog.h"
#include "pg/compat.h"

namespace schottky::guard {
namespace {

using codec::Purpose;
using pg::Role;

List* functions_named(const char* name) {
  List* functions = NIL;
  CatCList* rows = SearchSysCacheList1(PROCNAMEARGSNSP, CStringGetDatum(name));
  for (int i = 0; i < rows->n_members; ++i) {
    functions = lappend_oid(functions, pg::form<FormData_pg_proc>(&rows->members[i]->tuple).oid);
  }
  ReleaseSysCacheList(rows);
  return functions;
}

class Survey {
 public:
  // A callback for the server's tree walkers.
  static bool walk(Node* node, void* survey) {
    if (node == nullptr) return false;
    const auto again = pg::walker(walk);
    if (IsA(node, Query)) return query_tree_walker(castNode(Query, node), again, survey, 0);
    static_cast<Survey*>(survey)->visit(node);
    return expression_tree_walker(node, again, survey);
  }

  const List* premises() {
    for (const premises::Premise* guessed : pg::each<premises::Premise>(guesses_.premises())) {
      exact_.rely_on(*guessed);
    }
    return exact_.premises();
  }

 private:
  void visit(Node* node) {
    if (IsA(node, OpExpr)) {
      const auto* operation = castNode(OpExpr, node);
      visit_other_call(get_opcode(operation->opno), operation->args, operation->inputcollid);
    }
    if (!IsA(node, FuncExpr)) return;

    const auto* call = castNode(FuncExpr, node);
    const Role role = pg::role_of(call->funcid);
    if (role == Role::kKey) {
      fields::resolve(exact_, fields::key_fields(call));
    } else if (pg::is_wrapper(role)) {
      fields::resolve(exact_, fields::wrapped_field(call, role));
    } else if (role == Role::kOther) {
      visit_other_call(call->funcid, call->args, call->inputcollid);
    } else if (role != Role::kBounds) {
      return;
    } else if (const auto field = fields::bounds_field(call)) {
      fields::resolve(exact_, *field);
    }
  }

  // A body that is kept as text does not show what it encodes. It may be any of its arguments,
  // under the call's collation or any that it names.
  void visit_other_call(Oid function, const List* arguments, Oid collation) {
    if (function < FirstNormalObjectId) return;
    visited_ = NIL;
    collations_ = list_make1_oid(OidIsValid(collation) ? collation : DEFAULT_COLLATION_OID);
    if (!hides_an_encoder(function)) return;
    for (Node* argument : pg::each<Node>(arguments)) {
      for (int i = 0; i < list_length(collations_); ++i) {
        guesses_.resolve({exprType(argument), -1, list_nth_oid(collations_, i)});
      }
    }
  }

  // Surveys the parsed bodies that it comes across.
  bool hides_an_encoder(Oid function) {
    check_stack_depth();
    if (function < FirstNormalObjectId || list_member_oid(visited_, function)) return false;
    visited_ = lappend_oid(visited_, function);
    if (pg::role_of(function) != Role::kOther) return true;

    if (Node* body = fields::parsed_body(function)) {
      walk_body(function, body);
      return false;
    }
    const Oid language = pg::cached_row<FormData_pg_proc>(PROCOID, function).prolang;
    if (language != SQLlanguageId && language != get_language_oid("plpgsql", true)) return false;
    return text_hides_an_encoder(pg::cached_text(PROCOID, function, Anum_pg_proc_prosrc));
  }

  bool text_hides_an_encoder(const char* body) {
    const std::span<fields::Token> tokens = fields::tokenize(body);
    bool hides = false;
    for (size_t i = 0; i + 1 < tokens.size(); ++i) {
      if (tokens[i].word == nullptr) continue;
      if (tokens[i + 1].symbol == '(') {
        const List* candidates = functions_named(tokens[i].word);
        for (int j = 0; j < list_length(candidates); ++j) {
          hides = hides_an_encoder(list_nth_oid(candidates, j)) || hides;
        }
      } else if (std::string_view(tokens[i].word) == "collate") {
        const bool qualified = i + 3 < tokens.size() && tokens[i + 2].symbol == '.';
        note_collations_named(tokens[qualified ? i + 3 : i + 1].word);
      }
    }
    return hides;
  }

  void note_collations_named(const char* name) {
    if (name == nullptr) return;
    CatCList* rows = SearchSysCacheList1(COLLNAMEENCNSP, CStringGetDatum(name));
    for (int i = 0; i < rows->n_members; ++i) {
      const auto& row = pg::form<FormData_pg_collation>(&rows->members[i]->tuple);
      if (row.collencoding != -1 && row.collencoding != GetDatabaseEncoding()) continue;
      collations_ = list_append_unique_oid(collations_, row.oid);
    }
    ReleaseSysCacheList(rows);
  }

  void walk_body(Oid function, Node* body) {
    if (list_member_oid(walked_, function)) return;
    walked_ = lappend_oid(walked_, function);
    // The calls in it start searches of their own.
    List* const visited = visited_;
    List* const collations = collations_;
    walk(body, this);
    visited_ = visited;
    collations_ = collations;
  }

  codec::Resolver exact_{Purpose::kInspect};
  codec::Resolver guesses_{Purpose::kSurvey};
  List* walked_ = NIL;
  // Of the search under way.
  List* visited_ = NIL;
  List* collations_ = NIL;
};

}  // namespace

const List* premises_of(Node* expression) {
  Survey survey;
  Survey::walk(expression, &survey);
  return survey.premises();
}

}  // namespace schottky::guard
