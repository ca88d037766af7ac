#include "fields/parse.h"

extern "C" {
#include <catalog/namespace.h>
#include <mb/pg_wchar.h>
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

[[noreturn]] void refuse(const char* argument, const char* expected, const char* given) {
  ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR), errmsg("%s must be %s", argument, expected),
          errdetail("It has \"%s\".", given), errhint("Leave out any other clause or statement."));
}

// What the user wrote, and how many characters lie between a place in the SQL that is parsed and
// the same place in that.
struct Original {
  const char* text;
  int shift = 0;
};

// Runs work() so that an error points into the original, and not into the client's own statement.
template <class Work>
auto with_error_position_in(Original original, Work work) {
  const auto move_position = [](void* argument) {
    const auto& [text, shift] = *static_cast<const Original*>(argument);
    const int position = geterrposition();
    if (position <= 0) return;
    errposition(0);
    internalerrposition(std::max(position + shift, 1));
    internalerrquery(text);
  };
  ErrorContextCallback callback = {error_context_stack, move_position, &original};
  error_context_stack = &callback;
  auto result = work();
  error_context_stack = callback.previous;
  return result;
}

// nullptr unless the text is one SELECT.
SelectStmt* parse_select(const char* text, Original original) {
  const List* statements =
      with_error_position_in(original, [&] { return raw_parser(text, RAW_PARSE_DEFAULT); });
  if (list_length(statements) != 1) return nullptr;
  Node* statement = linitial_node(RawStmt, statements)->stmt;
  return IsA(statement, SelectStmt) ? castNode(SelectStmt, statement) : nullptr;
}

// One clause of a SELECT, or NIL if it has any other.
List* parse_clause(const char* lead_in, const char* text, List* SelectStmt::* clause,
                   std::optional<Original> part_of = std::nullopt) {
  Original original = part_of.value_or(Original{text});
  original.shift -= static_cast<int>(std::strlen(lead_in)) + 1;
  SelectStmt* select = parse_select(psprintf("%s %s", lead_in, text), original);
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

// After NULL::, a type and its order are an item of ORDER BY. `whole` is the field as written.
Declaration read_declaration(const char* name, const char* type_and_order, const char* whole,
                             Original original) {
  const List* items =
      parse_clause("SELECT ORDER BY NULL::", type_and_order, &SelectStmt::sortClause, original);
  if (list_length(items) != 1) refuse("fields", kDeclarationsShape, whole);
  const auto* item = linitial_node(SortBy, items);
  Node* value = item->node;
  const List* collation = NIL;
  if (IsA(value, CollateClause)) {
    collation = castNode(CollateClause, value)->collname;
    value = castNode(CollateClause, value)->arg;
  }
  if (!IsA(value, TypeCast) || !IsA(castNode(TypeCast, value)->arg, A_Const) ||
      castNode(TypeCast, value)->typeName->setof || item->sortby_dir == SORTBY_USING) {
    refuse("fields", kDeclarationsShape, whole);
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

bool can_start_a_type(const Token& token) {
  constexpr std::array<std::string_view, 4> kAfterType = {"collate", "asc", "desc", "nulls"};
  return !token.is_keyword || std::ranges::count(kAfterType, token.word) == 0;
}

[[noreturn]] void refuse_missing_type(const char* name) {
  ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR), errmsg("field \"%s\" has no type", name),
          errhint("Write a type after each name, or take the types from a table with source => "
                  "'my_table', order_by => '...'."));
}

}  // namespace

std::span<Token> tokenize(const char* text) {
  return with_error_position_in({text}, [&] {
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
    if (from == NIL) refuse("source", kShape, text);
    return static_cast<Node*>(linitial(from));
  }
  auto* subquery = makeNode(RangeSubselect);
  subquery->subquery = pg::node(parse_select(text, {text}));
  subquery->alias = makeAlias("source", NIL);
  if (subquery->subquery == nullptr) refuse("source", kShape, text);
  return pg::node(subquery);
}

List* parse_order_by(const char* text) {
  List* items = parse_clause("SELECT ORDER BY", text, &SelectStmt::sortClause);
  if (items == NIL) refuse("order_by", "just what follows ORDER BY", text);
  return items;
}

Node* parse_expression(const char* text) {
  const List* targets = parse_clause("SELECT", text, &SelectStmt::targetList);
  if (list_length(targets) != 1 || linitial_node(ResTarget, targets)->name != nullptr) {
    refuse(psprintf("\"%s\"", text), "one expression", text);
  }
  return linitial_node(ResTarget, targets)->val;
}

std::span<Declaration> parse_declarations(const char* text, bool named) {
  const std::span<Token> tokens = tokenize(text);
  const size_t size = std::strlen(text);
  pg::Vector<Declaration> declarations;
  Original original = {text};
  size_t counted = 0;  // the bytes whose characters are in the shift

  for (size_t first = 0, end = 0; first <= tokens.size(); first = ++end) {
    for (int depth = 0; end < tokens.size() && (tokens[end].symbol != ',' || depth > 0); ++end) {
      depth += tokens[end].symbol == '(' ? 1 : tokens[end].symbol == ')' ? -1 : 0;
    }
    if (first == end || tokens[first].word == nullptr) refuse("fields", kDeclarationsShape, text);
    const char* name = named ? tokens[first].word : nullptr;
    const size_t type = named ? first + 1 : first;
    if (named && (type == end || !can_start_a_type(tokens[type]))) refuse_missing_type(name);

    const auto from = [&](const Token& token) {
      return pnstrdup(text + token.offset,
                      (end < tokens.size() ? tokens[end].offset : size) - token.offset);
    };
    original.shift +=
        pg_mbstrlen_with_len(text + counted, static_cast<int>(tokens[type].offset - counted));
    counted = tokens[type].offset;
    declarations.push(read_declaration(name, from(tokens[type]), from(tokens[first]), original));
  }
  return declarations.items();
}

}  // namespace schottky::fields
