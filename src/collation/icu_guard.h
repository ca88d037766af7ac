// Finds the strings on which ICU's comparison contradicts itself or its sort keys.
#pragma once

#include <unicode/uchar.h>
#include <unicode/ucol.h>
#include <unicode/utf16.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <string_view>

#include "result.h"

namespace schottky::collation::detail {

// ICU compares characters up to here by a separate table, which can disagree with its keys.
inline constexpr char16_t kLastLatin = 0x17f;

struct CloseCollator {
  void operator()(UCollator* collator) const { ucol_close(collator); }
};
using OwnedCollator = std::unique_ptr<UCollator, CloseCollator>;

// The settings under which ICU's comparison has faults.
struct IcuHazards {
  bool shifted = false;
  bool shifted_quaternary = false;
  bool backwards = false;
  bool identical = false;
  bool normalizing = false;
  bool tailored_numeric = false;

  static IcuHazards of(const UCollator* collator, UErrorCode& status) {
    const auto get = [&](UColAttribute name) { return ucol_getAttribute(collator, name, &status); };
    IcuHazards hazards;
    hazards.shifted = get(UCOL_ALTERNATE_HANDLING) == UCOL_SHIFTED;
    hazards.shifted_quaternary = hazards.shifted && get(UCOL_STRENGTH) >= UCOL_QUATERNARY;
    hazards.backwards = get(UCOL_FRENCH_COLLATION) == UCOL_ON;
    hazards.identical = get(UCOL_STRENGTH) == UCOL_IDENTICAL;
    hazards.normalizing = get(UCOL_NORMALIZATION_MODE) == UCOL_ON;
    hazards.tailored_numeric = get(UCOL_NUMERIC_COLLATION) == UCOL_ON && tailored(collator, status);
    return hazards;
  }

  bool any() const { return shifted || backwards || identical || normalizing || tailored_numeric; }

 private:
  // Some builds of ICU's data leave out the text of the rules.
  static bool tailored(const UCollator* collator, UErrorCode& status) {
    int32_t length = 0;
    ucol_getRules(collator, &length);
    if (length > 0) return true;
    const char* name = ucol_getLocaleByType(collator, ULOC_ACTUAL_LOCALE, &status);
    return name != nullptr && *name != '\0' && std::string_view(name) != "root";
  }
};

class IcuGuard {
 public:
  IcuGuard(const UCollator* collator, IcuHazards hazards, UErrorCode& status) : hazards_(hazards) {
#if U_ICU_VERSION_MAJOR_NUM >= 71
    classifier_.reset(ucol_clone(collator, &status));
#else
    classifier_.reset(ucol_safeClone(collator, nullptr, nullptr, &status));
#endif
    ucol_setAttribute(classifier_.get(), UCOL_STRENGTH, UCOL_QUATERNARY, &status);
    ucol_setAttribute(classifier_.get(), UCOL_CASE_LEVEL, UCOL_OFF, &status);
    if (U_FAILURE(status)) return;
    for (size_t c = 0; c < known_.size(); ++c) known_[c] = look_up(static_cast<UChar32>(c));
  }

  // The comparison skips what two strings share, up to the start of a cluster: a character of
  // combining class 0 with the marks on it. It then forgets what came before.
  Refusal check(std::u16string_view text) const {
    bool after_variable = false;
    for (size_t end = 0; end < text.size();) {
      const size_t start = end;
      const Traits base = traits_at(text, end);
      const bool loose = start > 0 && (base.kind == Kind::kMark || base.kind == Kind::kIgnorable);
      // Normalization may move any of the marks to the front.
      const bool on_variable = after_variable;
      bool ordered = true;

      for (Traits current = base;;) {
        if (current.refusal != Refusal::kNone) return current.refusal;
        if (loose && current.kind == Kind::kMark) {
          if (hazards_.backwards) return Refusal::kLooseMark;
          if (on_variable || after_variable) return Refusal::kMarkAfterVariable;
        }
        if (current.kind <= Kind::kVariable) after_variable = current.kind == Kind::kVariable;

        size_t next = end;
        const Traits mark = next < text.size() ? traits_at(text, next) : Traits{};
        if (mark.lead_class == 0) break;
        ordered &= mark.lead_class >= current.trail_class;
        current = mark;
        end = next;
      }
      if (!ordered && !survives_disorder(text.substr(0, end), start)) {
        return Refusal::kUnorderedMarks;
      }
    }
    return Refusal::kNone;
  }

 private:
  enum class Kind : uint8_t { kPrimary, kVariable, kMark, kIgnorable };

  struct Traits {
    Kind kind = Kind::kPrimary;
    uint8_t lead_class = 0;
    uint8_t trail_class = 0;
    Refusal refusal = Refusal::kNone;
  };

  // Four levels with 01 between them, then 00.
  using Key = std::array<uint8_t, 128>;
  static constexpr uint8_t kLevelSeparator = 1;

  Traits traits_at(std::u16string_view text, size_t& position) const {
    UChar32 c;
    U16_NEXT(text, position, text.size(), c);
    return static_cast<size_t>(c) < known_.size() ? known_[c] : look_up(c);
  }

  Traits look_up(UChar32 c) const {
    Traits traits;
    if (hazards_.shifted || hazards_.backwards) traits.kind = kind_of(c);
    traits.lead_class = u_getIntPropertyValue(c, UCHAR_LEAD_CANONICAL_COMBINING_CLASS);
    traits.trail_class = u_getIntPropertyValue(c, UCHAR_TRAIL_CANONICAL_COMBINING_CLASS);
    if (hazards_.shifted_quaternary && c == 0xfffe) traits.refusal = Refusal::kMergeSeparator;
    if (hazards_.tailored_numeric && c >= 0x80 && u_isdigit(c)) {
      traits.refusal = Refusal::kNonAsciiDigit;
    }
    return traits;
  }

  Kind kind_of(UChar32 c) const {
    std::array<char16_t, 2> text{};
    size_t length = 0;
    U16_APPEND_UNSAFE(text, length, c);
    Key key;
    if (!make_key({text.data(), length}, key)) return Kind::kPrimary;
    size_t empty_levels = 0;
    while (key[empty_levels] == kLevelSeparator) ++empty_levels;
    if (empty_levels == 0) return Kind::kPrimary;
    if (empty_levels < 3) return Kind::kMark;
    return key[empty_levels] == 0 ? Kind::kIgnorable : Kind::kVariable;
  }

  // For a last cluster, at `start`, whose marks are not in canonical order. Keyboards type these:
  // Vietnamese ê and then a dot below, or a Thai tone before its vowel.
  bool survives_disorder(std::u16string_view text, size_t start) const {
    if (!hazards_.normalizing) return !hazards_.identical;
    // When a contraction looks ahead at a surrogate pair, the key is made without sorting them.
    const auto is_surrogate = [](char16_t unit) { return U16_IS_SURROGATE(unit); };
    if (std::ranges::any_of(text.substr(start), is_surrogate)) return false;
    // The comparison decides on an accented Latin letter without looking at the marks after it. So
    // once sorted they must leave its primary weight alone, also as the end of a contraction.
    if (text[start] > kLastLatin || known_[text[start]].trail_class == 0) return true;
    const auto keeps_primary = [&](size_t from) {
      return same_primaries(text.substr(from), text.substr(from, start + 1 - from));
    };
    return keeps_primary(start) && (start == 0 || keeps_primary(start - 1));
  }

  bool same_primaries(std::u16string_view a, std::u16string_view b) const {
    Key of_a;
    Key of_b;
    if (!make_key(a, of_a) || !make_key(b, of_b)) return false;
    return std::equal(of_a.begin(), std::ranges::find(of_a, kLevelSeparator) + 1, of_b.begin());
  }

  bool make_key(std::u16string_view text, Key& key) const {
    const int32_t size =
        ucol_getSortKey(classifier_.get(), text.data(), static_cast<int32_t>(text.size()),
                        key.data(), static_cast<int32_t>(key.size()));
    return size > 0 && static_cast<size_t>(size) <= key.size();
  }

  IcuHazards hazards_;
  OwnedCollator classifier_;
  // Up to the end of Thai and Lao.
  std::array<Traits, 0xf00> known_;
};

}  // namespace schottky::collation::detail
