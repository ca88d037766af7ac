// The unit that is sorted: a row of opaque bytes behind a header, and the entry that points to it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace schottky::sort {

// Rows are read and written in whole words, so this many bytes after the last one must exist.
inline constexpr size_t kSlack = 16;

template <class T>
T load(const uint8_t* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

// The header holds the size and one flag, seven bits to a byte: a fixed one would be a large part
// of most rows.
struct Row {
  const uint8_t* body;
  size_t size;
  bool flag;  // for whoever made the row

  static size_t stored_size(size_t size) {
    size_t header = 1;
    for (size_t rest = size >> 6; rest != 0; rest >>= 7) ++header;
    return header + size;
  }

  // Writes the header and returns the place for the body.
  static uint8_t* open(uint8_t* to, size_t size, bool flag) {
    size_t header = size << 1 | size_t{flag};
    for (; header >= 0x80; header >>= 7) *to++ = header | 0x80;
    *to++ = header;
    return to;
  }

  static Row at(const uint8_t* from) {
    size_t header = *from++;
    if (header >= 0x80) {
      header &= 0x7f;
      for (size_t shift = 7, byte = 0x80; byte >= 0x80; shift += 7) {
        byte = *from++;
        header |= (byte & 0x7f) << shift;
      }
    }
    return {from, header >> 1, (header & 1) != 0};
  }

  const uint8_t* end() const { return body + size; }
};

struct Entry {
  uint64_t word;       // what the row is being sorted by at present
  const uint8_t* row;  // its header
};

using Entries = std::span<Entry>;

// Points the entries at rows that lie one after another, and returns the end of the last.
inline const uint8_t* list_rows(const uint8_t* row, Entries entries) {
  for (Entry& entry : entries) {
    entry.row = row;
    row = Row::at(row).end();
  }
  return row;
}

// Starts to fetch a row, which seldom lies within one cache line.
inline void prefetch_row(const uint8_t* row) {
  __builtin_prefetch(row);
  __builtin_prefetch(row + 48);
}

// Starts to fetch the rows that a loop at `index` will soon need. It does so in bursts, because a
// fetch that misses the TLB stalls the processor, and only those close by overlap.
inline void prefetch_ahead(std::span<const Entry> entries, size_t index) {
  constexpr size_t kBurst = 8;
  if (index % kBurst != 0 || index + 3 * kBurst > entries.size()) return;
  for (const Entry& entry : entries.subspan(index + 2 * kBurst, kBurst)) prefetch_row(entry.row);
}

// Starts to fetch more of a wide row, whose header should be in the cache by now.
inline void prefetch_rest(const uint8_t* row) {
  constexpr size_t kLine = 64;
  constexpr size_t kMost = 8 * kLine;  // beyond this the processor follows on by itself
  const size_t size = std::min(Row::at(row).size, kMost);
  for (size_t offset = kLine; offset < size; offset += kLine) __builtin_prefetch(row + offset + 48);
}

}  // namespace schottky::sort
