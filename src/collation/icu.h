// Sort keys that order exactly as ICU's comparison does, or a refusal where no key can.
#pragma once

#include <unicode/ucol.h>
#include <unicode/uloc.h>
#include <unicode/ustring.h>
#include <unicode/utf8.h>
#include <unicode/uversion.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <string_view>

#include "digest.h"
#include "icu_guard.h"
#include "icu_marks.h"
#include "result.h"
#include "self_test.h"

namespace schottky::collation {

// Immutable, and so safe to share between threads.
class IcuCollator {
 public:
  // In UTF-16 code units. ICU counts a key's bytes in 32 bits, and one unit can give dozens.
  static constexpr size_t kMaxLength = size_t{1} << 24;

  // The collator must outlive this one, unchanged, and come from the ICU that we are linked with.
  static IcuCollator borrow(const UCollator* collator) { return IcuCollator(collator); }

  // Takes a name such as "de-u-co-phonebk" or "sv_SE".
  static IcuCollator open(const char* locale) {
    if (!names_a_language(locale)) return IcuCollator(nullptr);
    UErrorCode status = U_ZERO_ERROR;
    UCollator* opened = ucol_open(locale, &status);
    IcuCollator collator(opened);
    collator.owned_.reset(opened);
    return collator;
  }

  // kNone if the collator is usable. If not, every call gives this refusal.
  Refusal refusal() const { return refusal_; }

  // `scratch` has at least as many units as the text has bytes.
  SortKey sort_key(std::string_view utf8, std::span<uint8_t> out,
                   std::span<char16_t> scratch) const {
    if (refusal_ != Refusal::kNone) return {0, refusal_};
    if (utf8.size() > 3 * kMaxLength) return {0, Refusal::kTooLong};
    if (scratch.size() < utf8.size()) return {0, Refusal::kSmallScratch};

    size_t ascii = 0;
    for (; ascii < utf8.size() && U8_IS_SINGLE(utf8[ascii]); ++ascii) {
      scratch[ascii] = static_cast<uint8_t>(utf8[ascii]);
    }
    int32_t converted = 0;
    if (const auto rest = static_cast<int32_t>(utf8.size() - ascii); rest > 0) {
      UErrorCode status = U_ZERO_ERROR;
      u_strFromUTF8(&scratch[ascii], rest, &converted, &utf8[ascii], rest, &status);
      if (U_FAILURE(status)) return {0, Refusal::kInvalidUtf8};
    }
    return sort_key({scratch.data(), ascii + converted}, out);
  }

  // The key is ucol_getSortKey's less its final NUL, for which `out` needs room all the same.
  SortKey sort_key(std::u16string_view text, std::span<uint8_t> out) const {
    if (refusal_ != Refusal::kNone) return {0, refusal_};
    if (text.size() > kMaxLength) return {0, Refusal::kTooLong};
    if (detail::has_too_many_marks(text)) return {0, Refusal::kTooManyMarks};
    if (guard_) {
      if (const Refusal refusal = guard_->check(text); refusal != Refusal::kNone) {
        return {0, refusal};
      }
    }
    return unguarded_key(text, out);
  }

  // Checks keys against `optional<int> compare(string_view, string_view)`, which gets UTF-8 and
  // gives nullopt for text that it cannot hold. It breaks ties bytewise if `deterministic`, and may
  // longjmp.
  template <class Compare>
  Refusal self_test(Compare compare, bool deterministic = true) const {
    if (refusal_ != Refusal::kNone) return refusal_;
    std::array<std::array<char, 2>, kLastLatin> characters;
    std::array<std::string_view, kLastLatin> texts;
    for (uint32_t c = 1; c <= kLastLatin; ++c) {
      size_t size = 0;
      U8_APPEND_UNSAFE(characters[c - 1].data(), size, c);
      texts[c - 1] = {characters[c - 1].data(), size};
    }
    const auto make_key = [this](std::string_view text, std::span<uint8_t> out) {
      std::array<char16_t, 2> scratch;
      return sort_key(text, out, scratch);
    };
    return detail::check_probes<kLastLatin>(texts, make_key, compare, deterministic);
  }

  // Checks keys against ucol_strcollUTF8.
  Refusal self_test() const {
    const auto compare = [this](std::string_view a, std::string_view b) -> int {
      UErrorCode status = U_ZERO_ERROR;
      return ucol_strcollUTF8(collator_, a.data(), static_cast<int32_t>(a.size()), b.data(),
                              static_cast<int32_t>(b.size()), &status);
    };
    return self_test(compare, false);
  }

  // Changes when keys may. ICU's own collation version does not always.
  uint64_t behaviour() const {
    if (refusal_ != Refusal::kNone) return 0;
    detail::Digest digest;
    UVersionInfo version;
    u_getVersion(version);
    digest.add(version);
    ucol_getVersion(collator_, version);
    digest.add(version);
    add_settings(digest);

    const auto add_key = [&](std::u16string_view text) {
      std::array<uint8_t, 512> key;
      const size_t size = unguarded_key(text, key).size;
      digest.add({key.data(), size <= key.size() ? size : 0});
    };
    for (char16_t c = 1; c <= kLastLatin; ++c) add_key({&c, 1});
    for (std::u16string_view text : kScriptProbes) add_key(text);
    return digest.value();
  }

  const UCollator* handle() const { return collator_; }

 private:
  static constexpr char16_t kLastLatin = detail::kLastLatin;

  static constexpr auto kScriptProbes = std::to_array<std::u16string_view>(
      {u"ch ll aa dzs 007 12", u"Ελλάδα", u"Москва", u"\u05e9\u05dc\u05d5\u05dd",
       u"\u0633\u0644\u0627\u0645\u0661", u"हिन्दी", u"เมืองไทย", u"Việt", u"한국어",
       u"ひらがなカタカナー", u"東京一龥\u3400\U00020000", u"€∑→☃", u"🙂👍🏽🇸🇪\U0001fae0",
       u"\ufffd\U0010ffff"});

  explicit IcuCollator(const UCollator* collator) : collator_(collator) {
    if (collator == nullptr) return;
    UErrorCode status = U_ZERO_ERROR;
    if (const auto hazards = detail::IcuHazards::of(collator, status); hazards.any()) {
      guard_.reset(new (std::nothrow) detail::IcuGuard(collator, hazards, status));
      if (!guard_) status = U_MEMORY_ALLOCATION_ERROR;
    }
    if (status == U_MEMORY_ALLOCATION_ERROR) {
      refusal_ = Refusal::kOutOfMemory;
    } else {
      refusal_ = U_FAILURE(status) ? Refusal::kIcuFailure : Refusal::kNone;
    }
  }

  // ICU would give the root order for a mistyped name.
  static bool names_a_language(const char* locale) {
    std::array<char, ULOC_LANG_CAPACITY + 1> buffer{};
    UErrorCode status = U_ZERO_ERROR;
    uloc_getLanguage(locale, buffer.data(), ULOC_LANG_CAPACITY, &status);
    const std::string_view language = buffer.data();
    if (U_FAILURE(status)) return false;
    return language.empty() || language == "und" || language == "root" ||
           *uloc_getISO3Language(locale) != '\0';
  }

  SortKey unguarded_key(std::u16string_view text, std::span<uint8_t> out) const {
    const int32_t size = ucol_getSortKey(
        collator_, text.empty() ? u"" : text.data(), static_cast<int32_t>(text.size()), out.data(),
        static_cast<int32_t>(std::min<size_t>(out.size(), INT32_MAX)));
    if (size <= 0) return {0, Refusal::kIcuFailure};
    const auto with_nul = static_cast<size_t>(size);
    return {with_nul > out.size() ? with_nul : with_nul - 1};
  }

  void add_settings(detail::Digest& digest) const {
    int32_t length = 0;
    const char16_t* rules = ucol_getRules(collator_, &length);
    digest.add(length);
    for (char16_t unit : std::u16string_view(rules, length)) digest.add(unit);

    UErrorCode status = U_ZERO_ERROR;
    for (UColAttribute name :
         {UCOL_FRENCH_COLLATION, UCOL_ALTERNATE_HANDLING, UCOL_CASE_FIRST, UCOL_CASE_LEVEL,
          UCOL_NORMALIZATION_MODE, UCOL_STRENGTH, UCOL_NUMERIC_COLLATION}) {
      digest.add(ucol_getAttribute(collator_, name, &status));
    }
    digest.add(ucol_getMaxVariable(collator_));

    // Each script may be named once, and there are about 200.
    std::array<int32_t, 512> codes;
    const int32_t count = ucol_getReorderCodes(collator_, codes.data(), codes.size(), &status);
    for (int32_t i = 0; U_SUCCESS(status) && i < count; ++i) digest.add(codes[i]);
  }

  const UCollator* collator_;
  detail::OwnedCollator owned_;
  // Null under the settings that ICU gets right.
  std::unique_ptr<detail::IcuGuard> guard_;
  Refusal refusal_ = Refusal::kUnknownLocale;
};

}  // namespace schottky::collation
