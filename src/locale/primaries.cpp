#include "locale/primaries.h"

extern "C" {
#include <mb/pg_wchar.h>
#include <utils/memutils.h>
}

namespace schottky::locale {

Primaries* Primaries::open(Weigher& weigher) {
  if (GetDatabaseEncoding() != PG_UTF8) return nullptr;
  return pg::in_context(TopMemoryContext, [&]() -> Primaries* {
    auto* table = new (palloc(sizeof(Primaries))) Primaries(weigher);
    if (!weigher.list_contractions(note_contraction, table)) return nullptr;
    table->pairs_ = table->pairs_.first(table->pair_count_);
    std::ranges::sort(table->pairs_);
    return table;
  });
}

// The last whole character stays, since it may start a contraction with what follows the prefix.
Primaries::Skip Primaries::skip(ByteView prefix) {
  Skip before_last;
  Skip whole;
  scan(prefix, [&](const Weights& weights, const uint8_t* next) {
    before_last = whole;
    whole = {static_cast<size_t>(next - prefix.data()), whole.weights + weights.bits / 8};
    return true;
  });
  return before_last;
}

char32_t Primaries::take_multibyte(const uint8_t*& next, const uint8_t* end) {
  const int size = pg_utf_mblen(next);
  if (size > end - next || !pg_utf8_islegal(next, size)) return kMalformed;
  return utf8_to_unicode(std::exchange(next, next + size));
}

void Primaries::note_contraction(ByteView text, void* primaries) {
  auto& table = *static_cast<Primaries*>(primaries);
  const uint8_t* next = text.data();
  const uint8_t* const end = next + text.size();
  for (char32_t previous = 0; next != end && previous != kMalformed;) {
    const char32_t c = *next < 0x80 ? *next++ : take_multibyte(next, end);
    if (previous != 0) {
      pg::grow_array(table.pairs_, table.pair_count_ + 1);
      table.pairs_[table.pair_count_++] = {c, previous};
    }
    previous = c;
  }
}

Primaries::Weights& Primaries::weights_of(char32_t c) {
  Weights*& page = pages_[c / kPageSize];
  if (page == nullptr) [[unlikely]] {
    page = static_cast<Weights*>(MemoryContextAllocZero(TopMemoryContext, sizeof first_page_));
  }
  return page[c % kPageSize];
}

bool Primaries::is_plain_after(char32_t previous, char32_t c) {
  Weights& weights = weights_of(c);
  if (weights.kind == Kind::kUnknown) weights = learn(c);
  if (weights.kind != Kind::kMayFollow) return weights.kind == Kind::kPlain;
  return !std::ranges::binary_search(pairs_, Pair{c, previous});
}

Primaries::Weights Primaries::learn(char32_t c) {
  constexpr Weights kRefused = {0, 0, Kind::kNotPlain};
  if (c == 0 || c == kMalformed) return kRefused;
  std::array<uint8_t, MAX_MULTIBYTE_CHAR_LEN> character;
  unicode_to_utf8(c, character.data());
  std::array<uint8_t, 256> key;
  const std::optional<size_t> size = weigher_.own_primaries(
      to_text(ByteView(character).first(pg_utf_mblen(character.data()))), key);
  if (!size || *size > sizeof(uint32_t)) return kRefused;

  uint32_t code = 0;
  for (size_t i = 0; i < *size; ++i) code |= uint32_t{key[i]} << (24 - 8 * i);
  const bool may_follow = std::ranges::binary_search(pairs_, c, {}, &Pair::second);
  return {code, static_cast<uint8_t>(8 * *size), may_follow ? Kind::kMayFollow : Kind::kPlain};
}

}  // namespace schottky::locale
