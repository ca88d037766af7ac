// The SQL type schottky_ordering: a list of orders, each as it was spelled.
#pragma once

#include "pg/postgres.h"

#include "kernel/order_words.h"

namespace schottky::fields {

Datum parse_ordering(const char* text);
Datum make_ordering(std::span<const OrderWords> orders);
char* format_ordering(std::span<const OrderWords> orders);
// The text, followed by whatever words of the order are not the default.
char* with_order(const char* text, Order order);

std::span<const OrderWords> orders_in(Datum ordering);
// Raises an error for NULL, or unless there is one order for each of `count` fields.
std::span<const OrderWords> orders_for(size_t count, NullableDatum ordering);

}  // namespace schottky::fields
