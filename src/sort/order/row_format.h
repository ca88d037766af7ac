// Turns the executor's tuples into the engine's rows and back.
//
// A row has the values that are passed by value and then the others, sort columns first in each
// part, with no padding. If any is NULL, the row's flag is set and a bitmap comes first. A
// MinimalTuple would be larger, and take several times as long to form and to find a column in.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <access/htup_details.h>
#include <executor/tuptable.h>
}

#include "kernel/bytes.h"
#include "sort/engine/sorter.h"

namespace schottky::sort {

// A buffer for aligned copies, in the memory context in which it was made.
class Room {
 public:
  // What it held before is lost.
  uint8_t* reserve(size_t size) {
    if (size > memory_.size()) [[unlikely]] {
      grow(size);
    }
    return memory_.data();
  }

 private:
  void grow(size_t size);

  MemoryContext context_ = CurrentMemoryContext;
  Buffer memory_;
};

class RowFormat {
 public:
  static constexpr int kVarlena = -1;
  static constexpr int kCString = -2;
  static constexpr bool kLittleEndian = std::endian::native == std::endian::little;

  struct Column {
    int index;   // in the tuple, from 0
    int length;  // in bytes, kVarlena or kCString
    bool by_value;
    bool may_shorten;  // whether a varlena may get a short header
    uint8_t alignment;
    uint8_t unused_bits;  // of a Datum that holds the value
    size_t offset;        // the length of the columns before it that are passed by value
    size_t stretch_size;  // if it is passed by value and starts a stretch
    size_t size;          // of the value being packed
    const uint8_t* source;

    // Each of these takes the place where the value is stored.
    size_t size_at(const uint8_t* stored) const;
    // The value's bits, the first of them highest, followed by zeros.
    uint64_t bits_at(const uint8_t* stored) const {
      const auto bytes = load<uint64_t>(stored);
      return (kLittleEndian ? bytes : bytes >> unused_bits) << unused_bits;
    }
    Datum value_at(const uint8_t* stored) const {
      return static_cast<int64_t>(bits_at(stored)) >> unused_bits;
    }
    bool is_aligned_at(const uint8_t* stored) const {
      return (reinterpret_cast<uintptr_t>(stored) & (alignment - 1)) == 0 ||
             (length == kVarlena && VARATT_IS_1B(stored));
    }
    Datum datum_at(const uint8_t* stored, Room& room) const {
      if (by_value) return value_at(stored);
      return is_aligned_at(stored) ? PointerGetDatum(stored) : copy_at(stored, room);
    }
    Datum copy_at(const uint8_t* stored, Room& room) const;
  };

  // The sort columns are indexes in the tuple, and may repeat.
  RowFormat(TupleDesc description, std::span<const int> sort_columns);

  const Column& column(int index) const {
    return *std::ranges::find(columns_, index, &Column::index);
  }

  // Where a row holds a column, or null for NULL.
  const uint8_t* find(const uint8_t* row, const Column& column) const {
    const Row stored = Row::at(row);
    if (stored.flag) return find_among_nulls(stored.body, column);
    const uint8_t* at = stored.body + column.offset;
    for (const Column* before = by_reference_.data(); before < &column; ++before) {
      at += before->size_at(at);
    }
    return at;
  }

  // In any row so far.
  bool was_null(const Column& column) const { return is_null(always_present_.data(), column); }

  void pack(TupleTableSlot* slot, Sorter& sorter);
  // The slot must be virtual. Its values last as long as the row, or until the next call.
  void unpack(const uint8_t* row, TupleTableSlot* slot);

 private:
  // The bitmap is like a tuple's.
  static bool is_null(const uint8_t* bitmap, const Column& column) {
    return att_isnull(column.index, bitmap);
  }

  void find_stretches();
  void pack_values(TupleTableSlot* slot, Sorter& sorter);
  void pack_complete(const uint8_t* data, Sorter& sorter);
  void pack_with_nulls(const uint8_t* bitmap, const uint8_t* data, Sorter& sorter);
  const uint8_t* find_among_nulls(const uint8_t* body, const Column& column) const;
  template <bool kHasNulls>
  void pack(const Datum* values, const bool* nulls, Sorter& sorter);
  template <bool kHasNulls>
  void unpack(const Row& row, Datum* values, bool* nulls);

  std::span<Column> columns_;  // in the order of storage
  std::span<Column> by_value_;
  std::span<Column> by_reference_;
  std::span<Column*> in_tuple_order_;
  // Of those, the first of each stretch that has the same bytes in a tuple and a row with no NULLs.
  std::span<Column*> stretches_;
  size_t by_value_size_ = 0;
  size_t bitmap_size_;
  Buffer always_present_;  // a bitmap
  Room room_;
};

inline size_t RowFormat::Column::size_at(const uint8_t* stored) const {
  if (length == kVarlena) {
    if (VARATT_IS_1B(stored)) return VARSIZE_ANY(stored);
    const auto header = load<varattrib_4b>(stored);
    return VARSIZE(&header);
  }
  return length == kCString ? std::strlen(reinterpret_cast<const char*>(stored)) + 1 : length;
}

}  // namespace schottky::sort
