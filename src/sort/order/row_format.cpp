#include "sort/order/row_format.h"

#include "kernel/short_run.h"

extern "C" {
#include <utils/expandeddatum.h>
#include <utils/memutils.h>
}

namespace schottky::sort {
namespace {

using Column = RowFormat::Column;

// Most values are too short to be worth a call of memcpy.
[[gnu::always_inline]] inline void copy(uint8_t* to, const uint8_t* from, size_t size) {
  if (size > simd::kShortRun) {
    std::memcpy(to, from, size);
  } else {
    simd::copy_short(from, size, to, 0);
  }
}

// As in a tuple, a toasted value stays toasted, an expanded one is flattened, and a small one gets
// a short header.
[[gnu::always_inline]] inline size_t measure(Column& column, Datum value) {
  const uint8_t* source = column.source = pg::pointer<uint8_t>(value);
  if (column.length != RowFormat::kVarlena) return column.size = column.size_at(source);
  if (VARATT_IS_EXTERNAL_EXPANDED(source)) [[unlikely]] {
    return column.size = EOH_get_flat_size(DatumGetEOHP(value));
  }
  const bool shortens = column.may_shorten && VARATT_CAN_MAKE_SHORT(source);
  return column.size = shortens ? VARATT_CONVERTED_SHORT_SIZE(source) : VARSIZE_ANY(source);
}

[[gnu::noinline]] void flatten(uint8_t* to, const Column& column) {
  void* flat = palloc(column.size);
  EOH_flatten_into(DatumGetEOHP(PointerGetDatum(column.source)), flat, column.size);
  std::memcpy(to, flat, column.size);
  pfree(flat);
}

[[gnu::always_inline]] inline void store(uint8_t* to, const Column& column) {
  const uint8_t* source = column.source;
  const size_t size = column.size;
  if (column.length == RowFormat::kVarlena) {
    if (VARATT_IS_EXTERNAL_EXPANDED(source)) return flatten(to, column);
    if (!VARATT_IS_1B(source) && VARSIZE(source) != size) {
      SET_VARSIZE_SHORT(to, size);
      return copy(to + VARHDRSZ_SHORT, source + VARHDRSZ, size - VARHDRSZ_SHORT);
    }
  }
  copy(to, source, size);
}

// The tuple that a slot holds, unless it has none or one from before a column was added.
const HeapTupleHeaderData* tuple_in(const TupleTableSlot* slot, size_t columns) {
  const HeapTupleData* tuple = nullptr;
  if (TTS_IS_BUFFERTUPLE(slot)) {
    tuple = reinterpret_cast<const HeapTupleTableSlot*>(slot)->tuple;
  } else if (TTS_IS_MINIMALTUPLE(slot)) {
    // Its other pointer is set even while the slot holds only values.
    const auto* minimal = reinterpret_cast<const MinimalTupleTableSlot*>(slot);
    if (minimal->mintuple != nullptr) tuple = minimal->tuple;
  }
  const bool usable =
      tuple != nullptr && static_cast<size_t>(HeapTupleHeaderGetNatts(tuple->t_data)) == columns;
  return usable ? tuple->t_data : nullptr;
}

// Notes the next value of a tuple's data, which ends at `end` so far, and returns its size.
[[gnu::always_inline]] inline size_t locate(Column& column, size_t size_by_value,
                                            const uint8_t* data, size_t& end) {
  const bool has_header = column.length == RowFormat::kVarlena && VARATT_NOT_PAD_BYTE(data + end);
  const size_t start = has_header ? end : TYPEALIGN(column.alignment, end);
  const size_t size = column.by_value ? size_by_value : column.size_at(data + start);
  column.source = data + start;
  end = start + size;
  return column.size = size;
}

[[gnu::always_inline]] inline void copy_located(uint8_t* to, std::span<const Column> columns) {
  for (const Column& column : columns) {
    copy(std::exchange(to, to + column.size), column.source, column.size);
  }
}

}  // namespace

[[gnu::noinline]] void Room::grow(size_t size) {
  if (!memory_.empty()) pfree(std::exchange(memory_, {}).data());
  size += size / 8;
  memory_ = {static_cast<uint8_t*>(MemoryContextAllocHuge(context_, size)), size};
}

Datum Column::copy_at(const uint8_t* stored, Room& room) const {
  const size_t stored_size = size_at(stored);
  return PointerGetDatum(std::memcpy(room.reserve(stored_size), stored, stored_size));
}

RowFormat::RowFormat(TupleDesc description, std::span<const int> sort_columns)
    : columns_(pg::make_array<Column>(description->natts)),
      in_tuple_order_(pg::make_array<Column*>(description->natts)),
      bitmap_size_((columns_.size() + 7) / 8),
      always_present_(pg::make_array<uint8_t>(bitmap_size_)) {
  std::ranges::fill(always_present_, UINT8_MAX);
  size_t count = 0;
  const auto place = [&](int index, bool by_value) {
    const FormData_pg_attribute& attribute = *TupleDescAttr(description, index);
    if (attribute.attbyval != by_value || in_tuple_order_[index] != nullptr) return;
    Column& column = columns_[count++];
    in_tuple_order_[index] = &column;
    column.index = index;
    column.length = attribute.attlen;
    column.by_value = by_value;
    column.may_shorten = attribute.attstorage != TYPSTORAGE_PLAIN;
    column.alignment = att_align_nominal(1, attribute.attalign);
    column.unused_bits = by_value ? 64 - 8 * attribute.attlen : 0;
    column.offset = by_value_size_;
    if (by_value) by_value_size_ += attribute.attlen;
  };
  for (const bool by_value : {true, false}) {
    for (const int index : sort_columns) place(index, by_value);
    for (int index = 0; index < description->natts; ++index) place(index, by_value);
    if (by_value) by_value_ = columns_.first(count);
  }
  by_reference_ = columns_.subspan(by_value_.size());
  find_stretches();
}

void RowFormat::find_stretches() {
  stretches_ = pg::make_array<Column*>(columns_.size());
  size_t count = 0;
  for (Column* column : in_tuple_order_) {
    Column* open = count > 0 ? stretches_[count - 1] : nullptr;
    if (open != nullptr && open->by_value && column->by_value &&
        column->offset == open->offset + open->stretch_size &&
        column->alignment <= open->alignment && open->stretch_size % column->alignment == 0) {
      open->stretch_size += column->length;
    } else {
      column->stretch_size = column->by_value ? column->length : 0;
      stretches_[count++] = column;
    }
  }
  stretches_ = stretches_.first(count);
}

const uint8_t* RowFormat::find_among_nulls(const uint8_t* body, const Column& column) const {
  if (is_null(body, column)) return nullptr;
  const uint8_t* at = body + bitmap_size_;
  for (const Column* before = columns_.data(); before != &column; ++before) {
    if (!is_null(body, *before)) at += before->size_at(at);
  }
  return at;
}

void RowFormat::pack(TupleTableSlot* slot, Sorter& sorter) {
  // A Sort copies a tuple whole. Having the slot take it apart would lose to that on sorted input.
  const HeapTupleHeaderData* tuple = tuple_in(slot, columns_.size());
  if (tuple == nullptr) return pack_values(slot, sorter);
  const uint8_t* data = reinterpret_cast<const uint8_t*>(tuple) + tuple->t_hoff;
  if ((tuple->t_infomask & HEAP_HASNULL) != 0) return pack_with_nulls(tuple->t_bits, data, sorter);
  pack_complete(data, sorter);
}

[[gnu::flatten, gnu::noinline]] void RowFormat::pack_values(TupleTableSlot* slot, Sorter& sorter) {
  slot_getallattrs(slot);
  const bool* nulls = slot->tts_isnull;
  if (std::ranges::any_of(nulls, nulls + columns_.size(), std::identity())) {
    return pack<true>(slot->tts_values, nulls, sorter);
  }
  pack<false>(slot->tts_values, nulls, sorter);
}

[[gnu::flatten]] void RowFormat::pack_complete(const uint8_t* data, Sorter& sorter) {
  size_t size = 0;
  size_t end = 0;
  for (Column* column : stretches_) size += locate(*column, column->stretch_size, data, end);

  uint8_t* to = sorter.add(size, false);
  for (const Column* column : stretches_) {
    if (column->by_value) copy(to + column->offset, column->source, column->size);
  }
  copy_located(to + by_value_size_, by_reference_);
}

[[gnu::flatten, gnu::noinline]] void RowFormat::pack_with_nulls(const uint8_t* bitmap,
                                                                const uint8_t* data,
                                                                Sorter& sorter) {
  size_t size = bitmap_size_;
  size_t end = 0;
  for (Column* column : in_tuple_order_) {
    size +=
        is_null(bitmap, *column) ? column->size = 0 : locate(*column, column->length, data, end);
  }

  uint8_t* to = sorter.add(size, true);
  for (size_t i = 0; i < bitmap_size_; ++i) {
    always_present_[i] &= bitmap[i];
    *to++ = bitmap[i];
  }
  for (const Column& column : by_value_) {
    if (column.size == 0) continue;
    // The word that ends with the value starts in the tuple's header at worst.
    const auto word = load<uint64_t>(column.source + column.size - sizeof(uint64_t));
    simd::store(std::exchange(to, to + column.size),
                kLittleEndian ? word >> column.unused_bits : word << column.unused_bits);
  }
  copy_located(to, by_reference_);
}

template <bool kHasNulls>
void RowFormat::pack(const Datum* values, const bool* nulls, Sorter& sorter) {
  const auto present = [&](const Column& column) { return !kHasNulls || !nulls[column.index]; };
  size_t size = by_value_size_;
  if constexpr (kHasNulls) {
    size = bitmap_size_;
    for (const Column& column : by_value_) size += present(column) ? column.length : 0;
  }
  for (Column& column : by_reference_) {
    if (present(column)) size += measure(column, values[column.index]);
  }

  uint8_t* to = sorter.add(size, kHasNulls);
  if constexpr (kHasNulls) {
    for (size_t first = 0; first < columns_.size(); first += 8) {
      unsigned bits = 0;
      for (size_t bit = 0; bit < std::min<size_t>(8, columns_.size() - first); ++bit) {
        bits |= unsigned{!nulls[first + bit]} << bit;
      }
      always_present_[first / 8] &= bits;
      *to++ = bits;
    }
  }
  for (const Column& column : by_value_) {
    const size_t length = present(column) ? column.length : 0;
    simd::store(to, uint64_t{values[column.index]} << (kLittleEndian ? 0 : column.unused_bits));
    to += length;
  }
  for (const Column& column : by_reference_) {
    if (present(column)) store(std::exchange(to, to + column.size), column);
  }
}

[[gnu::flatten]] void RowFormat::unpack(const uint8_t* row, TupleTableSlot* slot) {
  const Row stored = Row::at(row);
  if (stored.flag) return unpack<true>(stored, slot->tts_values, slot->tts_isnull);
  unpack<false>(stored, slot->tts_values, slot->tts_isnull);
}

template <bool kHasNulls>
void RowFormat::unpack(const Row& row, Datum* values, bool* nulls) {
  const uint8_t* from = row.body + (kHasNulls ? bitmap_size_ : 0);
  for (const Column& column : by_value_) {
    const bool null = kHasNulls && is_null(row.body, column);
    const int index = column.index;
    const Datum value = column.value_at(from);
    from += null ? 0 : column.length;
    values[index] = null ? 0 : value;
    nulls[index] = null;
  }

  uint8_t* room = nullptr;
  for (const Column& column : by_reference_) {
    const bool null = kHasNulls && is_null(row.body, column);
    const int index = column.index;
    const uint8_t* value = nullptr;
    if (!null) {
      const size_t size = column.size_at(from);
      value = std::exchange(from, from + size);
      if (!column.is_aligned_at(value)) {
        if (room == nullptr) room = room_.reserve(row.size + columns_.size() * MAXIMUM_ALIGNOF);
        copy(room, value, size);
        value = std::exchange(room, room + MAXALIGN(size));
      }
    }
    values[index] = PointerGetDatum(value);
    nulls[index] = null;
  }
}

}  // namespace schottky::sort
