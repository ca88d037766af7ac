// Keys from glibc's tables, with strcoll_l as the oracle.
#include "collation/glibc.h"

#include <sstream>
#include <thread>

#include "collation/support.h"

namespace schottky::test {
namespace {

using collation::GlibcCollator;
using collation::Refusal;
namespace detail = collation::detail;

std::string key_of(const GlibcCollator& collator, std::string_view text, size_t first_room = 0) {
  const auto make_key = [&](std::span<uint8_t> out) { return collator.sort_key(text, out); };
  return sized_key(make_key, first_room).value_or("refused");
}

std::string utf8(size_t code_point) {
  const size_t trail = code_point < 0x800 ? 1 : (code_point < 0x10000 ? 2 : 3);
  std::string text(1, static_cast<char>(0xff80 >> trail | code_point >> (6 * trail)));
  for (size_t i = trail; i-- > 0;) text += static_cast<char>(0x80 | (code_point >> (6 * i) & 0x3f));
  return text;
}

auto strcoll_of(const GlibcCollator& collator) {
  return [&](std::string_view a, std::string_view b) {
    return strcoll_l(std::string(a).c_str(), std::string(b).c_str(), collator.locale());
  };
}

std::vector<std::string> locales() {
  std::istringstream names(setting("COLLATION_LOCALES", ""));
  return {std::istream_iterator<std::string>(names), {}};
}

class EachLocale : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { ASSERT_EQ(collator.self_test(), Refusal::kNone); }

  std::vector<Keyed> keyed(const std::vector<std::string>& list) {
    std::vector<Keyed> result;
    result.reserve(list.size());
    for (const std::string& text : list) result.push_back({key_of(collator, text), text});
    return result;
  }

  void check_families(std::span<const Pieces> pools, size_t count) {
    while (count-- > 0) {
      ASSERT_TRUE(neighbours_agree(keyed(texts.family(pools, 60)), strcoll_of(collator)));
    }
  }

  const GlibcCollator collator = GlibcCollator::open(GetParam().c_str());
  Texts texts{seed()};
};

TEST_P(EachLocale, EverydayText) {
  std::vector<std::string> list;
  for (size_t i = 0; i < 10 * rounds(); ++i) {
    for (const NamedKind& kind : kAsciiKinds) list.push_back((texts.*kind.kind)());
    for (const NamedKind& kind : kOtherKinds) list.push_back((texts.*kind.kind)());
  }
  EXPECT_TRUE(neighbours_agree(keyed(list), strcoll_of(collator)));
}

TEST_P(EachLocale, HostileText) { check_families(hostile_pools(), 2 * rounds()); }

// Invalid in a multibyte encoding, and every character of a single-byte one.
TEST_P(EachLocale, AnyBytes) {
  std::array<char, 255> bytes;
  Pieces singles;
  for (size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = static_cast<char>(i + 1);
    singles.emplace_back(&bytes[i], 1);
  }
  const std::array pools{singles, pieces("a|A|1| |\xc3|\xa9|\xe2\x80|\xe6\x9d|\xf0\x9f|\xff")};
  check_families(pools, rounds());
}

TEST_P(EachLocale, AnyCharacters) {
  std::vector<std::string> list;
  for (size_t i = 0; i < 50 * rounds(); ++i) {
    const std::string text = utf8(0x80 + texts.below(i % 2 == 0 ? 0x3000 : 0x20000));
    list.push_back(i % 3 == 0 ? text + "a" : text);
  }
  EXPECT_TRUE(neighbours_agree(keyed(list), strcoll_of(collator)));
}

// One change to a long string, on either side of each length that a run code can hold.
TEST_P(EachLocale, NearTiesInLongText) {
  const Pieces fillers = pieces("a|ab1|Word, |7|-|é|и|東");
  const Pieces changes = pieces("A|a|é|-| |\u0301|東|\1");
  for (size_t round = 0; round < rounds() / 40 + 1; ++round) {
    const std::string filler = texts.pick(fillers);
    const size_t length = round % 3 == 0 ? 1100 / filler.size() : 1 + texts.below(260);
    std::vector<std::string> list;
    for (size_t i = 0; i < 300; ++i) {
      const size_t before = texts.below(length + 1);
      list.push_back(texts.repeat({filler}, before) + texts.pick(changes));
      list.back() += texts.repeat({filler}, length - before);
    }
    ASSERT_TRUE(neighbours_agree(keyed(list), strcoll_of(collator)));
  }
}

TEST_P(EachLocale, AsciiShortcutWritesTheSameBytes) {
  if (collator.bytewise()) return;
  detail::GlibcWalk walk;
  ASSERT_EQ(walk.load(collator.locale()), Refusal::kNone);
  for (size_t i = 0; i < 10 * rounds(); ++i) {
    std::string text =
        texts.sized(kAsciiKinds[i % kAsciiKinds.size()].kind, texts.below(i % 10 == 0 ? 700 : 40));
    if (i % 2 == 0 && !text.empty()) {
      text[texts.below(text.size())] = static_cast<char>(1 + texts.below(127));
    }
    const auto by_walk = [&](std::span<uint8_t> out) {
      return collation::SortKey{walk.write(detail::bytes_of(text), out)};
    };
    ASSERT_EQ(key_of(collator, text), sized_key(by_walk)) << text;
  }
}

TEST_P(EachLocale, MemoWritesTheSameBytes) {
  if (collator.bytewise()) return;
  std::vector<std::string> list;
  for (size_t i = 0; i < 10 * rounds(); ++i) {
    const size_t size = texts.below(i % 10 == 0 ? 1400 : 40);
    list.push_back(texts.sized(kOtherKinds[i % kOtherKinds.size()].kind, size));
    if (i % 10 == 0) std::ranges::copy(texts.family(hostile_pools(), 10), back_inserter(list));
  }
  for (size_t run = 0; run < 300; ++run) {
    for (const char* end : {"", " ", "é", "Я", "1"}) {
      list.push_back("é" + std::string(run, 'b') + end);
    }
  }
  // More characters than the collator's own memo holds.
  for (size_t c = 0x80; c < 0x10000; ++c) {
    list.insert(list.end(), {utf8(c), "a" + utf8(c) + " b", utf8(c) + "я"});
  }

  detail::GlibcWalk forgetful;
  detail::GlibcWalk roomy;
  ASSERT_EQ(forgetful.load(collator.locale(), 0), Refusal::kNone);
  ASSERT_EQ(roomy.load(collator.locale(), UINT16_MAX), Refusal::kNone);
  const auto key_by = [](const detail::GlibcWalk& walk, std::string_view text) {
    return sized_key([&](std::span<uint8_t> out) {
      return collation::SortKey{walk.write(detail::bytes_of(text), out)};
    });
  };
  const auto compare_all = [&] {
    for (const std::string& text : list) {
      const auto expected = key_by(forgetful, text);
      ASSERT_EQ(key_of(collator, text), expected) << text;
      ASSERT_EQ(key_by(roomy, text), expected) << text;
    }
  };
  // Threads share a memo, and these two race to fill it.
  const std::jthread other(compare_all);
  compare_all();
}

TEST_P(EachLocale, AnyBufferGivesTheKeyOrEnoughRoom) {
  for (const std::string& text :
       {std::string("5-A St."), std::string("Crème, 東京 ½"), texts.sized(&Texts::french, 1100)}) {
    const std::string key = key_of(collator, text);
    for (size_t room = 0; room < 12 * text.size(); room += 1 + text.size() / 30) {
      ASSERT_EQ(key_of(collator, text, room), key) << room;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Glibc, EachLocale, testing::ValuesIn(locales()), [](const auto& info) {
  std::string name = info.param;
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
});
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(EachLocale);

TEST(Glibc, OrdersWhatStrxfrmReverses) {
  const auto less = [](const char* locale, const char* a, const char* b) {
    const GlibcCollator collator = GlibcCollator::open(locale);
    return strcoll_of(collator)(a, b) < 0 && key_of(collator, a) < key_of(collator, b);
  };
  EXPECT_TRUE(less("en_US.UTF-8", "1 A", "1a"));
  EXPECT_TRUE(less("en_US.UTF-8", "5-A St.", "5, A St."));
  EXPECT_TRUE(less("en_US.UTF-8", "\u030a\u030aa", "\u030aa\u030a"));
  EXPECT_TRUE(less("fr_CA.UTF-8", "h\u301f\u0438", "h\u0418"));
}

// Worked out from docs/format.md and the locale's weights.
TEST(Glibc, BytesAreAsDocumented) {
  const GlibcCollator collator = GlibcCollator::open("en_US.UTF-8");
  EXPECT_EQ(key_of(collator, ""), "\x01\x01\x01\x01");
  EXPECT_EQ(key_of(collator, "Ada"), "\x0f\x15\x0f\x01\x07\xbc\x05\xb4\x46");
  EXPECT_EQ(key_of(collator, "1 b"), "\x06\x11\x01\x03\x05\x2d\x07\x40");
}

TEST(Glibc, NumbersKeepTheirOrderAndTellTheirSize) {
  const auto bytes = [](uint64_t number) {
    const detail::Code code = detail::Number::code(number);
    std::string text;
    for (size_t i = 0; i < code.size; ++i) text += static_cast<char>(code.bytes >> (8 * i));
    return text;
  };
  for (uint64_t number = 0; number < uint64_t{1} << 47; number += 1 + number / 200000 * 999) {
    const std::string code = bytes(number);
    ASSERT_LT(code, bytes(number + 1)) << number;
    ASSERT_EQ(code.size(), detail::Number::size(code[0])) << number;
    ASSERT_EQ(code.find('\0'), std::string::npos) << number;
  }
}

TEST(Glibc, AsciiFieldsAreCompact) {
  constexpr size_t kFraming = 15;
  const GlibcCollator collator = GlibcCollator::open("en_US.UTF-8");
  Texts texts(seed());
  for (const NamedKind& kind : kAsciiKinds) {
    for (size_t size : {5, 30, 2000}) {
      size_t total = 0;
      for (int i = 0; i < 100; ++i) {
        total += kFraming + size + key_of(collator, texts.sized(kind.kind, size)).size();
      }
      EXPECT_LE(total, 100 * (4 * size + 20)) << kind.name;
    }
  }
}

// strcoll itself is quadratic on such runs, so the order expected is that of the short strings.
TEST(Glibc, TakesMegabytesInOneBackwardRun) {
  const GlibcCollator collator = GlibcCollator::open("fr_CA.UTF-8");
  const std::string middle = Texts(seed()).sized(&Texts::french, 2 << 20);
  ASSERT_LT(strcoll_of(collator)("é-e", "e-é"), 0);
  EXPECT_TRUE(key_of(collator, "é" + middle + "e") < key_of(collator, "e" + middle + "é"));
}

TEST(Glibc, LocaleWithoutWeightsIsBytewise) {
  const GlibcCollator collator = GlibcCollator::open("C");
  EXPECT_TRUE(collator.bytewise());
  EXPECT_EQ(collator.self_test(), Refusal::kNone);
  EXPECT_EQ(key_of(collator, "aé"), "aé");
  EXPECT_EQ(key_of(collator, ""), "");
  EXPECT_FALSE(GlibcCollator::open("en_US.UTF-8").bytewise());
}

TEST(Glibc, RefusesUnknownLocalesAndNul) {
  const GlibcCollator missing = GlibcCollator::open("xx_YY.UTF-8");
  EXPECT_EQ(missing.refusal(), Refusal::kUnknownLocale);
  EXPECT_EQ(missing.sort_key("a", {}).refusal, Refusal::kUnknownLocale);
  EXPECT_EQ(missing.self_test(), Refusal::kUnknownLocale);
  EXPECT_EQ(GlibcCollator::open("en_US.UTF-8").sort_key({"a\0b", 3}, {}).refusal,
            Refusal::kNulByte);
}

TEST(Glibc, SelfTestNoticesAnotherComparison) {
  const GlibcCollator english = GlibcCollator::open("en_US.UTF-8");
  const auto as_server = [&](std::string_view a, std::string_view b) {
    const int order = strcoll_of(english)(a, b);
    return order != 0 ? order : a.compare(b);
  };
  const auto by_strxfrm = [&](std::string_view a, std::string_view b) {
    std::array<std::array<char, 256>, 2> keys;
    strxfrm_l(keys[0].data(), std::string(a).c_str(), keys[0].size(), english.locale());
    strxfrm_l(keys[1].data(), std::string(b).c_str(), keys[1].size(), english.locale());
    return std::strcmp(keys[0].data(), keys[1].data());
  };
  EXPECT_EQ(english.self_test(as_server), Refusal::kNone);
  EXPECT_EQ(english.self_test(by_strxfrm, false), Refusal::kFailedSelfTest);
  EXPECT_EQ(GlibcCollator::open("fr_CA.UTF-8").self_test(as_server), Refusal::kFailedSelfTest);
}

TEST(Glibc, LongTextCanBeInterrupted) {
  static int polls;
  const GlibcCollator english = GlibcCollator::open("en_US.UTF-8");
  const std::string text = std::string(1000000, 'a') + "é";
  std::vector<uint8_t> room;
  for (const char* step : {"measuring", "writing"}) {
    polls = 0;
    room.resize(english.sort_key(text, room, [] { ++polls; }).size);
    EXPECT_GE(polls, 50) << step;
  }
}

TEST(Glibc, BehaviourFollowsTheTables) {
  const GlibcCollator english = GlibcCollator::open("en_US.UTF-8");
  EXPECT_EQ(english.behaviour(), GlibcCollator::borrow(english.locale()).behaviour());
  EXPECT_NE(english.behaviour(), GlibcCollator::open("fr_CA.UTF-8").behaviour());
  EXPECT_NE(english.behaviour(), GlibcCollator::open("C").behaviour());
}

}  // namespace
}  // namespace schottky::test
