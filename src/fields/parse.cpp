#include "fields/parse.h"

extern "C" {
#include <catalog/namespace.h>
#include <nodes/makefuncs.h>
#include <parser/parse_type.h>
#include <parser/parser.h>
#include <parser/scanner.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
}

#include "kernel/order_words.h"

namespace schottky::fields {
namespace {

// scanner.h fixes this code, and the keywords have the highest ones.
constexpr int kIdentifierToken = 258;

[[noreturn]] void refuse(const char* argument, const char* expected) {
  ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR), errmsg("%s must be %s", argument, expected),
          errhint("Leave out any other clause or statement."));
}

// Runs work() so that an error points into `text`, and not into the client's own statement.
template <class Work>
auto with_error_position_in(const char* text, Work work) {
  const auto move_position = [](void* argument) {
    const int position = geterrposition();
    if (position <= 0) return;
    errposition(0);
    internalerrposition(position);
    internalerrquery(static_cast<const char*>(argument));
  };
  ErrorContextCallback callback = {error_context_stack, move_position, const_cast<char*>(text)};
  error_context_stack = &callback;
  auto result = work();
  error_context_stack = callback.previous;
  return result;
}

// nullptr unless the text is one SELECT.
SelectStmt* parse_select(const char* text) {
  const List* statements =
      with_error_position_in(text, [&] { return raw_parser(text, RAW_PARSE_DEFAULT); });
  if (list_length(statements) != 1) return nullptr;
  Node* statement = linitial_node(RawStmt, statements)->stmt;
  return IsA(statement, SelectStmt) ? castNode(SelectStmt, statement) : nullptr;
}

// One clause of a SELECT, or NIL if it has any other.
List* parse_clause(const char* lead_in, const char* text, List* SelectStmt::* clause) {
  SelectStmt* select = parse_select(psprintf("%s %s", lead_in, text));
  if (select == nullptr) return NIL;
  List* wanted = std::exchange(select->*clause, NIL);
  // TABLE comes with a * of its own.
  if (clause == &SelectStmt::fromClause) select->targetList = NIL;
  return equal(select, makeNode(SelectStmt)) ? wanted : NIL;
}

bool starts_a_query(const char* text) {
  const std::span<Token> tokens = tokenize(text);
  if (tokens.empty() || !tokens[0].is_keyword) return !tokens.empty() && tokens[0].symbol == '(';
  const std::string_view word = tokens[0].word;
  return word == "select" || word == "with" || word == "values" || word == "table";
}

constexpr const char* kDeclarationsShape =
    "a list of names and types, each with an optional COLLATE, ASC or DESC, and NULLS FIRST or "
    "LAST";

Declaration read_declaration(const char* name, const SortBy* item) {
  Node* value = item->node;
  const List* collation = NIL;
  if (IsA(value, CollateClause)) {
    collation = castNode(CollateClause, value)->collname;
    value = castNode(CollateClause, value)->arg;
  }
  if (!IsA(value, TypeCast) || !IsA(castNode(TypeCast, value)->arg, A_Const) ||
      castNode(TypeCast, value)->typeName->setof || item->sortby_dir == SORTBY_USING) {
    refuse("fields", kDeclarationsShape);
  }

  codec::Type type = {};
  typenameTypeIdAndMod(nullptr, castNode(TypeCast, value)->typeName, &type.oid, &type.typmod);
  type.collation = get_typcollation(type.oid);
  if (collation != NIL) {
    if (!OidIsValid(type.collation)) {
      ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
              errmsg("collations are not supported by type %s", format_type_be(type.oid)),
              errhint("Leave out the COLLATE clause."));
    }
    type.collation = get_collation_oid(const_cast<List*>(collation), false);
  }

  OrderWords words;
  if (item->sortby_dir == SORTBY_DESC) words.direction = OrderWords::Direction::kDesc;
  if (item->sortby_nulls == SORTBY_NULLS_FIRST) words.nulls = OrderWords::Nulls::kFirst;
  if (item->sortby_nulls == SORTBY_NULLS_LAST) words.nulls = OrderWords::Nulls::kLast;
  return {name, type, words.order()};
}

}  // namespace

std::span<Token> tokenize(const char* text) {
  return with_error_position_in(text, [&] {
    core_yy_extra_type state;
    core_yyscan_t scanner = scanner_init(text, &state, &ScanKeywords, ScanKeywordTokens);
    // The parser will give any such warning again.
    state.escape_string_warning = false;
    const int first_keyword = ScanKeywordTokens[0];

    std::span<Token> tokens;
    size_t count = 0;
    core_YYSTYPE value;
    int offset = 0;
    for (int symbol = 0; (symbol = core_yylex(&value, &offset, scanner)) != 0;) {
      const bool is_keyword = symbol >= first_keyword;
      const char* word = symbol == kIdentifierToken ? value.str : nullptr;
      pg::grow_array(tokens, count + 1);
      tokens[count++] = {symbol, is_keyword ? value.keyword : word, is_keyword,
                         static_cast<size_t>(offset)};
    }
    scanner_finish(scanner);
    return tokens.first(count);
  });
}

Node* parse_source(const char* text) {
  constexpr const char* kShape = "the name of a relation, or one SELECT";
  if (!starts_a_query(text)) {
    const List* from = parse_clause("TABLE", text, &SelectStmt::fromClause);
    if (from == NIL) refuse("source", kShape);
    return static_cast<Node*>(linitial(from));
  }
  auto* subquery = makeNode(RangeSubselect);
  subquery->subquery = pg::node(parse_select(text));
  subquery->alias = makeAlias("source", NIL);
  if (subquery->subquery == nullptr) refuse("source", kShape);
  return pg::node(subquery);
}

List* parse_order_by(const char* text) {
  List* items = parse_clause("SELECT ORDER BY", text, &SelectStmt::sortClause);
  if (items == NIL) refuse("order_by", "just what follows ORDER BY");
  return items;
}

Node* parse_expression(const char* text) {
  const List* targets = parse_clause("SELECT", text, &SelectStmt::targetList);
  if (list_length(targets) != 1 || linitial_node(ResTarget, targets)->name != nullptr) {
    refuse(psprintf("\"%s\"", text), "one expression");
  }
  return linitial_node(ResTarget, targets)->val;
}

// With NULL:: in place of each name, the list is an ORDER BY clause.
std::span<Declaration> parse_declarations(const char* text, bool named) {
  const std::span<Token> tokens = tokenize(text);
  StringInfo clause = makeStringInfo();
  List* names = NIL;
  size_t copied = 0;
  int depth = 0;
  bool at_start = true;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    if (at_start) {
      if (token.word == nullptr || (named && i + 1 == tokens.size()))
        refuse("fields", kDeclarationsShape);
      names = lappend(names, const_cast<char*>(token.word));
      appendBinaryStringInfo(clause, text + copied, static_cast<int>(token.offset - copied));
      appendStringInfoString(clause, " NULL::");
      copied = tokens[named ? i + 1 : i].offset;
    }
    depth += token.symbol == '(' ? 1 : token.symbol == ')' ? -1 : 0;
    at_start = token.symbol == ',' && depth == 0;
  }
  appendStringInfoString(clause, text + copied);

  const List* items =
      names == NIL ? NIL : parse_clause("SELECT ORDER BY", clause->data, &SelectStmt::sortClause);
  if (items == NIL || list_length(items) != list_length(names))
    refuse("fields", kDeclarationsShape);
  const auto declarations = pg::make_array<Declaration>(list_length(items));
  for (int i = 0; i < list_length(items); ++i) {
    const char* name = named ? static_cast<char*>(list_nth(names, i)) : nullptr;
    declarations[i] = read_declaration(name, list_nth_node(SortBy, items, i));
  }
  return declarations;
}

}  // namespace schottky::fields
