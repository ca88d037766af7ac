// What a sort needs from ICU besides whole keys. All text is in UTF-8.
#pragma once

#include <unicode/uchar.h>
#include <unicode/ucol.h>
#include <unicode/ucoleitr.h>
#include <unicode/uiter.h>
#include <unicode/uset.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <array>
#include <optional>

#include "collation/result.h"
#include "kernel/bytes.h"

namespace schottky::locale::icu_parts {

// As much of a key as fits. ICU reads only as much of the text as that takes.
inline collation::SortKey key_start(const UCollator* collator, std::string_view text, Buffer out) {
  UCharIterator characters;
  uiter_setUTF8(&characters, text.data(), static_cast<int32_t>(text.size()));
  std::array<uint32_t, 2> state = {};
  UErrorCode status = U_ZERO_ERROR;
  const size_t size = ucol_nextSortKeyPart(collator, &characters, state.data(), out.data(),
                                           static_cast<int32_t>(out.size()), &status);
  if (U_FAILURE(status)) return {0, collation::Refusal::kIcuFailure};
  return {size};
}

// How many bytes at the start of a character's key are its primary weights. Nothing if its weights
// depend on its neighbours, or if the key holds them in compressed form.
inline std::optional<size_t> own_primaries(const UCollator* collator, std::string_view character,
                                           ByteView key) {
  constexpr UChar32 kMergeSeparator = 0xfffe;
  constexpr uint8_t kLevelSeparator = 1;
  constexpr int32_t kContinuation = 0xc0;  // marks the second half of a long weight

  UErrorCode status = U_ZERO_ERROR;
  std::array<char16_t, 2> units = {};
  int32_t length = 0;
  u_strFromUTF8(units.data(), units.size(), &length, character.data(),
                static_cast<int32_t>(character.size()), &status);
  const UChar32 c = length == 2 ? U16_GET_SUPPLEMENTARY(units[0], units[1]) : units[0];
  if (c == kMergeSeparator || u_getIntPropertyValue(c, UCHAR_LEAD_CANONICAL_COMBINING_CLASS) != 0 ||
      (u_isdigit(c) && ucol_getAttribute(collator, UCOL_NUMERIC_COLLATION, &status) == UCOL_ON)) {
    return std::nullopt;
  }

  size_t weights = 0;
  size_t weight_bytes = 0;
  UCollationElements* elements = ucol_openElements(collator, units.data(), length, &status);
  for (int32_t element = 0; (element = ucol_next(elements, &status)) != UCOL_NULLORDER;) {
    const int32_t primary = ucol_primaryOrder(element);
    weights += primary != 0 && (element & kContinuation) != kContinuation;
    weight_bytes += (primary >> 8 != 0) + ((primary & 0xff) != 0);
  }
  ucol_closeElements(elements);

  // Compression makes two weights a byte shorter or longer. Among more, that could cancel out.
  const size_t size = std::ranges::find(key, kLevelSeparator) - key.begin();
  const bool uncompressed = size == 0 || (weights <= 2 && size == weight_bytes);
  return U_SUCCESS(status) && uncompressed ? std::optional(size) : std::nullopt;
}

// Includes each character whose weights depend on those before it, together with them.
inline bool list_contractions(const UCollator* collator, void (*visit)(ByteView, void*),
                              void* context) {
  constexpr int32_t kLongest = 256;
  UErrorCode status = U_ZERO_ERROR;
  USet* contractions = uset_openEmpty();
  ucol_getContractionsAndExpansions(collator, contractions, nullptr, true, &status);
  for (int32_t i = 0; U_SUCCESS(status) && i < uset_getItemCount(contractions); ++i) {
    std::array<char16_t, kLongest> units;
    std::array<char, kLongest> text;
    UChar32 first = 0;
    UChar32 last = 0;
    const int32_t length =
        uset_getItem(contractions, i, &first, &last, units.data(), kLongest, &status);
    int32_t size = 0;
    u_strToUTF8(text.data(), kLongest, &size, units.data(), length, &status);
    if (U_SUCCESS(status)) visit(to_bytes({text.data(), static_cast<size_t>(size)}), context);
  }
  uset_close(contractions);
  return U_SUCCESS(status);
}

}  // namespace schottky::locale::icu_parts
