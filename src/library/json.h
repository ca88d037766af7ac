// JSON whose numbers keep every digit.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "error.h"

namespace schottky::library {

inline constexpr size_t kMaxJsonDepth = 1000;

void require_within_depth(size_t depth);

struct Json {
  enum class Type : uint8_t { kNull, kBool, kNumber, kString, kArray, kObject };

  // Bad syntax is an error of `fault`.
  static Json parse(std::string_view text, Fault fault);

  bool is(Type wanted) const { return type == wanted; }
  // The member of that name, the last if there are several, or else a null.
  const Json& operator[](std::string_view wanted) const;
  void print(std::string& out) const;

  Type type = Type::kNull;
  // NOLINTBEGIN(readability-redundant-member-init): these let a braced list leave them out.
  std::string text = {};  // a string's contents, or the spelling of another scalar
  std::string name = {};  // of an object's member
  std::vector<Json> members = {};
  // NOLINTEND(readability-redundant-member-init)
};

void append_json_string(std::string& out, std::string_view text);

// For messages: in quotes, and cut short if it is long.
std::string excerpt(std::string_view text);

}  // namespace schottky::library
