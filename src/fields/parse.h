// Reads pieces of SQL with the server's own scanner and parser. Each function refuses anything
// beyond the one piece that it asks for, and nothing is ever pasted into a statement that runs.
#pragma once

#include "codec/codec.h"

extern "C" {
#include <nodes/parsenodes.h>
}

namespace schottky::fields {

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

}  // namespace schottky::fields
