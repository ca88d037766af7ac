// A row on its way between PostgreSQL and a store, and a stream of them.
#pragma once

#include <optional>
#include <string_view>

namespace schottky::exporter {

struct Row {
  std::string_view key;  // The prefix is part of it.
  std::string_view value;
};

// Rows in key order.
class Cursor {
 public:
  Cursor() = default;
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  virtual ~Cursor() = default;

  // The row is valid until the next call. Not to be called again once it has returned nothing.
  virtual std::optional<Row> next() = 0;
};

// Walks two cursors in step, and calls visit(left, right) once per key, with null for the side
// that lacks it.
template <typename Visit>
void merge(Cursor& left, Cursor& right, Visit visit) {
  std::optional<Row> a = left.next();
  std::optional<Row> b = right.next();
  while (a || b) {
    if (a && (!b || a->key < b->key)) {
      visit(&*a, nullptr);
      a = left.next();
    } else if (a && b && a->key == b->key) {
      visit(&*a, &*b);
      a = left.next();
      b = right.next();
    } else if (b) {
      visit(nullptr, &*b);
      b = right.next();
    }
  }
}

}  // namespace schottky::exporter
