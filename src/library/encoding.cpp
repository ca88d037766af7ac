#include "encoding.h"

#include <unicode/ucnv.h>
#include <unicode/utf8.h>

#include "json.h"

namespace schottky::library {
namespace {

// ICU lacks some encodings, and its tables for those of several bytes differ from the server's.
// clang-format off
constexpr std::pair<std::string_view, const char*> kEncodings[] = {
    {"UTF8", nullptr}, {"SQL_ASCII", nullptr}, {"MULE_INTERNAL", nullptr},
    {"EUC_JP", nullptr}, {"EUC_JIS_2004", nullptr}, {"EUC_CN", nullptr}, {"EUC_KR", nullptr},
    {"EUC_TW", nullptr},
    {"LATIN1", "ISO-8859-1"}, {"LATIN2", "ISO-8859-2"}, {"LATIN3", "ISO-8859-3"},
    {"LATIN4", "ISO-8859-4"}, {"LATIN5", "ISO-8859-9"}, {"LATIN6", "ISO-8859-10"},
    {"LATIN7", "ISO-8859-13"}, {"LATIN8", "ISO-8859-14"}, {"LATIN9", "ISO-8859-15"},
    {"LATIN10", nullptr}, {"ISO_8859_5", "ISO-8859-5"}, {"ISO_8859_6", "ISO-8859-6"},
    {"ISO_8859_7", "ISO-8859-7"}, {"ISO_8859_8", "ISO-8859-8"},
    {"KOI8R", "KOI8-R"}, {"KOI8U", "KOI8-U"}, {"WIN866", "CP866"}, {"WIN874", "windows-874"},
    {"WIN1250", "CP1250"}, {"WIN1251", "CP1251"}, {"WIN1252", "CP1252"}, {"WIN1253", "CP1253"},
    {"WIN1254", "CP1254"}, {"WIN1255", "CP1255"}, {"WIN1256", "CP1256"}, {"WIN1257", "CP1257"},
    {"WIN1258", "CP1258"}};
// clang-format on

// ICU puts a substitute for what it cannot convert, which then does not come back the same.
bool convert(const char* from, const char* to, std::string_view text, std::string& converted) {
  const auto pass = [](const char* source, const char* target, std::string_view in,
                       std::string& out) {
    require_within_limit(in.size());
    out.resize(4 * in.size());
    UErrorCode status = U_ZERO_ERROR;
    const int32_t size = ucnv_convert(target, source, out.data(), static_cast<int32_t>(out.size()),
                                      in.data(), static_cast<int32_t>(in.size()), &status);
    out.resize(U_SUCCESS(status) ? size : 0);
    return out.size();
  };
  std::string back;
  return pass(from, to, text, converted) > 0 && pass(to, from, converted, back) > 0 && back == text;
}

[[noreturn]] void refuse_beyond_ascii(std::string_view encoding) {
  throw Error(Fault::kLocale, "only ASCII text can be converted exactly to and from " +
                                  std::string(encoding) + "; let the server do it");
}

}  // namespace

bool is_long_utf8(ByteView text) {
  for (size_t at = 0; at < text.size();) {
    UChar32 character = 0;
    // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): in ICU's macro
    U8_NEXT(text, at, text.size(), character);
    if (character <= 0) return false;
  }
  return true;
}

void refuse_utf8() { throw Error(Fault::kValue, "text is not valid UTF-8, or has a zero byte"); }

Encoding::Encoding(std::string_view name) : holds_utf8_(name == "UTF8" || name == "SQL_ASCII") {
  const auto* found = std::ranges::find(kEncodings, name, [](auto& row) { return row.first; });
  if (found == std::end(kEncodings)) {
    throw Error(Fault::kDescriptor, "the descriptor has the unknown encoding " + excerpt(name));
  }
  std::tie(name_, converter_) = *found;
}

ByteView Encoding::from_utf8(std::string_view text, std::string& room) const {
  if (is_plain_ascii(to_bytes(text))) return to_bytes(text);
  if (!is_long_utf8(to_bytes(text))) refuse_utf8();
  if (holds_utf8_) return to_bytes(text);
  if (converter_ == nullptr) refuse_beyond_ascii(name_);
  if (!convert("UTF-8", converter_, text, room)) {
    throw Error(Fault::kValue, excerpt(text) + " has a character that the database's encoding, " +
                                   std::string(name_) + ", lacks");
  }
  return to_bytes(room);
}

std::optional<std::string_view> Encoding::to_utf8(ByteView stored, std::string& room) const {
  const std::string_view text = to_text(stored);
  if (is_plain_ascii(stored) || (holds_utf8_ && is_long_utf8(stored))) return text;
  if (name_ == "UTF8" || text.find('\0') != std::string_view::npos) return std::nullopt;
  if (holds_utf8_) {
    throw Error(Fault::kLocale,
                "the key holds SQL_ASCII text that is not UTF-8; let the server decode it");
  }
  if (converter_ == nullptr) refuse_beyond_ascii(name_);
  if (!convert(converter_, "UTF-8", text, room)) return std::nullopt;
  return room;
}

std::string_view Encoding::read(Reader& in, ByteView stored, Arena& arena) const {
  std::string room;
  const std::optional<std::string_view> text = to_utf8(stored, room);
  in.require(text.has_value(), kInvalidText);
  return room.empty() ? to_text(stored) : arena.text(room);
}

}  // namespace schottky::library
