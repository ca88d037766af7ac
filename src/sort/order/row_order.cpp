#include "sort/order/row_order.h"

extern "C" {
#include <common/hashfn.h>
}

#include "pg/compat.h"
#include "sort/engine/merge_sort.h"

namespace schottky::sort {
namespace {

// A group is ranked if it has no more different values than this, and more rows than that.
constexpr size_t kMostRanks = 256;
constexpr size_t kFewRows = 3;

std::span<const int> columns_of(std::span<const SortKey> keys) {
  const std::span<int> columns = pg::make_array<int>(keys.size());
  std::ranges::transform(keys, columns.begin(), &SortKey::column);
  return columns;
}

}  // namespace

RowOrder::RowOrder(TupleDesc description, const Options& options)
    : format_(description, columns_of(options.keys)),
      keys_(pg::make_array<Key>(options.keys.size())) {
  for (size_t i = 0; i < keys_.size(); ++i) {
    const SortKey& wanted = options.keys[i];
    Key& key = *new (&keys_[i]) Key{};
    key.support.ssup_cxt = CurrentMemoryContext;
    key.support.ssup_collation = wanted.collation;
    key.support.ssup_nulls_first = wanted.nulls_first;
    key.support.ssup_attno = static_cast<AttrNumber>(wanted.column + 1);
    PrepareSortSupportFromOrderingOp(wanted.ordering_operator, &key.support);
    key.stored = &format_.column(wanted.column);
    if (WeightsFactory* make = find_weights(pg::comparison_behind(wanted.ordering_operator))) {
      const uint64_t flip = key.support.ssup_reverse ? UINT64_MAX : 0;
      key.weights =
          make({{format_, *key.stored, flip, pending_}, wanted.collation, options.verify});
    }
  }
}

void RowOrder::start_sort() { has_cutoff_ = false; }

bool RowOrder::in_order(TupleTableSlot* first, TupleTableSlot* second) {
  for (Key& key : keys_) {
    NullableDatum left;
    NullableDatum right;
    left.value = slot_getattr(first, key.support.ssup_attno, &left.isnull);
    right.value = slot_getattr(second, key.support.ssup_attno, &right.isnull);
    const int order =
        ApplySortComparator(left.value, left.isnull, right.value, right.isnull, &key.support);
    if (order != 0) return order < 0;
  }
  return true;
}

Verdict RowOrder::weigh(Entries group, Place& place) {
  Key& key = keys_[place.column];
  if (place.stage == kUnseen && format_.was_null(*key.stored)) {
    place.stage = kNullsApart;
    const size_t nulls = weigh_nulls(key, group);
    if (nulls != 0 && nulls != group.size()) return Verdict::kWords;
  }
  if (place.stage == kNullsApart && format_.find(group.front().row, *key.stored) == nullptr) {
    place.next_column();
    return Verdict::kMovedOn;
  }
  if (place.stage < kWeighing) place.stage = kWeighing;

  if (key.weights == nullptr) {
    pending_ = {Fallback::Cause::kUnknownOrder, {}, place.column};
  } else if (const Verdict verdict = key.weights->weigh(group, place); place.stage != kRanking) {
    return verdict;
  }
  if (pending_.cause != Fallback::Cause::kNone) {
    fallback_ = std::exchange(pending_, {});
    fallback_rows_ += group.size();
  }
  if (group.size() <= kFewRows || !rank(key, group)) return Verdict::kCompare;
  place.next_column();
  return Verdict::kWords;
}

size_t RowOrder::weigh_nulls(const Key& key, Entries group) const {
  size_t nulls = 0;
  for (size_t i = 0; i < group.size(); ++i) {
    CHECK_FOR_INTERRUPTS();
    prefetch_ahead(group, i);
    const bool null = format_.find(group[i].row, *key.stored) == nullptr;
    group[i].word = null != key.support.ssup_nulls_first;
    nulls += null;
  }
  return nulls;
}

// If the group has few different values, has the server compare only those, and gives each row the
// rank of its value as a word. The later columns can then still be weighed.
bool RowOrder::rank(Key& key, Entries group) {
  constexpr size_t kMostHashedBytes = 256;
  const auto bytes_in = [&](const Entry& entry) {
    const uint8_t* value = format_.find(entry.row, *key.stored);
    return to_text({value, key.stored->size_at(value)});
  };

  // A hash table of the first entry with each value. Each entry's word notes its slot.
  std::array<const Entry*, 2 * kMostRanks> slots;
  const size_t slot_count = std::min(slots.size(), std::bit_ceil(2 * group.size()));
  std::fill_n(slots.begin(), slot_count, nullptr);
  const auto slot_of = [&](const Entry& entry) {
    const std::string_view value = bytes_in(entry);
    size_t slot = hash_bytes(to_bytes(value).data(),
                             static_cast<int>(std::min(value.size(), kMostHashedBytes)));
    for (slot &= slot_count - 1; slots[slot] != nullptr && bytes_in(*slots[slot]) != value;) {
      slot = (slot + 1) & (slot_count - 1);
    }
    return slot;
  };

  std::array<Entry, kMostRanks> distinct;
  size_t count = 0;
  for (size_t i = 0; i < group.size(); ++i) {
    CHECK_FOR_INTERRUPTS();
    prefetch_ahead(group, i);
    const size_t slot = group[i].word = slot_of(group[i]);
    if (slots[slot] != nullptr) continue;
    if (count == kMostRanks) return false;
    slots[slot] = &group[i];
    distinct[count++] = group[i];
  }

  const auto less = [&](const uint8_t* left, const uint8_t* right) {
    return compare_by(key, left, right) < 0;
  };
  merge_sort(Entries(distinct).first(count), less);
  // Only later columns need to know which different values tie, as 1.0 and 1.00 do.
  const bool ties_matter = &key != &keys_.back();
  std::array<uint8_t, 2 * kMostRanks> ranks;
  for (size_t i = 0, rank = 0; i < count; ++i) {
    if (i > 0 && (!ties_matter || less(distinct[i - 1].row, distinct[i].row))) ++rank;
    ranks[slot_of(distinct[i])] = rank;
  }
  for (Entry& entry : group) entry.word = ranks[entry.word];
  return true;
}

int RowOrder::compare(const uint8_t* left, const uint8_t* right, uint32_t column) {
  for (Key& key : keys_.subspan(column)) {
    if (const int order = compare_by(key, left, right); order != 0) return order;
  }
  return 0;
}

int RowOrder::compare_by(Key& key, const uint8_t* left, const uint8_t* right) {
  CHECK_FOR_INTERRUPTS();
  const uint8_t* a = format_.find(left, *key.stored);
  const uint8_t* b = format_.find(right, *key.stored);
  return ApplySortComparator(a == nullptr ? 0 : key.stored->datum_at(a, rooms_[0]), a == nullptr,
                             b == nullptr ? 0 : key.stored->datum_at(b, rooms_[1]), b == nullptr,
                             &key.support);
}

void RowOrder::set_cutoff(const uint8_t* row) {
  for (Key& key : keys_) {
    const uint8_t* value = format_.find(row, *key.stored);
    key.cutoff = {0, value == nullptr};
    if (value == nullptr) continue;
    key.cutoff.value = key.stored->by_value ? key.stored->value_at(value)
                                            : key.stored->copy_at(value, key.cutoff_room);
  }
  has_cutoff_ = true;
}

}  // namespace schottky::sort
