// Words for strings of bytes: seven bytes at a time, and then how many there are.
#pragma once

#include "sort/order/weights.h"

namespace schottky::sort {

inline constexpr size_t kBytesInWord = 7;
inline constexpr size_t kWhole = SIZE_MAX;

// `bytes` has the first byte highest and is padded with zeros. The string has `size` bytes left.
inline uint64_t string_word(uint64_t bytes, size_t size) {
  return (bytes & ~uint64_t{0xff}) | std::min(size, kBytesInWord + 1);
}

inline uint64_t string_word(ByteView string, size_t offset) {
  const ByteView rest = string.subspan(std::min(offset, string.size()));
  if (rest.size() > kBytesInWord) {
    return string_word(swap_big_endian(load<uint64_t>(rest.data())), rest.size());
  }
  uint64_t bytes = 0;
  for (size_t i = 0; i < rest.size(); ++i) bytes |= uint64_t{rest[i]} << (56 - 8 * i);
  return string_word(bytes, rest.size());
}

// Whether the strings of a group that has tied in such a word end within it.
inline bool ended(const SortColumn& column, Entries group, const Place& place) {
  return place.rounds > 0 && (column.tied_word(group) & 0xff) <= kBytesInWord;
}

inline Verdict weighed_at(size_t offset, Place& place) {
  place.offset = offset + kBytesInWord;
  ++place.rounds;
  return Verdict::kWords;
}

// Holds one stored varlena at a time in plain form.
class Detoaster {
 public:
  // At least the first `limit` bytes of its contents.
  ByteView contents(const RowFormat::Column& column, const uint8_t* stored, size_t limit) {
    if (VARATT_IS_1B(stored) && !VARATT_IS_1B_E(stored)) [[likely]] {
      return {stored + VARHDRSZ_SHORT, VARSIZE_1B(stored) - VARHDRSZ_SHORT};
    }
    if (VARATT_IS_4B_U(stored)) return {stored + VARHDRSZ, column.size_at(stored) - VARHDRSZ};
    return pg::bytes_of(plain(column, stored, limit));
  }

  const varlena* plain(const RowFormat::Column& column, const uint8_t* stored,
                       size_t limit = kWhole);
  void release();

 private:
  Room room_;
  varlena* detoasted_ = nullptr;
};

struct SharedPrefix {
  size_t size;
  bool whole;  // the strings are all the same
};

// What the strings of a group start with, which is known to be at least `known` bytes. It stops at
// that once there is little more to gain. string_of() takes a value and which of two buffers to
// use.
template <class StringOf>
SharedPrefix shared_prefix(const SortColumn& column, Entries group, size_t known,
                           StringOf string_of) {
  constexpr size_t kLeastGain = 3;
  const ByteView first = string_of(column.find(group.front()), 1);
  SharedPrefix shared = {first.size(), true};
  const bool worthwhile = column.all_of(group.subspan(1), [&](Entry&, const uint8_t* value) {
    const ByteView other = string_of(value, 0);
    const size_t limit = std::min(shared.size, other.size());
    size_t same = known;
    while (same + 8 <= limit && load<uint64_t>(&first[same]) == load<uint64_t>(&other[same])) {
      same += 8;
    }
    while (same < limit && first[same] == other[same]) ++same;
    shared = {same, shared.whole && same == first.size() && same == other.size()};
    return shared.whole || same >= known + kLeastGain;
  });
  return worthwhile ? shared : SharedPrefix{known, false};
}

// Weighs strings in bytewise order. string_of() also takes how many bytes are needed.
template <class StringOf>
Verdict weigh_bytes(const SortColumn& column, Entries group, Place& place, StringOf string_of) {
  // A toasted value is fetched again in each round.
  constexpr size_t kMostRounds = 16;
  if (!ended(column, group, place)) {
    if (place.rounds == kMostRounds) return column.give_up(place, Fallback::Cause::kLongValue);
    const auto [offset, whole] = shared_prefix(
        column, group, place.offset,
        [&](const uint8_t* value, int buffer) { return string_of(value, buffer, kWhole); });
    if (!whole) {
      column.set_words(group, [&, offset = offset](const uint8_t* value) {
        return string_word(string_of(value, 0, offset + kBytesInWord + 1), offset);
      });
      return weighed_at(offset, place);
    }
  }
  place.next_column();
  return Verdict::kMovedOn;
}

// strings.cpp
WeightsFactory make_text, make_bpchar, make_name, make_bytes, make_bpchar_bytes;

}  // namespace schottky::sort
