// The words of ORDER BY that give a field its order.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "order.h"

namespace schottky {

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
  static OrderWords of(Order order) {
    OrderWords words = {is_descending(order) ? Direction::kDesc : Direction::kAsc};
    if (words.order() != order) words.nulls = is_nulls_first(order) ? Nulls::kFirst : Nulls::kLast;
    return words;
  }

  // As the server prints an order: with no word that is a default.
  static OrderWords beyond_default(Order order) {
    return {is_descending(order) ? Direction::kDesc : Direction::kUnsaid, of(order).nulls};
  }

  // With nothing left to default.
  static OrderWords in_full(Order order) {
    return {of(order).direction, is_nulls_first(order) ? Nulls::kFirst : Nulls::kLast};
  }

  // Such as: DESC NULLS LAST
  const char* text() const {
    static constexpr const char* kTexts[3][3] = {{"", "NULLS FIRST", "NULLS LAST"},
                                                 {"ASC", "ASC NULLS FIRST", "ASC NULLS LAST"},
                                                 {"DESC", "DESC NULLS FIRST", "DESC NULLS LAST"}};
    return kTexts[static_cast<size_t>(direction)][static_cast<size_t>(nulls)];
  }
};

// Reads a list such as "asc, DESC nulls last", one order at a time.
class OrderList {
 public:
  explicit OrderList(std::string_view text) : rest_(text) {}

  bool done() const { return done_; }

  // Empty if what comes next is not an order, followed by a comma or the end.
  std::optional<OrderWords> next() {
    using enum OrderWords::Direction;
    OrderWords words;
    skip_space();
    if (take("asc")) {
      words.direction = kAsc;
    } else if (take("desc")) {
      words.direction = kDesc;
    }
    if (take("nulls")) {
      const bool first = take("first");
      if (!first && !take("last")) return std::nullopt;
      words.nulls = first ? OrderWords::Nulls::kFirst : OrderWords::Nulls::kLast;
    } else if (words.direction == kUnsaid) {
      return std::nullopt;
    }

    done_ = rest_.empty();
    if (!done_ && !rest_.starts_with(',')) return std::nullopt;
    if (!done_) rest_.remove_prefix(1);
    return words;
  }

 private:
  static constexpr std::string_view kDelimiters = ", \t\n\r\f\v";

  void skip_space() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(kDelimiters.substr(1)), rest_.size()));
  }

  // Folds case by itself: under a Turkish locale, the C library's I is not i.
  bool take(std::string_view word) {
    const auto lower = [](char letter) { return static_cast<char>(letter | 0x20); };
    if (!std::ranges::equal(rest_.substr(0, rest_.find_first_of(kDelimiters)), word, {}, lower)) {
      return false;
    }
    rest_.remove_prefix(word.size());
    skip_space();
    return true;
  }

  std::string_view rest_;
  bool done_ = false;
};

}  // namespace schottky
