// The SQL type schottky_ordering: a list of orders, each as it was spelled.
#pragma once

#include "pg/postgres.h"

#include "kernel/order.h"

namespace schottky::plan {

struct OrderWords {
  enum class Direction : uint8_t { kUnsaid, kAsc, kDesc };
  enum class Nulls : uint8_t { kUnsaid, kFirst, kLast };
  Direction direction = Direction::kUnsaid;
  Nulls nulls = Nulls::kUnsaid;

  // With the defaults of ORDER BY.
  Order order() const {
    const bool descending = direction == Direction::kDesc;
    return make_order(descending, nulls == Nulls::kUnsaid ? descending : nulls == Nulls::kFirst);
  }

  // The fewest words that give `order`, the direction always among them.
  static OrderWords of(Order order);
};

Datum parse_ordering(const char* text);
Datum make_ordering(std::span<const OrderWords> orders);
char* format_ordering(std::span<const OrderWords> orders);

std::span<const OrderWords> orders_in(Datum ordering);
// Raises an error for NULL, or unless there is one order for each of `count` fields.
std::span<const OrderWords> orders_for(size_t count, NullableDatum ordering);

}  // namespace schottky::plan
