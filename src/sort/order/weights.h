// Gives rows their words for one sort column. There is a kind of weights for each family of types.
#pragma once

#include "collation/result.h"
#include "sort/order/row_format.h"

namespace schottky::sort {

// The values of Place::stage. A column's weights see only the two in the middle.
enum Stage : uint8_t { kUnseen, kNullsApart, kWeighing, kWholeKeys, kRanking };

// Why rows were left to the server's comparison. It has no pointer, so a worker can pass it on.
struct Fallback {
  enum class Cause : uint8_t { kNone, kUnknownOrder, kCollation, kString, kLongValue, kFewTexts };

  Cause cause = Cause::kNone;
  collation::Refusal refusal = collation::Refusal::kNone;
  uint32_t column = 0;
};

struct SortColumn {
  const RowFormat& format;
  const RowFormat::Column& stored;
  uint64_t flip;  // all ones if descending
  Fallback& fallback;

  const uint8_t* find(const Entry& entry) const { return format.find(entry.row, stored); }
  // The word in which a group tied, as it was before the direction was applied.
  uint64_t tied_word(Entries group) const { return group.front().word ^ flip; }

  // Calls visit(entry, the place of its value) until that returns false, and says if it never did.
  template <class Visit>
  [[gnu::always_inline]] bool all_of(Entries group, Visit visit) const {
    for (size_t i = 0; i < group.size(); ++i) {
      CHECK_FOR_INTERRUPTS();
      prefetch_ahead(group, i);
      if (!visit(group[i], find(group[i]))) return false;
    }
    return true;
  }

  // word_of() takes the place of a value, and gives its word in ascending order.
  template <class WordOf>
  [[gnu::always_inline]] void set_words(Entries group, WordOf word_of) const {
    all_of(group, [&, flip = flip](Entry& entry, const uint8_t* value) {
      entry.word = word_of(value) ^ flip;
      return true;
    });
  }

  // Leaves a group's order in this column to the server's comparison.
  Verdict give_up(Place& place, Fallback::Cause cause = Fallback::Cause::kNone,
                  collation::Refusal refusal = collation::Refusal::kNone) const {
    if (cause != Fallback::Cause::kNone) fallback = {cause, refusal, place.column};
    place.stage = kRanking;
    return Verdict::kMovedOn;
  }
};

class Weights {
 public:
  explicit Weights(const SortColumn& column) : column_(column) {}

  // As Ordering::weigh, for rows in which the column is not NULL.
  virtual Verdict weigh(Entries group, Place& place) = 0;

 protected:
  SortColumn column_;
};

struct WeightsRequest {
  SortColumn column;
  Oid collation;
  bool eager;  // whether even a few texts are worth the time that it takes to open their collation
};

using WeightsFactory = Weights*(const WeightsRequest&);

// For the order of a B-tree comparison function. Null if it is unknown.
WeightsFactory* find_weights(Oid comparison);

// Whether comparing raises an error for some pairs of values only. The node compares other pairs
// than a Sort does, so it could fail where that succeeds, or the reverse.
bool may_fail_to_compare(Oid type, Oid collation);

}  // namespace schottky::sort
