// A table of the first-level weights of single characters, for sorting UTF-8 text.
//
// Those weights decide nearly every comparison, and looking up a few of them costs a tenth of what
// a whole key does. The table takes plain text only: text in which no character's weights depend on
// another. It learns each character from the collation's own keys when it first meets it.
#pragma once

#include "locale/weigher.h"

namespace schottky::locale {

class Primaries {
 public:
  // Null if there can be no such table. The result is never freed.
  static Primaries* open(Weigher& weigher);

  struct Window {
    uint64_t bytes;  // of the weights, the first of them highest, padded with zeros
    size_t size;     // how many of those eight the text has
    size_t read;     // how much of the text decided this
  };

  // The weights from `offset` on. Nothing if the text is not plain that far.
  std::optional<Window> window(ByteView text, size_t offset) {
    uint64_t bytes = 0;
    auto filled = -8 * static_cast<int64_t>(offset);
    const auto read = scan(text, [&](const Weights& weights, const uint8_t* /*next*/) {
      if (filled >= 64) return false;
      const uint64_t code = uint64_t{weights.code} << 32;
      bytes |= filled >= 0 ? code >> filled : code << std::min<int64_t>(-filled, 32);
      filled += weights.bits;
      return true;
    });
    if (!read) return std::nullopt;
    return Window{bytes, static_cast<size_t>(std::clamp<int64_t>(filled / 8, 0, 8)), *read};
  }

  struct Skip {
    size_t text = 0;
    size_t weights = 0;
  };

  // How much window() need not be given of the texts that start with these bytes.
  Skip skip(ByteView prefix);

 private:
  enum class Kind : uint8_t { kUnknown, kNotPlain, kMayFollow, kPlain };

  struct Weights {
    uint32_t code;  // the first byte highest
    uint8_t bits;
    Kind kind;
  };

  struct Pair {
    char32_t second;
    char32_t first;

    auto operator<=>(const Pair&) const = default;
  };

  static constexpr size_t kPageSize = 256;
  static constexpr char32_t kMalformed = 0x110000;

  explicit Primaries(Weigher& weigher) : weigher_(weigher) { pages_[0] = first_page_.data(); }

  // Takes a character that is not ASCII, or gives kMalformed.
  static char32_t take_multibyte(const uint8_t*& next, const uint8_t* end);
  static void note_contraction(ByteView text, void* primaries);

  // Calls visit(weights, next) for each character until that returns false, and says how far it
  // got.
  template <class Visit>
  [[gnu::always_inline]] std::optional<size_t> scan(ByteView text, Visit visit) {
    const uint8_t* next = text.data();
    const uint8_t* const end = next + text.size();
    for (char32_t previous = 0; next != end;) {
      const char32_t c = *next < 0x80 ? *next++ : take_multibyte(next, end);
      const Weights* weights = c < kPageSize ? &first_page_[c] : &weights_of(c);
      if (weights->kind != Kind::kPlain && !is_plain_after(previous, c)) [[unlikely]] {
        return std::nullopt;
      }
      if (!visit(*weights, next)) break;
      previous = c;
    }
    return next - text.data();
  }

  Weights& weights_of(char32_t c);
  bool is_plain_after(char32_t previous, char32_t c);
  Weights learn(char32_t c);

  Weigher& weigher_;
  std::array<Weights, kPageSize> first_page_ = {};
  std::array<Weights*, kMalformed / kPageSize + 1> pages_ = {};
  std::span<Pair> pairs_;  // the neighbours in contractions
  size_t pair_count_ = 0;
};

}  // namespace schottky::locale
