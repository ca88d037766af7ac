#include "locale/case_folding.h"

extern "C" {
#include <catalog/pg_collation.h>
#include <mb/pg_wchar.h>
#include <utils/formatting.h>
#include <utils/memutils.h>
}

#include "pg/digest.h"

namespace schottky::locale {
namespace {

std::string_view server_lower(std::string_view text) {
  return str_tolower(text.data(), text.size(), DEFAULT_COLLATION_OID);
}

// It does not in Turkish.
bool ascii_folds_plainly() {
  static std::optional<bool> plainly;
  if (!plainly) {
    plainly = server_lower("ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "abcdefghijklmnopqrstuvwxyz";
  }
  return *plainly;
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
  if (!is_plain_ascii(text) || !ascii_folds_plainly()) return to_bytes(server_lower(to_text(text)));
  auto* folded = static_cast<uint8_t*>(palloc(text.size()));
  std::ranges::transform(text, folded, [](uint8_t byte) {
    return byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
  });
  return {folded, text.size()};
}

const char* case_folding_behaviour() {
  static const char* behaviour = nullptr;
  if (behaviour == nullptr) {
    behaviour = MemoryContextStrdup(TopMemoryContext, pg::digest(server_lower(every_letter())));
  }
  return behaviour;
}

}  // namespace schottky::locale
