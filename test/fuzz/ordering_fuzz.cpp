// Fuzzes the parser of orderings, with a regular expression as the oracle.
#include <regex.h>

#include <array>
#include <string>

#include "fuzz/require.h"
#include "kernel/order_words.h"

namespace {

using schottky::OrderList;
using schottky::OrderWords;
using schottky::test::require;

std::optional<OrderWords> expected_words(const std::string& item) {
  static const regex_t grammar = [] {
    regex_t compiled;
    require(regcomp(&compiled,
                    "^[[:space:]]*((asc)|(desc))?[[:space:]]*"
                    "(\\bnulls[[:space:]]+((first)|(last)))?[[:space:]]*$",
                    REG_EXTENDED | REG_ICASE) == 0,
            "the grammar does not compile");
    return compiled;
  }();
  enum Group : uint8_t { kAll, kDirection, kAsc, kDesc, kNulls, kPlace, kFirst, kLast, kGroups };
  std::array<regmatch_t, kGroups> groups;
  const auto has = [&](Group group) { return groups[group].rm_so >= 0; };

  if (item.find('\0') != std::string::npos ||
      regexec(&grammar, item.c_str(), groups.size(), groups.data(), 0) != 0 ||
      !(has(kDirection) || has(kNulls))) {
    return std::nullopt;
  }
  OrderWords words;
  if (has(kAsc)) words.direction = OrderWords::Direction::kAsc;
  if (has(kDesc)) words.direction = OrderWords::Direction::kDesc;
  if (has(kFirst)) words.nulls = OrderWords::Nulls::kFirst;
  if (has(kLast)) words.nulls = OrderWords::Nulls::kLast;
  return words;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  OrderList list(text);
  for (size_t start = 0; start <= size;) {
    const size_t end = std::min(text.find(',', start), size);
    const auto expected = expected_words(std::string(text.substr(start, end - start)));
    require(!list.done(), "the list ends early");
    const auto words = list.next();
    require(words.has_value() == expected.has_value(), "an order is wrongly accepted or refused");
    if (!words || !expected) return 0;
    require(words->direction == expected->direction && words->nulls == expected->nulls,
            "an order is misread");
    require(OrderWords::of(words->order()).order() == words->order(), "an order is misspelled");
    start = end + 1;
  }
  require(list.done(), "the list does not end");
  return 0;
}
