// What a collator answers: the size of a key, or why there is none.
#pragma once

#include <cstddef>
#include <cstdint>

namespace schottky::collation {

// Why a collation or a string gets no key.
enum class Refusal : uint8_t {
  kNone,

  // The collation as a whole.
  kUnknownLocale,
  kUnsupportedLibc,
  kUnknownTables,
  kFailedSelfTest,
  kOutOfMemory,
  kIcuFailure,

  // One string.
  kNulByte,
  kInvalidUtf8,
  kTooLong,
  kSmallScratch,
  kMarkAfterVariable,
  kMergeSeparator,
  kLooseMark,
  kUnorderedMarks,
  kNonAsciiDigit,
  kTooManyMarks,
};

// A lower-case clause that names the cause, for error messages.
constexpr const char* explain(Refusal refusal) {
  switch (refusal) {
    using enum Refusal;
    case kNone: return "nothing was refused";
    case kUnknownLocale: return "the locale could not be opened";
    case kUnsupportedLibc: return "the C library is not glibc 2.28 or later";
    case kUnknownTables: return "the locale's weight tables have an unknown layout";
    case kFailedSelfTest: return "the collation's sort keys disagree with its own comparison";
    case kOutOfMemory: return "there is not enough memory to set up the collation";
    case kIcuFailure: return "ICU reported an internal error";
    case kNulByte: return "the text holds a NUL byte, which the C library cannot compare";
    case kInvalidUtf8: return "the text is not valid UTF-8";
    case kTooLong: return "the text is longer than 16777216 UTF-16 code units";
    case kSmallScratch: return "the scratch buffer is too small for the text";
    case kMarkAfterVariable:
      return "ICU compares a mark on a space or punctuation inconsistently when it ignores those";
    case kMergeSeparator:
      return "ICU compares U+FFFE inconsistently when punctuation counts only at the fourth level";
    case kLooseMark:
      return "ICU compares a mark of combining class 0 inconsistently when it reads accents "
             "backwards";
    case kUnorderedMarks:
      return "ICU compares these combining marks inconsistently unless the text is normalized";
    case kNonAsciiDigit:
      return "ICU compares non-ASCII digits inconsistently under a tailored numeric collation";
    case kTooManyMarks:
      return "the text has more than 1000 combining marks in runs of more than 30";
  }
  return "the cause is unknown";
}

// Called now and then during a long text. It may longjmp.
using Poll = void (*)();

// Keys hold no 00 byte and compare as by memcmp, a prefix first.
//
// If `size` exceeds the buffer, nothing usable was written: a call with that much room succeeds,
// and may report a smaller size. Bytes of the buffer past the key may be overwritten.
struct SortKey {
  size_t size = 0;
  Refusal refusal = Refusal::kNone;
};

}  // namespace schottky::collation
