// ICU's keys and our guards, with ucol_strcollUTF8 as the oracle.
#include "collation/icu.h"

#include <unicode/unorm2.h>

#include "collation/support.h"

namespace schottky::test {
namespace {

using collation::IcuCollator;
using collation::Refusal;

std::u16string utf16(std::string_view text) {
  std::u16string result(text.size(), 0);
  int32_t size = 0;
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(result.data(), static_cast<int32_t>(result.size()), &size, text.data(),
                static_cast<int32_t>(text.size()), &status);
  return result.substr(0, size);
}

std::string decomposed(std::string_view text) {
  std::array<char16_t, 512> wide;
  std::array<char, 2048> narrow;
  UErrorCode status = U_ZERO_ERROR;
  unorm2_normalize(unorm2_getNFDInstance(&status), utf16(text).c_str(), -1, wide.data(),
                   wide.size(), &status);
  return u_strToUTF8(narrow.data(), narrow.size(), nullptr, wide.data(), -1, &status);
}

std::optional<std::string> key_of(const IcuCollator& collator, std::string_view text) {
  std::vector<char16_t> scratch(text.size());
  return sized_key([&](std::span<uint8_t> out) { return collator.sort_key(text, out, scratch); });
}

std::string icus_own_key(const IcuCollator& collator, std::string_view text) {
  std::array<uint8_t, 1024> key;
  const int32_t size =
      ucol_getSortKey(collator.handle(), utf16(text).c_str(), -1, key.data(), key.size());
  return {key.data(), key.data() + size - 1};
}

auto strcoll_of(const IcuCollator& collator) {
  return [&](std::string_view a, std::string_view b) -> int {
    UErrorCode status = U_ZERO_ERROR;
    return ucol_strcollUTF8(collator.handle(), a.data(), static_cast<int32_t>(a.size()), b.data(),
                            static_cast<int32_t>(b.size()), &status);
  };
}

void check_random_text(const IcuCollator& collator, size_t families, bool may_refuse) {
  ASSERT_EQ(collator.self_test(), Refusal::kNone);
  constexpr size_t kFamily = 30;
  Texts texts(seed() + collator.behaviour());
  size_t refused = 0;
  for (size_t i = 0; i < families; ++i) {
    std::vector<Keyed> list;
    for (const std::string& text : texts.family(hostile_pools(), kFamily)) {
      if (const auto key = key_of(collator, text)) list.push_back({*key, text});
    }
    refused += kFamily - list.size();
    // The faults are intransitive, so neighbours would not show them.
    ASSERT_TRUE(all_pairs_agree(list, strcoll_of(collator)));
  }
  EXPECT_LE(refused, may_refuse ? families * kFamily / 2 : 0);
}

void check_random_text(const std::string& locale, size_t families, bool may_refuse) {
  SCOPED_TRACE(locale);
  check_random_text(IcuCollator::open(locale.c_str()), families, may_refuse);
}

TEST(Icu, OrdinaryCollationsTakeAnyText) {
  for (const char* locale :
       {"und", "de-u-co-phonebk", "sv", "da", "cs", "ja", "zh", "ko", "und-u-kn", "und-u-kf-upper",
        "und-u-ks-level1", "und-u-ks-level2", "und-u-kc-ks-level1", "und-u-kr-grek-latn"}) {
    check_random_text(locale, rounds(), false);
  }
}

TEST(Icu, GuardedCollationsAreExactOrRefuse) {
  for (const char* locale :
       {"th", "vi", "fr-CA", "el", "und-u-kk", "da-u-kk", "hr-u-kk", "sv-u-kn", "und-u-ka-shifted",
        "und-u-ka-shifted-ks-level4", "und-u-ka-shifted-kv-currency-kn", "ja-u-kb-ka-shifted",
        "und-u-ks-identic", "vi-u-ks-identic"}) {
    check_random_text(locale, 2 * rounds(), true);
  }
}

TEST(Icu, EveryLanguageIsExactOrRefuses) {
  for (int32_t i = 0; i < ucol_countAvailable(); ++i) {
    const std::string language = ucol_getAvailable(i);
    if (language.find('_') != std::string::npos) continue;
    for (const char* options : {"", "-u-kk-kb", "-u-ka-shifted-kn"}) {
      check_random_text(language + options, rounds() / 40 + 5, true);
    }
  }
}

struct Fault {
  const char* locale;
  const char* accepted;
  const char* refused;
  Refusal refusal;
};

TEST(Icu, RefusesEachKnownFault) {
  for (const Fault& fault : std::initializer_list<Fault>{
           {"und-u-ka-shifted", "-", "-\u0e4d", Refusal::kMarkAfterVariable},
           {"th", "-", "-\u0e4c", Refusal::kMarkAfterVariable},
           {"th", "-\u0651\u200d\u0f71", "-\u0651\u200d\u0f71\u0651", Refusal::kMarkAfterVariable},
           {"und-u-ka-shifted-ks-level4", "\u00a0", "\u00a0\ufffe", Refusal::kMergeSeparator},
           {"und-u-ka-shifted-ks-level4", "\u00a0", "\u00a0\u00a0\ufffe", Refusal::kMergeSeparator},
           {"fr-CA", "\u30d6", "\u30d6\u17cf", Refusal::kLooseMark},
           {"fr-CA", "\u0323\u00ad\u05a2", "\u0323\u00ad\u05a2\u0328", Refusal::kLooseMark},
           {"und-u-ks-identic", "\u064e", "\u05a2\u064e", Refusal::kUnorderedMarks},
           {"vi", "\u00f4", "\u00f2\u031b", Refusal::kUnorderedMarks},
           {"vi", "\u00e1\u064e", "\u00e1\U0001d165\u064e", Refusal::kUnorderedMarks},
           {"sv-u-kn", "100", "\u0661\u0660\u0660", Refusal::kNonAsciiDigit},
           {"sv-u-kn", "12", "\u0661\u0662", Refusal::kNonAsciiDigit}}) {
    SCOPED_TRACE(std::string(fault.locale) + " " + fault.refused);
    const IcuCollator collator = IcuCollator::open(fault.locale);
    EXPECT_EQ(key_of(collator, fault.accepted), icus_own_key(collator, fault.accepted));
    EXPECT_EQ(collator.sort_key(utf16(fault.refused), {}).refusal, fault.refusal);
  }
}

// Whether ICU has this fault depends on its version.
TEST(Icu, SelfTestNoticesDigitsAfterLetters) {
  for (const char* locale : {"en-u-kr-latn-digit", "und-u-kr-latn-digit"}) {
    const IcuCollator collator = IcuCollator::open(locale);
    std::vector<Keyed> list;
    for (const char* text : {"A", "0", "7", "q", "Q7", "7q", "H", "9a", "\u0301H"}) {
      list.push_back({icus_own_key(collator, text), text});
    }
    const bool sound = all_pairs_agree(list, strcoll_of(collator));
    EXPECT_EQ(collator.self_test(), sound ? Refusal::kNone : Refusal::kFailedSelfTest);
  }
}

TEST(Icu, SelfTestKnowsOfTieBreaksAndNarrowEncodings) {
  const IcuCollator collator = IcuCollator::open("und-u-ks-level1");
  const auto ascii_server = [&](std::string_view a, std::string_view b) -> std::optional<int> {
    if (a.size() > 1 || b.size() > 1) return std::nullopt;
    const int order = strcoll_of(collator)(a, b);
    return order != 0 ? order : a.compare(b);
  };
  EXPECT_EQ(collator.self_test(ascii_server, true), Refusal::kNone);
  EXPECT_EQ(collator.self_test(ascii_server, false), Refusal::kFailedSelfTest);
  EXPECT_EQ(collator.self_test(strcoll_of(collator), true), Refusal::kFailedSelfTest);
}

// Each sentence as given and fully decomposed, and all that is on screen while it is typed.
void check_ordinary_text(const char* locale, std::initializer_list<std::string> sentences) {
  const IcuCollator collator = IcuCollator::open(locale);
  std::vector<Keyed> list;
  for (const std::string& sentence : sentences) {
    for (const std::string& form : {sentence, decomposed(sentence)}) {
      for (size_t size = 1; size <= form.size(); ++size) {
        if (U8_IS_TRAIL(form[size])) continue;
        const std::string text = form.substr(0, size);
        const auto key = key_of(collator, text);
        ASSERT_TRUE(key) << text;
        list.push_back({key.value_or(""), text});
      }
    }
  }
  EXPECT_TRUE(all_pairs_agree(list, strcoll_of(collator)));
}

TEST(Icu, AcceptsOrdinaryThai) {
  check_ordinary_text(
      "th",
      {"วันนี้อากาศดีมาก เด็ก ๆ ไปเล่นน้ำที่สวน", "กรุงเทพฯ มีรถไฟฟ้าหลายสาย (โทร. 02-123-4567)",
       "อาจารย์สมศักดิ์ซื้อคอมพิวเตอร์ ๒ เครื่อง ราคา ฿25,000", "ก็ได้ครับ ขอบคุณมากๆ นะ 🙏", "ผู้ใหญ่\u200bบ้าน ฯลฯ",
       // The tone typed before the vowel below, and sara am typed in two parts.
       "ผ\u0e49\u0e39ใหญ่อย\u0e48\u0e39ที่ท\u0e48\u0e38งนา", "น\u0e49\u0e4dา น\u0e4d\u0e49าตาล"});
}

TEST(Icu, AcceptsOrdinaryVietnamese) {
  check_ordinary_text(
      "vi",
      {"Nguyễn Thị Hường sống ở Đà Nẵng, gần chợ Cồn.", "CỘNG ĐỒNG NGƯỜI VIỆT - quận 1",
       "Mặt trời lặn, hoà bình và hòa thuận 🙂",
       // Windows' keyboard types a vowel with its hat or horn, and then the tone as a mark.
       "Viê\u0323t Nam râ\u0301t đe\u0323p, mă\u0323t trơ\u0300i mo\u0323c ơ\u0309 Hà Nô\u0323i",
       "CÔ\u0323NG ĐÔ\u0300NG, LUÂ\u0323T, NĂ\u0323NG, HUÊ\u0323, sư\u0323 viê\u0323c",
       // Every mark on its own, in the order of typing.
       "Vie\u0302\u0323t, ma\u0306\u0323t, nguo\u031b\u0300i, ngu\u031bo\u0300\u031bi"});
}

TEST(Icu, AcceptsOrdinaryCanadianFrench) {
  check_ordinary_text(
      "fr-CA",
      {"Où est la côte de Gaspé\u202f? À côté d’une île, près de Trois-Rivières.",
       "«\u00a0Noël à l'Île-d'Orléans\u00a0»\u00a0: 1\u00a0250,00\u00a0$, c’est coté…",
       "ÉCOLE DU SACRÉ-CŒUR, 2ᵉ étage, nº 5", "Le garçon a dé\u00adjà mangé du maïs ❤️ 👍🏽"});
}

TEST(Icu, BothEntriesGiveIcusKey) {
  const IcuCollator collator = IcuCollator::open("sv");
  for (const char* text : {"", "Ada", "Åsa", "plain until 東京 🙂"}) {
    const auto from_utf16 = [&](std::span<uint8_t> out) {
      return collator.sort_key(utf16(text), out);
    };
    EXPECT_EQ(key_of(collator, text), icus_own_key(collator, text));
    for (size_t room = 0; room < 50; ++room) {
      EXPECT_EQ(sized_key(from_utf16, room), icus_own_key(collator, text));
    }
  }
}

TEST(Icu, RefusesBadInput) {
  const IcuCollator collator = IcuCollator::open("en_US");
  std::array<char16_t, 4> scratch;
  EXPECT_EQ(collator.sort_key("a\xff", {}, scratch).refusal, Refusal::kInvalidUtf8);
  EXPECT_EQ(collator.sort_key("abcde", {}, scratch).refusal, Refusal::kSmallScratch);
  EXPECT_EQ(collator.sort_key(std::u16string(IcuCollator::kMaxLength + 1, u'a'), {}).refusal,
            Refusal::kTooLong);
  EXPECT_EQ(IcuCollator::open("swedish").refusal(), Refusal::kUnknownLocale);
  EXPECT_EQ(IcuCollator::open("SV_se").behaviour(), IcuCollator::open("sv-SE").behaviour());
  EXPECT_EQ(IcuCollator::borrow(nullptr).sort_key(u"a", {}).refusal, Refusal::kUnknownLocale);
}

TEST(Icu, BehaviourFollowsRulesAndSettings) {
  std::vector<uint64_t> seen;
  for (const char* locale : {"und", "sv", "zh", "zh-u-co-stroke", "und-u-kn", "und-u-kk",
                             "und-u-ks-level2", "und-u-kr-cher", "und-u-kv-symbol"}) {
    const IcuCollator collator = IcuCollator::open(locale);
    EXPECT_EQ(collator.behaviour(), IcuCollator::borrow(collator.handle()).behaviour());
    EXPECT_EQ(std::ranges::count(seen, collator.behaviour()), 0) << locale;
    seen.push_back(collator.behaviour());
  }
}

TEST(Icu, GuardsFollowCustomRules) {
  UErrorCode status = U_ZERO_ERROR;
  const collation::detail::OwnedCollator rules(
      ucol_openRules(u"[backwards 2] &[last primary ignorable] << x &h < ch < ô", -1, UCOL_DEFAULT,
                     UCOL_DEFAULT, nullptr, &status));
  const IcuCollator collator = IcuCollator::borrow(rules.get());
  EXPECT_EQ(collator.sort_key(u"ay", {}).refusal, Refusal::kNone);
  EXPECT_EQ(collator.sort_key(u"ax", {}).refusal, Refusal::kLooseMark);
  check_random_text(collator, rounds(), true);
}

}  // namespace
}  // namespace schottky::test
