// Sort keys that order exactly as glibc's strcoll does, ties included. strxfrm's keys do not.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>

#include "digest.h"
#include "glibc_ascii.h"
#include "glibc_walk.h"
#include "result.h"
#include "self_test.h"

namespace schottky::collation {

// Immutable, and so safe to share between threads. On another C library it refuses every locale.
class GlibcCollator {
 public:
  // The locale must outlive the collator. For the global one, pass duplocale(LC_GLOBAL_LOCALE).
  static GlibcCollator borrow(locale_t locale) { return GlibcCollator(locale); }

  static GlibcCollator open(const char* name) {
    const locale_t locale = newlocale(LC_COLLATE_MASK, name, locale_t{});
    GlibcCollator collator(locale);
    collator.owned_.reset(locale);
    return collator;
  }

  // kNone if the collator is usable. If not, every call gives this refusal.
  Refusal refusal() const { return refusal_; }

  // Whether the locale has no weights, as C.UTF-8. The key is then the text.
  bool bytewise() const { return refusal_ == Refusal::kNone && tables().levels() == 0; }

  // The text is in the locale's encoding, and may be invalid in it. Time is linear in its size.
  SortKey sort_key(std::string_view text, std::span<uint8_t> out, Poll poll = nullptr) const {
    if (refusal_ != Refusal::kNone) return {0, refusal_};
    const detail::Bytes bytes = detail::bytes_of(text);
    if (const auto size = state_->ascii.write(bytes, out)) return {*size};
    if (text.find('\0') != std::string_view::npos) return {0, Refusal::kNulByte};
    if (!bytewise()) return {state_->walk.write(bytes, out, poll)};
    if (bytes.size() <= out.size()) std::ranges::copy(bytes, out.begin());
    return {bytes.size()};
  }

  // Checks keys against `int compare(string_view, string_view)`, which breaks ties bytewise if
  // `deterministic`, and may longjmp. The probes are valid in the locale's own encoding.
  template <class Compare>
  Refusal self_test(Compare compare, bool deterministic = true) const {
    if (refusal_ != Refusal::kNone) return refusal_;
    std::array<std::string_view, kAsciiProbes.size() + kUtf8Probes.size()> texts;
    auto end = std::ranges::copy(kAsciiProbes, texts.begin()).out;
    if (tables().codeset() == "UTF-8") end = std::ranges::copy(kUtf8Probes, end).out;
    if (tables().codeset() == "ISO-8859-1") end = std::ranges::copy(kLatin1Probes, end).out;
    return detail::check_probes<texts.size()>(
        {texts.begin(), end}, [this](auto text, auto out) { return sort_key(text, out); }, compare,
        deterministic);
  }

  // Checks keys against strcoll_l.
  Refusal self_test() const {
    const auto compare = [this](std::string_view a, std::string_view b) {
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): probes are literals.
      return strcoll_l(a.data(), b.data(), locale_);
    };
    return self_test(compare, false);
  }

  // Changes when keys may: a hash of the tables and of the version of our code for them.
  uint64_t behaviour() const {
    if (refusal_ != Refusal::kNone) return 0;
    detail::Digest digest;
    digest.add(detail::kGlibcCodeVersion);
    digest.add(tables().levels());
    digest.add(tables().image());
    return digest.value();
  }

  locale_t locale() const { return locale_; }

  // The tables and codes behind the keys of a usable collator. Not part of the stable interface.
  const detail::GlibcWalk& walk() const { return state_->walk; }

 private:
  struct State {
    detail::GlibcWalk walk;
    detail::GlibcAscii ascii;
  };

  struct FreeLocale {
    void operator()(locale_t locale) const { freelocale(locale); }
  };

  // Probes for each level, for contractions, and for strcoll's bugs in backward runs.
  static constexpr auto kAsciiProbes = std::to_array<std::string_view>(
      {"",     " ",    "-",    "_",     "$",       "0",       "9",   "a",   "A",    "b",
       "B",    "z",    "Z",    "aa",    "aA",      "Aa",      "ab",  "a b", "a-b",  "ab-",
       "-ab",  "c",    "ch",   "Ch",    "cz",      "h",       "i",   "ll",  "dzs",  "1a",
       "1A",   "1 a",  "1 A",  "12a",   "1-2a",    "12-a",    "12A", "a12", "a1-2", "a1 ",
       "a\tb", "a\1b", "1--a", "5A St", "5-A St.", "5, A St."});
  static constexpr auto kUtf8Probes = std::to_array<std::string_view>(
      {// Expansions and contractions.
       "é", "e\u0301", "É", "cote", "coté", "côte", "côté", "ss", "ß", "å", "l·l", "и\u0306", "й",
       "เก", "ก\u0e48",
       // Probes for strcoll's bugs in backward runs: see GlibcWalk::read_backward.
       "\u030a\u030aa", "\u030aa\u030a", "h\u301fи", "hИ", "東\u0301\u03001", "東\u0300\u03011",
       // Characters that may lack some weights, or all.
       "あ", "ア", "東京", "東a", "a東", "한", "🙂"});
  static constexpr auto kLatin1Probes = std::to_array<std::string_view>(
      {"\xe9", "\xc9", "cote", "cot\xe9", "c\xf4te", "c\xf4t\xe9", "ss", "\xdf", "\xe5", "l\xb7l",
       "1\xa0\xe9", "1\xc9", "\xbd", "\xff"});
  static_assert(kLatin1Probes.size() <= kUtf8Probes.size());

  explicit GlibcCollator(locale_t locale) : locale_(locale) {
    if (locale == locale_t{}) return;
    state_.reset(new (std::nothrow) State);
    refusal_ = state_ ? state_->walk.load(locale) : Refusal::kOutOfMemory;
    if (refusal_ == Refusal::kNone) state_->ascii.load(state_->walk);
  }

  const detail::GlibcTables& tables() const { return state_->walk.tables(); }

  locale_t locale_;
  std::unique_ptr<std::remove_pointer_t<locale_t>, FreeLocale> owned_;
  std::unique_ptr<State> state_;
  Refusal refusal_ = Refusal::kUnknownLocale;
};

}  // namespace schottky::collation
