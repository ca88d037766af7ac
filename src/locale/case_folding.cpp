#include "locale/case_folding.h"

extern "C" {
#include <catalog/pg_collation.h>
#include <mb/pg_wchar.h>
#include <utils/formatting.h>
#include <utils/memutils.h>
}

#include "kernel/short_run.h"
#include "pg/digest.h"

namespace schottky::locale {
namespace {

std::string_view server_lower(std::string_view text) {
  return str_tolower(text.data(), text.size(), DEFAULT_COLLATION_OID);
}

// Whether A to Z become a to z. In Turkish, I does not.
bool ascii_folds_plainly() {
  static std::optional<bool> plainly;
  if (!plainly) {
    plainly = server_lower("ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "abcdefghijklmnopqrstuvwxyz";
  }
  return *plainly;
}

// Lower-cases a vector or more of text. Returns false if it has a zero or is not ASCII.
struct FoldAscii {
  template <class Isa>
  [[gnu::always_inline]] static bool run(const uint8_t* from, size_t size, uint8_t* to) {
    using Vector = typename Isa::Vector;
    using Signed = decltype(Vector{} == 0);
    Signed plain = ~Signed{};
    const auto fold_vector = [&](size_t at) __attribute__((always_inline)) {
      Vector lanes;
      simd::load(lanes, from + at);
      plain &= Signed(lanes) > 0;
      // With 'A' moved to the least signed value, one comparison finds the capitals.
      const Signed capitals = Signed(lanes + (0x80 - 'A')) < INT8_MIN + ('Z' - 'A' + 1);
      simd::store(to + at, Vector(lanes | (Vector(capitals) & ('a' - 'A'))));
    };
    // The last vector overlaps bytes that are done.
    const size_t last = size - sizeof(Vector);
    for (size_t at = 0; at < last; at += sizeof(Vector)) fold_vector(at);
    fold_vector(last);
    return Isa::bits(Vector(~plain)) == 0;
  }
};

bool fold_ascii(ByteView text, uint8_t* to) {
  if (text.size() >= simd::kShortRun) return simd::run<FoldAscii>(text.data(), text.size(), to);
  if (text.size() >= sizeof(simd::Vector16)) {
    return FoldAscii::run<simd::Baseline>(text.data(), text.size(), to);
  }
  std::ranges::transform(text, to, [](uint8_t byte) {
    return byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
  });
  return is_plain_ascii(text);
}

std::string_view every_letter() {
  // All of Unicode's first two planes but the ideographs, syllables, symbols and private use.
  static constexpr std::pair<pg_wchar, pg_wchar> kBlocks[] = {
      {0x80, 0x2fff},     {0xa000, 0xabff},   {0xfb00, 0xffef},
      {0x10000, 0x11fff}, {0x16000, 0x16fff}, {0x1d000, 0x1efff}};

  StringInfo letters = makeStringInfo();
  const int last_byte = pg_database_encoding_max_length() == 1 ? 0xff : 0x7f;
  for (int byte = 1; byte <= last_byte; ++byte) {
    const char letter = static_cast<char>(byte);
    if (pg_verifymbstr(&letter, 1, true)) appendStringInfoChar(letters, letter);
  }
  if (GetDatabaseEncoding() == PG_UTF8) {
    for (const auto& [first, last] : kBlocks) {
      for (pg_wchar code = first; code <= last; ++code) {
        unsigned char utf8[4];
        unicode_to_utf8(code, utf8);
        appendBinaryStringInfo(letters, reinterpret_cast<char*>(utf8), pg_utf_mblen(utf8));
      }
    }
  }
  return letters->data;
}

}  // namespace

ByteView fold_case(ByteView text) {
  if (ascii_folds_plainly()) {
    auto* folded = static_cast<uint8_t*>(palloc(text.size()));
    if (fold_ascii(text, folded)) return {folded, text.size()};
    pfree(folded);
  }
  return to_bytes(server_lower(to_text(text)));
}

const char* case_folding_behaviour() {
  static const char* behaviour = nullptr;
  if (behaviour == nullptr) {
    behaviour = MemoryContextStrdup(TopMemoryContext, pg::digest(server_lower(every_letter())));
  }
  return behaviour;
}

}  // namespace schottky::locale
