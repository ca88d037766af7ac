#include "plan/ordering.h"

extern "C" {
#include <lib/stringinfo.h>
}

namespace schottky::plan {
namespace {

using Direction = OrderWords::Direction;
using Nulls = OrderWords::Nulls;

constexpr std::string_view kSpace = " \t\n\r\f\v";

void skip_space(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
}

bool take_word(std::string_view& text, std::string_view word) {
  if (text.size() < word.size() || pg_strncasecmp(text.data(), word.data(), word.size()) != 0) {
    return false;
  }
  const std::string_view rest = text.substr(word.size());
  if (!rest.empty() && rest[0] != ',' && kSpace.find(rest[0]) == std::string_view::npos)
    return false;
  text = rest;
  skip_space(text);
  return true;
}

std::optional<OrderWords> take_order(std::string_view& text) {
  OrderWords words;
  skip_space(text);
  if (take_word(text, "asc")) {
    words.direction = Direction::kAsc;
  } else if (take_word(text, "desc")) {
    words.direction = Direction::kDesc;
  }
  if (!take_word(text, "nulls")) {
    if (words.direction == Direction::kUnsaid) return std::nullopt;
  } else if (take_word(text, "first")) {
    words.nulls = Nulls::kFirst;
  } else if (take_word(text, "last")) {
    words.nulls = Nulls::kLast;
  } else {
    return std::nullopt;
  }
  return words;
}

}  // namespace

OrderWords OrderWords::of(Order order) {
  OrderWords words = {is_descending(order) ? Direction::kDesc : Direction::kAsc};
  if (words.order() != order) words.nulls = is_nulls_first(order) ? Nulls::kFirst : Nulls::kLast;
  return words;
}

Datum parse_ordering(const char* text) {
  std::span<OrderWords> orders;
  size_t count = 0;
  for (std::string_view rest = text;; rest.remove_prefix(1)) {
    const std::optional<OrderWords> next = take_order(rest);
    if (!next || !(rest.empty() || rest[0] == ',')) {
      ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
              errmsg("invalid input syntax for type schottky_ordering: \"%s\"", text),
              errdetail("Order %zu is not ASC or DESC, NULLS FIRST or NULLS LAST, or one of each.",
                        count + 1),
              errhint("Give one order for each field, as in 'asc, desc nulls last'."));
    }
    pg::grow_array(orders, count + 1);
    orders[count++] = *next;
    if (rest.empty()) return make_ordering(orders.first(count));
  }
}

Datum make_ordering(std::span<const OrderWords> orders) {
  return PointerGetDatum(
      pg::make_varlena({reinterpret_cast<const uint8_t*>(orders.data()), orders.size_bytes()}));
}

char* format_ordering(std::span<const OrderWords> orders) {
  static constexpr std::array kDirections = {"", "asc", "desc"};
  static constexpr std::array kNulls = {"", "nulls first", "nulls last"};
  StringInfo text = makeStringInfo();
  for (const auto& [direction, nulls] : orders) {
    const bool both = direction != Direction::kUnsaid && nulls != Nulls::kUnsaid;
    appendStringInfo(text, "%s%s%s%s", text->len > 0 ? ", " : "",
                     kDirections[static_cast<size_t>(direction)], both ? " " : "",
                     kNulls[static_cast<size_t>(nulls)]);
  }
  return text->data;
}

std::span<const OrderWords> orders_in(Datum ordering) {
  const ByteView bytes = pg::bytes_of(pg::detoast(ordering));
  return {reinterpret_cast<const OrderWords*>(bytes.data()), bytes.size() / sizeof(OrderWords)};
}

std::span<const OrderWords> orders_for(size_t count, NullableDatum ordering) {
  if (ordering.isnull) {
    ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("ordering must not be NULL"),
            errhint("Leave the argument out for the default order."));
  }
  const std::span<const OrderWords> orders = orders_in(ordering.value);
  if (orders.size() != count) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("wrong number of orders: %zu given, %zu needed", orders.size(), count),
            errhint("Give one order for each field, with commas between them."));
  }
  return orders;
}

}  // namespace schottky::plan
