// The collator that adds fields to a Builder. suite.sh compares its bytes with the server's.
#include "collation/collator.h"

#include <thread>

#include "collation/glibc.h"
#include "collation/icu.h"
#include "collation/support.h"

namespace schottky::test {
namespace {

using collation::Added;
using collation::Collator;
using collation::Determinism;
using collation::GlibcCollator;
using collation::IcuCollator;
using collation::Refusal;

template <class Provider>
std::string field_of(const Collator<Provider>& collator, std::string_view text) {
  std::array<uint8_t, 512> buffer;
  Builder builder(buffer);
  collator.add(builder, text, Order::kAscNullsLast);
  EXPECT_TRUE(builder.ok());
  return std::string(to_text(builder.key()));
}

TEST(Collator, OnlyADeterministicOneBreaksTies) {
  const Collator exact(IcuCollator::open("und-u-ks-level1"));
  const Collator loose(IcuCollator::open("und-u-ks-level1"), Determinism::kNondeterministic);
  EXPECT_LT(field_of(exact, "Ada"), field_of(exact, "ada"));
  EXPECT_EQ(field_of(loose, "Ada"), field_of(loose, "ada"));
}

TEST(Collator, RefusalFailsTheBuilder) {
  const auto refusal_of = [](const char* locale, std::string_view text) {
    std::array<uint8_t, 64> buffer;
    Builder builder(buffer);
    const Added added =
        Collator(IcuCollator::open(locale)).add(builder, text, Order::kAscNullsLast);
    EXPECT_EQ(builder.status(), Status::kInvalidValue);
    EXPECT_EQ(builder.size(), 0U);
    return added.refusal;
  };
  EXPECT_EQ(refusal_of("th", "-\u0e4c"), Refusal::kMarkAfterVariable);
  EXPECT_EQ(refusal_of("swedish", "a"), Refusal::kUnknownLocale);
}

template <class Provider>
void check_scratch_grows(const Collator<Provider>& collator, const std::string& text) {
  std::vector<uint8_t> buffer(100 * text.size());
  std::vector<uint8_t> scratch;
  for (int attempt = 0; attempt < 3; ++attempt) {
    Builder builder(buffer);
    const Added added = collator.add(builder, text, Order::kAscNullsLast, scratch);
    if (builder.ok()) {
      EXPECT_NE(to_text(builder.key()).find(text), std::string_view::npos);
      return;
    }
    ASSERT_EQ(builder.status(), Status::kShortBuffer);
    ASSERT_EQ(added.refusal, Refusal::kSmallScratch);
    scratch.resize(added.scratch_needed);
  }
  FAIL() << "the scratch that was asked for is too little";
}

TEST(Collator, AsksForTheScratchThatLongTextNeeds) {
  Texts texts(seed());
  for (const std::string& text :
       {texts.sized(&Texts::prose, 50000), texts.sized(&Texts::french, 50000),
        texts.repeat({"\ufdfa"}, 999)}) {
    check_scratch_grows(Collator(IcuCollator::open("en")), text);
    check_scratch_grows(Collator(GlibcCollator::open("en_US.UTF-8")), text);
  }
}

TEST(Collator, ThreadsShareOne) {
  const Collator glibc(GlibcCollator::open("en_US.UTF-8"));
  const Collator icu(IcuCollator::open("fr-CA"));
  const auto all_fields = [&] {
    Texts texts(seed());
    std::string fields;
    for (int i = 0; i < 5000; ++i) {
      const std::string text = texts.french() + texts.japanese();
      fields += field_of(glibc, text) + field_of(icu, text);
    }
    return fields;
  };
  std::array<std::string, 4> results;
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (std::string& result : results) threads.emplace_back([&] { result = all_fields(); });
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(std::ranges::count(results, all_fields()), std::ssize(results));
}

}  // namespace
}  // namespace schottky::test
