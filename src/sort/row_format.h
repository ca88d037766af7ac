// Turns the executor's rows into records and back.
//
// The key of a record is a byte that places NULLs, then the key column. Its row is a bitmap of
// NULLs, then the other columns without padding. A MinimalTuple would add a header and alignment to
// each row, hold the key a second time, and take several times as long to form.
#pragma once

#include "sort/options.h"
#include "sort/sorter.h"

extern "C" {
#include <executor/tuptable.h>
}

namespace schottky::sort {

class RowFormat {
 public:
  RowFormat(TupleDesc description, const Options& options);

  // The slot must be deformed. May leave garbage in the current memory context.
  void pack(NullableDatum key, const TupleTableSlot* slot, Sorter& sorter);
  // The slot must be virtual. Its values last as long as the record, or until the next call.
  void unpack(const Record& record, TupleTableSlot* slot);

 private:
  enum class Kind : uint8_t { kInt8, kInt16, kInt32, kInt64, kFixed, kVarlena, kCString };

  struct Column {
    Kind kind;
    uint8_t alignment;
    int input;
    int output;
    size_t size;          // for kVarlena and kCString, that of the value being packed
    const void* address;  // of the value being packed, if it is passed by reference
  };

  static Kind kind_of(const FormData_pg_attribute& attribute);
  static void measure(Column& column, Datum value);
  uint8_t* make_room(size_t size);

  Options options_;
  uint8_t null_tag_;
  std::span<Column> columns_;
  size_t bitmap_size_;
  MemoryContext context_;
  std::span<uint8_t> room_;  // for the key and misaligned values of the row last unpacked
};

}  // namespace schottky::sort
