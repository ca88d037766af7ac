// Limits runs of combining marks. ICU takes time quadratic in the length of a run, both to put it
// in order and to look through it for contractions, and cannot be interrupted.
#pragma once

#include <unicode/uchar.h>
#include <unicode/utf16.h>

#include <cstddef>
#include <string_view>

namespace schottky::collation::detail {

// The longest run in Unicode's stream-safe format, which holds the text of every language.
inline constexpr size_t kLongestOrdinaryRun = 30;
// Longer runs share one allowance, so that many of them cost no more than one.
inline constexpr size_t kMostMarksInLongRuns = 1000;

inline bool has_too_many_marks(std::u16string_view text) {
  constexpr UChar32 kFirstMark = 0x300;
  if (text.size() <= kMostMarksInLongRuns) return false;
  size_t in_long_runs = 0;
  size_t run = 0;
  for (size_t at = 0; at < text.size();) {
    UChar32 c;
    U16_NEXT(text, at, text.size(), c);
    if (c < kFirstMark || u_getIntPropertyValue(c, UCHAR_LEAD_CANONICAL_COMBINING_CLASS) == 0) {
      run = 0;
    } else if (++run > kLongestOrdinaryRun) {
      in_long_runs += run == kLongestOrdinaryRun + 1 ? run : 1;
      if (in_long_runs > kMostMarksInLongRuns) return true;
    }
  }
  return false;
}

}  // namespace schottky::collation::detail
