#include "fields/ordering.h"

extern "C" {
#include <utils/formatting.h>
}

namespace schottky::fields {

Datum parse_ordering(const char* text) {
  std::span<OrderWords> orders;
  size_t count = 0;
  for (OrderList list(text); !list.done();) {
    const std::optional<OrderWords> next = list.next();
    if (!next) {
      ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
              errmsg("invalid input syntax for type schottky_ordering: \"%s\"", text),
              errdetail("Order %zu is not ASC or DESC, NULLS FIRST or NULLS LAST, or one of each.",
                        count + 1),
              errhint("Give one order for each field, as in 'asc, desc nulls last'."));
    }
    pg::grow_array(orders, count + 1);
    orders[count++] = *next;
  }
  return make_ordering(orders.first(count));
}

char* with_order(const char* text, Order order) {
  const char* words = OrderWords::beyond_default(order).text();
  return psprintf("%s%s%s", text, words[0] == '\0' ? "" : " ", words);
}

Datum make_ordering(std::span<const OrderWords> orders) {
  return PointerGetDatum(
      pg::make_varlena({reinterpret_cast<const uint8_t*>(orders.data()), orders.size_bytes()}));
}

char* format_ordering(std::span<const OrderWords> orders) {
  StringInfo text = makeStringInfo();
  for (const OrderWords& words : orders) {
    appendStringInfo(text, "%s%s", text->len > 0 ? ", " : "", words.text());
  }
  return asc_tolower(text->data, text->len);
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

}  // namespace schottky::fields
