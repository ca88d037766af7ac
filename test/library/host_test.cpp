// The library inside programs with their own locale, arithmetic, threads and strings.
#include <gtest/gtest.h>

#include <cfenv>
#include <clocale>
#include <string>
#include <thread>

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

#include "harness.h"
#include "library/key_codec.h"

namespace {

using namespace harness;
namespace library = schottky::library;

// Pashto's takes two bytes.
TEST(Host, IgnoresTheLocalesDecimalPoint) {
  const locale_t pashto = newlocale(LC_NUMERIC_MASK, "ps_AF.UTF-8", locale_t{});
  if (pashto == locale_t{}) GTEST_SKIP();
  const Codec codec(descriptor({R"({"kind": "numeric"})", R"({"kind": "float8"})"}));
  const locale_t before = uselocale(pashto);
  EXPECT_EQ(codec.decode(codec.encode("[1.5, 2.5]")), R"({"a": 1.5, "b": 2.5})");
  uselocale(before);
  freelocale(pashto);
}

TEST(Host, WorksWhileAThreadEnds) {
  // So large that freed memory goes back to the system.
  const std::string fields = R"({"a": ")" + std::string(size_t{40} << 20, 'x') + "\"}";
  const Codec codec(descriptor({collated("text")}));
  const auto use = [&](const void*) { EXPECT_TRUE(codec.decode(codec.encode(fields)) == fields); };
  std::jthread([&] {
    thread_local const std::shared_ptr<void> at_exit(nullptr, use);
    use(nullptr);
  }).join();
}

TEST(Host, ThreadsShareACodecButNotTheirErrors) {
  const Codec codec(descriptor({container("array", kInt), collated("text")}));
  const auto work = [&codec](const std::string& id) {
    const std::string fields = R"({"a": [)" + id + R"(], "b": ")" + id + "\"}";
    const std::string word = "x" + id;
    const std::string wrong = R"([[")" + word + R"("]])";
    for (int round = 0; round < 2000; ++round) {
      ASSERT_EQ(codec.decode(codec.encode(fields)), fields);
      ASSERT_TRUE(fails(codec.encode(wrong), SCHOTTKY_BAD_VALUE, word));
    }
  };
  std::array<std::jthread, 4> threads;
  for (int id = 0; std::jthread& thread : threads)
    thread = std::jthread(work, std::to_string(id++));
}

// Floats have the same key and the same JSON after `change_arithmetic` as before it.
void expect_same_floats(auto change_arithmetic) {
  const Codec codec(descriptor(
      {container("array", R"({"kind": "float4"})"), container("array", R"({"kind": "float8"})")}));
  const std::string fields = "[[0.1, 3.3, -1e-45], [0.1, 0.3, 1e-310]]";
  const std::string key = codec.encode(fields);
  const std::string json = codec.decode(key);
  ASSERT_TRUE(json.starts_with(R"({"a": [0.1, 3.3, -0.000)"));
  std::jthread([&] {
    change_arithmetic();
    const int rounding = std::fegetround();
    EXPECT_EQ(codec.encode(fields), key);
    EXPECT_EQ(codec.decode(key), json);
    EXPECT_EQ(std::fegetround(), rounding);
  }).join();
}

TEST(Host, IgnoresTheDirectionOfRounding) {
  expect_same_floats([] { std::fesetround(FE_DOWNWARD); });
  expect_same_floats([] { std::fesetround(FE_UPWARD); });
}

#ifdef __x86_64__
// As in any program that has some part linked with -ffast-math.
TEST(Host, KeepsTinyFloatsWhereTheyCountAsZero) {
  expect_same_floats([] { _mm_setcsr(_mm_getcsr() | _MM_DENORMALS_ZERO_ON | _MM_FLUSH_ZERO_ON); });
}
#endif

TEST(Host, AppendsToAStringOfAnyLength) {
  const library::KeyCodec codec(descriptor({kInt}));
  library::Workspace work;
  std::string lines;
  lines.reserve(library::kMaxSize + 100);
  lines.append(library::kMaxSize, '\n');
  codec.append_json(codec.parse_json("[7]", work), lines);
  EXPECT_EQ(lines.substr(library::kMaxSize), R"({"a": 7})");
}

TEST(Host, OneWorkspaceServesAKeyInsideAKey) {
  const std::string bytea = R"({"kind": "bytea"})";
  const library::KeyCodec inner(replaced(descriptor({bytea, bytea}), "asc", "desc"));
  const library::KeyCodec outer(descriptor({bytea, kInt}));
  library::Workspace work;
  library::Workspace other;
  for (size_t size = 0; size < 100; ++size) {
    const std::string bytes = std::string(size, 'x') + '\0';
    const std::array<library::Value, 2> fields = {schottky::to_bytes(bytes),
                                                  schottky::to_bytes(bytes)};
    const std::array<library::Value, 1> apart = {inner.encode(fields, other)};
    const library::KeyRange range = outer.bounds(apart, int64_t{1}, int64_t{2}, "[)", work);

    const std::array<library::Value, 2> nested = {inner.encode(fields, work), int64_t{1}};
    EXPECT_EQ(outer.bounds(std::span(nested).first(1), int64_t{1}, int64_t{2}, "[)", work).stop,
              range.stop);
    const schottky::ByteView key = outer.encode(nested, work);
    ASSERT_EQ(schottky::to_text(key), range.start);

    const auto found = std::get<schottky::ByteView>(outer.decode(key, work)[0]);
    for (const library::Value& field : inner.decode(found, work)) {
      ASSERT_EQ(schottky::to_text(std::get<schottky::ByteView>(field)), bytes);
    }
  }
}

}  // namespace
