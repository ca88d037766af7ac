// The order of a Sort, for the engine: by weights where it can be, else by the server's
// comparators.
#pragma once

#include "sort/options.h"
#include "sort/order/weights.h"

extern "C" {
#include <utils/sortsupport.h>
}

namespace schottky::sort {

class RowOrder final : public Ordering {
 public:
  // Raises the errors that a Sort raises before it reads its input.
  RowOrder(TupleDesc description, const Options& options);

  RowFormat& format() { return format_; }
  void start_sort();

  // Whether a tuple is of no use under the bound. Most are turned away on their first column.
  bool beyond_cutoff(TupleTableSlot* slot) {
    if (!has_cutoff_) return false;
    for (Key& key : keys_) {
      bool null = false;
      const Datum value = slot_getattr(slot, key.support.ssup_attno, &null);
      const int order =
          ApplySortComparator(value, null, key.cutoff.value, key.cutoff.isnull, &key.support);
      if (order != 0) return order > 0;
    }
    return true;
  }

  // By the server's comparators alone.
  bool in_order(TupleTableSlot* first, TupleTableSlot* second);

  // The latest, and the size of all the groups that have fallen back.
  const Fallback& fallback() const { return fallback_; }
  uint64_t fallback_rows() const { return fallback_rows_; }

 private:
  struct Key {
    SortSupportData support;
    const RowFormat::Column* stored;
    Weights* weights;  // null if the order is unknown
    NullableDatum cutoff;
    Room cutoff_room;
  };

  uint32_t columns() const override { return keys_.size(); }
  Verdict weigh(Entries group, Place& place) override;
  int compare(const uint8_t* left, const uint8_t* right, uint32_t column) override;
  void set_cutoff(const uint8_t* row) override;

  int compare_by(Key& key, const uint8_t* left, const uint8_t* right);
  size_t weigh_nulls(const Key& key, Entries group) const;
  bool rank(Key& key, Entries group);

  RowFormat format_;
  std::span<Key> keys_;
  std::array<Room, 2> rooms_;
  bool has_cutoff_ = false;
  Fallback pending_;  // for the group being weighed
  Fallback fallback_;
  uint64_t fallback_rows_ = 0;
};

}  // namespace schottky::sort
