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

#include "collation/result.h"

namespace schottky::collation::detail {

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

  Refusal check(std::u16string_view text) const {
    Traits previous;
    bool after_variable = false;
    for (size_t i = 0; i < text.size();) {
      const bool first = i == 0;
      UChar32 c;
      U16_NEXT(text, i, text.size(), c);
      const Traits traits = static_cast<size_t>(c) < known_.size() ? known_[c] : look_up(c);

      if (traits.refusal != Refusal::kNone) return traits.refusal;
      if (traits.lead_class != 0 && traits.lead_class < previous.trail_class &&
          (hazards_.identical || hazards_.normalizing)) {
        return Refusal::kUnorderedMarks;
      }
      if (traits.kind == Kind::kMark && !first &&
          (traits.lead_class == 0 ||
           (previous.kind == Kind::kIgnorable && previous.lead_class == 0))) {
        if (hazards_.backwards) return Refusal::kLooseMark;
        if (after_variable) return Refusal::kMarkAfterVariable;
      }
      if (traits.kind == Kind::kVariable) after_variable = true;
      if (traits.kind == Kind::kPrimary) after_variable = false;
      previous = traits;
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

  // A key is four levels with 01 between them, so its first other byte shows the strongest weight.
  Kind kind_of(UChar32 c) const {
    std::array<char16_t, 2> text{};
    int32_t length = 0;
    U16_APPEND_UNSAFE(text, length, c);
    std::array<uint8_t, 16> key{};
    ucol_getSortKey(classifier_.get(), text.data(), length, key.data(), key.size());
    const auto level = std::ranges::find_if(key, [](uint8_t b) { return b != 1; }) - key.begin();
    if (level == 0) return Kind::kPrimary;
    if (level < 3) return Kind::kMark;
    return key[level] == 0 ? Kind::kIgnorable : Kind::kVariable;
  }

  IcuHazards hazards_;
  OwnedCollator classifier_;
  // Up to the end of Thai and Lao.
  std::array<Traits, 0xf00> known_;
};

}  // namespace schottky::collation::detail
