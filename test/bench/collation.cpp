// Measures collation keys beside the libraries' own. Prints the arguments of `figure`, with tabs.
#include <unicode/ustring.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#include "collation/glibc.h"
#include "collation/icu.h"
#include "collation/texts.h"

namespace {

using schottky::collation::GlibcCollator;
using schottky::collation::IcuCollator;
using schottky::collation::Refusal;
using schottky::test::kAsciiKinds;
using schottky::test::kOtherKinds;
using schottky::test::NamedKind;
using schottky::test::Texts;
using Sample = std::vector<std::string>;

constexpr std::array<size_t, 3> kSizes{12, 30, 200};
// A tag, and a tuple of two byte strings.
constexpr size_t kFraming = 15;

std::array<uint8_t, size_t{64} << 20> out;
std::array<char16_t, 4096> scratch;

// Too many strings for a branch predictor to learn.
Sample sample(std::span<const NamedKind> kinds, size_t size) {
  Texts texts(size);
  Sample result(std::max<size_t>(1, 240000 / size));
  for (std::string& text : result) text = texts.sized(kinds[texts.below(kinds.size())].kind, size);
  return result;
}

template <class Work>
double nanoseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  [[maybe_unused]] const volatile auto result = work();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

template <class MakeKey>
double per_key(const Sample& texts, MakeKey make_key) {
  const auto all = [&] {
    size_t total = 0;
    for (const std::string& text : texts) total += make_key(text);
    return total;
  };
  return nanoseconds(all) / static_cast<double>(texts.size());
}

// The best of several alternating rounds, for each size.
template <class Ours, class Theirs>
void race(const std::string& name, const char* target, std::span<const NamedKind> kinds, Ours ours,
          Theirs theirs) {
  for (size_t size : kSizes) {
    const Sample texts = sample(kinds, size);
    double our_time = 1e18;
    double their_time = 1e18;
    for (int round = 0; round < 9; ++round) {
      our_time = std::min(our_time, per_key(texts, ours));
      their_time = std::min(their_time, per_key(texts, theirs));
    }
    std::printf("%s, %zu B\t%f\t%s%.0f ns against %.0f\n", name.c_str(), size,
                their_time / our_time, target, our_time, their_time);
  }
}

void time_glibc(const char* locale, const char* label, const char* target,
                std::span<const NamedKind> kinds) {
  const GlibcCollator collator = GlibcCollator::open(locale);
  race(
      std::string("glibc key against strxfrm, ") + locale + ", " + label, target, kinds,
      [&](auto& text) { return collator.sort_key(text, out).size; },
      [&](auto& text) {
        return strxfrm_l(reinterpret_cast<char*>(out.data()), text.c_str(), out.size(),
                         collator.locale());
      });
}

void time_icu(const char* locale, const char* label, const char* target,
              std::span<const NamedKind> kinds) {
  const IcuCollator collator = IcuCollator::open(locale);
  race(
      std::string("ICU key against ICU's two calls, ") + locale + ", " + label, target, kinds,
      [&](auto& text) { return collator.sort_key(text, out, scratch).size; },
      [&](auto& text) {
        UErrorCode status = U_ZERO_ERROR;
        int32_t length = 0;
        u_strFromUTF8(scratch.data(), scratch.size(), &length, text.data(), text.size(), &status);
        return ucol_getSortKey(collator.handle(), scratch.data(), length, out.data(), out.size());
      });
}

void measure_sizes(const GlibcCollator& collator) {
  for (const NamedKind& kind : kAsciiKinds) {
    for (size_t size : {0, 200}) {
      Texts texts(1);
      constexpr int kCount = 2000;
      double input = 0;
      double keys = 0;
      for (int i = 0; i < kCount; ++i) {
        const std::string text = size > 0 ? texts.sized(kind.kind, size) : (texts.*kind.kind)();
        input += static_cast<double>(text.size()) / kCount;
        keys += static_cast<double>(collator.sort_key(text, out).size) / kCount;
      }
      const double field = kFraming + input + keys;
      std::printf("glibc field less 20, per input byte, %s, %.0f B\t%f\tat-most\t4\t", kind.name,
                  input, (field - 20) / input);
      std::printf("key %.1f B, field %.1f B\n", keys, field);
    }
  }
}

void measure_growth(const GlibcCollator& collator, const NamedKind& kind) {
  const auto per_byte = [&](size_t size) {
    const Sample texts = sample({&kind, 1}, size);
    const auto make_key = [&](auto& text) { return collator.sort_key(text, out).size; };
    return std::min(per_key(texts, make_key), per_key(texts, make_key)) / static_cast<double>(size);
  };
  std::printf("glibc time per byte, 4 MB against 4 kB, %s\t%f\tat-most\t1.5\n", kind.name,
              per_byte(4 << 20) / per_byte(4 << 10));
}

// What a new backend pays, the library's own opening of the locale included.
template <class Collator>
void time_set_up(const char* locale) {
  const double time = nanoseconds([&] {
    const Collator collator = Collator::open(locale);
    if (collator.self_test() != Refusal::kNone) std::abort();
    return collator.behaviour();
  });
  std::printf("set-up, self-test and behaviour in ms, %s\t%f\n", locale, time / 1e6);
}

}  // namespace

int main() {
  time_set_up<GlibcCollator>("en_US.UTF-8");
  for (const char* locale : {"en", "th", "zh"}) time_set_up<IcuCollator>(locale);

  const GlibcCollator english = GlibcCollator::open("en_US.UTF-8");
  measure_sizes(english);
  measure_growth(english, kAsciiKinds[1]);
  measure_growth(english, kOtherKinds[0]);

  time_glibc("en_US.UTF-8", "ASCII", "at-least\t2\t", kAsciiKinds);
  time_glibc("cs_CZ.UTF-8", "ASCII", "at-least\t2\t", kAsciiKinds);
  for (const NamedKind& kind : kOtherKinds) {
    time_glibc("en_US.UTF-8", kind.name, "at-least\t3\t", {&kind, 1});
  }

  time_icu("en", "ASCII", "at-least\t1\t", kAsciiKinds);
  time_icu("en", "other", "", kOtherKinds);
  time_icu("fr-CA", "guarded", "", {kOtherKinds.data(), 1});
}
