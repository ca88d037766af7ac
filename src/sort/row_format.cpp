// Packs and unpacks rows.
#include "sort/row_format.h"

#include "kernel/short_run.h"

extern "C" {
#include <access/detoast.h>
#include <catalog/pg_type.h>
}

namespace schottky::sort {
namespace {

constexpr uint8_t kPresentTag = 1;

uint8_t alignment_of(const FormData_pg_attribute& attribute) {
  return att_align_nominal(1, attribute.attalign);
}

// Most values are too short to be worth a call of memcpy.
[[gnu::always_inline]] inline void copy(uint8_t* to, const void* source, size_t size) {
  const auto* from = static_cast<const uint8_t*>(source);
  if (size > simd::kShortRun) {
    std::memcpy(to, from, size);
  } else {
    simd::copy_short(from, size, to, 0);
  }
}

template <class T>
void put(uint8_t*& to, Datum value) {
  const auto narrow = static_cast<T>(value);
  std::memcpy(to, &narrow, sizeof narrow);
  to += sizeof narrow;
}

template <class T>
Datum get(const uint8_t*& from) {
  return static_cast<Datum>(load<T>(std::exchange(from, from + sizeof(T))));
}

}  // namespace

RowFormat::RowFormat(TupleDesc description, const Options& options)
    : options_(options),
      // A descending sort reverses the tags too.
      null_tag_(options.nulls_first != options.descending ? kPresentTag - 1 : kPresentTag + 1),
      columns_(pg::make_array<Column>(description->natts - 1)),
      bitmap_size_((columns_.size() + 7) / 8),
      context_(CurrentMemoryContext) {
  int index = 0;
  for (Column& column : columns_) {
    index += index == options.key_column;
    const FormData_pg_attribute& attribute = *TupleDescAttr(description, index);
    column = {kind_of(attribute),
              alignment_of(attribute),
              options.input_column(index),
              index,
              static_cast<size_t>(attribute.attlen),
              nullptr};
    ++index;
  }
}

RowFormat::Kind RowFormat::kind_of(const FormData_pg_attribute& attribute) {
  if (attribute.attlen == -1) return Kind::kVarlena;
  if (attribute.attlen == -2) return Kind::kCString;
  if (!attribute.attbyval) return Kind::kFixed;
  switch (attribute.attlen) {
    case 1: return Kind::kInt8;
    case 2: return Kind::kInt16;
    case 4: return Kind::kInt32;
    default: return Kind::kInt64;
  }
}

// As in a tuple, a toasted value stays toasted and an expanded one is flattened.
inline void RowFormat::measure(Column& column, Datum value) {
  column.address = DatumGetPointer(value);
  if (column.kind == Kind::kVarlena) {
    auto* stored = pg::pointer<varlena>(value);
    if (VARATT_IS_EXTERNAL_EXPANDED(stored)) [[unlikely]] {
      column.address = stored = detoast_external_attr(stored);
    }
    column.size = VARSIZE_ANY(stored);
  } else if (column.kind == Kind::kCString) {
    column.size = std::strlen(DatumGetCString(value)) + 1;
  }
}

void RowFormat::pack(NullableDatum key, const TupleTableSlot* slot, Sorter& sorter) {
  // Locals, because each byte written could alias a member.
  const Datum* values = slot->tts_values;
  const bool* nulls = slot->tts_isnull;
  const std::span<Column> columns = columns_;

  size_t row_size = bitmap_size_;
  for (Column& column : columns) {
    if (nulls[column.input]) continue;
    if (column.kind >= Kind::kFixed) measure(column, values[column.input]);
    row_size += column.size;
  }

  const ByteView bytes = key.isnull ? ByteView{} : pg::bytes_of(pg::detoast(key.value));
  uint8_t* to = sorter.add(1 + bytes.size(), row_size);
  *to++ = key.isnull ? null_tag_ : kPresentTag;
  copy(to, bytes.data(), bytes.size());
  to += bytes.size();

  uint8_t* bitmap = std::exchange(to, to + bitmap_size_);
  for (size_t first = 0; first < columns.size(); first += 8) {
    unsigned null_bits = 0;
    for (size_t bit = 0; bit < std::min<size_t>(8, columns.size() - first); ++bit) {
      const Column& column = columns[first + bit];
      const Datum value = values[column.input];
      if (nulls[column.input]) {
        null_bits |= 1U << bit;
      } else if (column.kind == Kind::kInt64) {
        put<int64>(to, value);
      } else if (column.kind >= Kind::kFixed) {
        const size_t size = column.size;
        copy(std::exchange(to, to + size), column.address, size);
      } else if (column.kind == Kind::kInt32) {
        put<int32>(to, value);
      } else if (column.kind == Kind::kInt16) {
        put<int16>(to, value);
      } else {
        put<char>(to, value);
      }
    }
    *bitmap++ = null_bits;
  }
}

inline uint8_t* RowFormat::make_room(size_t size) {
  if (size > room_.size()) [[unlikely]] {
    if (!room_.empty()) pfree(room_.data());
    room_ = {};
    room_ = allocate<uint8_t>(context_, size + size / 8);
  }
  return room_.data();
}

void RowFormat::unpack(const Record& record, TupleTableSlot* slot) {
  Datum* values = slot->tts_values;
  bool* nulls = slot->tts_isnull;
  const size_t key_room = options_.returns_key ? VARHDRSZ + record.key.size() : 0;
  uint8_t* room = make_room(key_room + record.row.size() + columns_.size() * MAXIMUM_ALIGNOF);

  nulls[options_.key_column] = !options_.returns_key || record.key[0] != kPresentTag;
  if (options_.returns_key) {
    const ByteView key = record.key.subspan(1);
    SET_VARSIZE(room, VARHDRSZ + key.size());
    copy(room + VARHDRSZ, key.data(), key.size());
    values[options_.key_column] = PointerGetDatum(room);
    room += key_room;
  }

  const uint8_t* bitmap = record.row.data();
  const uint8_t* from = bitmap + bitmap_size_;
  const auto take = [&](size_t size, size_t alignment) {
    const uint8_t* value = std::exchange(from, from + size);
    if ((reinterpret_cast<uintptr_t>(value) & (alignment - 1)) == 0) return PointerGetDatum(value);
    auto* aligned = reinterpret_cast<uint8_t*>(MAXALIGN(room));
    copy(aligned, value, size);
    room = aligned + size;
    return PointerGetDatum(aligned);
  };

  const auto value_of = [&](const Column& column) {
    if (column.kind == Kind::kInt64) return get<int64>(from);
    if (column.kind == Kind::kVarlena) {
      if (VARATT_IS_1B(from)) return take(VARSIZE_ANY(from), 1);
      const auto header = load<varattrib_4b>(from);
      return take(VARSIZE(&header), column.alignment);
    }
    if (column.kind == Kind::kInt32) return get<int32>(from);
    if (column.kind == Kind::kFixed) return take(column.size, column.alignment);
    if (column.kind == Kind::kInt16) return get<int16>(from);
    if (column.kind == Kind::kInt8) return get<char>(from);
    return take(std::strlen(reinterpret_cast<const char*>(from)) + 1, 1);
  };

  // A marker above the bits tells when a byte of the bitmap is used up.
  unsigned null_bits = 1;
  for (const Column& column : columns_) {
    if (null_bits == 1) null_bits = *bitmap++ | 0x100;
    const bool null = (null_bits & 1) != 0;
    null_bits >>= 1;
    const int output = column.output;
    values[output] = null ? 0 : value_of(column);
    nulls[output] = null;
  }
}

}  // namespace schottky::sort
