// Fuzzes the keys made from glibc's tables, with strcoll_l as the oracle. LOCPATH must hold
// en_US.UTF-8 and fr_CA.UTF-8.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "collation/glibc.h"

namespace {

using schottky::collation::GlibcCollator;
using schottky::collation::Refusal;
using schottky::collation::SortKey;

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "collation_fuzz: %s\n", what);
  std::abort();
}

// Both buffers are on the heap and no larger than they must be, for the sanitizer to watch.
std::vector<uint8_t> key_of(const GlibcCollator& collator, const std::string& text, size_t room) {
  const std::vector<char> exact(text.begin(), text.end());
  std::vector<uint8_t> out(room);
  SortKey key = collator.sort_key({exact.data(), exact.size()}, out);
  if (key.size > out.size()) {
    out = std::vector<uint8_t>(key.size);
    key = collator.sort_key({exact.data(), exact.size()}, out);
  }
  require(key.refusal == Refusal::kNone, "the text or its locale was refused");
  require(key.size <= out.size(), "the room that was asked for is too little");
  out.resize(key.size);
  require(std::ranges::count(out, 0) == 0, "a key holds a zero byte");
  return out;
}

}  // namespace

// glibc's newlocale leaks its copy of LOCPATH.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" const char* __lsan_default_suppressions() { return "leak:argz_add_sep"; }

// The first byte picks the locale and the first buffer's size. NULs cut the rest into a shared
// start, two middles and a shared end, because the later levels only decide between near ties.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const GlibcCollator english = GlibcCollator::open("en_US.UTF-8");
  static const GlibcCollator french = GlibcCollator::open("fr_CA.UTF-8");
  if (size == 0) return 0;
  const GlibcCollator& collator = data[0] % 2 == 0 ? english : french;
  const size_t room = size * (data[0] / 2) / 8;

  std::array<std::string, 4> parts;
  size_t part = 0;
  for (uint8_t byte : std::span(data, size).subspan(1)) {
    if (byte == 0) {
      part = (part + 1) % parts.size();
    } else {
      parts[part] += static_cast<char>(byte);
    }
  }
  const std::string a = parts[0] + parts[1] + parts[3];
  const std::string b = parts[0] + parts[2] + parts[3];
  const auto by_key = key_of(collator, a, room) <=> key_of(collator, b, 0);
  require(by_key == (strcoll_l(a.c_str(), b.c_str(), collator.locale()) <=> 0),
          "the keys disagree with strcoll_l");
  return 0;
}
