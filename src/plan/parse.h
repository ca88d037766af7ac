// Reads pieces of SQL with the server's own scanner and parser. Each function refuses anything
// beyond the one piece that it asks for, and nothing is ever pasted into a statement that runs.
#pragma once

#include "codec/codec.h"

extern "C" {
#include <nodes/parsenodes.h>
}

namespace schottky::plan {

struct Token {
  int symbol;        // the character, for punctuation
  const char* word;  // an identifier or keyword, case-folded and unquoted; otherwise nullptr
  bool is_keyword;
  size_t offset;
};

std::span<Token> tokenize(const char* text);

// A relation's name or a SELECT, as an item of FROM. A SELECT has the alias "source".
Node* parse_source(const char* text);
// What follows ORDER BY, as a list of SortBy.
List* parse_order_by(const char* text);
Node* parse_expression(const char* text);

struct Declaration {
  const char* name;
  codec::Type type;
  Order order;
};

// Such as: account bigint, name text COLLATE "C" DESC. A layout has the same without the names.
std::span<Declaration> parse_declarations(const char* text, bool named);

// Runs work() so that the position of an error is not taken for one in the client's own statement.
// With `text`, the error points into that instead.
template <class Work>
auto with_error_position_in(const char* text, Work work) {
  const auto move_position = [](void* argument) {
    const int position = geterrposition();
    errposition(0);
    if (position <= 0 || argument == nullptr) return;
    internalerrposition(position);
    internalerrquery(static_cast<const char*>(argument));
  };
  ErrorContextCallback callback = {error_context_stack, move_position, const_cast<char*>(text)};
  error_context_stack = &callback;
  auto result = work();
  error_context_stack = callback.previous;
  return result;
}

}  // namespace schottky::plan
