// Reads the weight tables of a glibc locale: splits text into elements and finds their weights.
#pragma once

#include <locale.h>
#if defined(__GLIBC__)
#include <gnu/libc-version.h>
#include <langinfo.h>
#elif __has_include(<xlocale.h>)
#include <xlocale.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <span>
#include <string_view>

#include "result.h"

namespace schottky::collation::detail {

using Bytes = std::span<const uint8_t>;

inline Bytes bytes_of(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

// A character or contraction: its rule set in the top byte, then the place of its weights.
using Element = uint32_t;

constexpr size_t rule_set_of(Element element) { return element >> 24; }
constexpr size_t place_of(Element element) { return element & 0xffffff; }

// Takes one weight from the front. glibc writes these numbers as UTF-8 writes code points.
inline uint32_t take_weight(Bytes& weights) {
  uint32_t weight = weights[0];
  size_t size = 1;
  if (weight >= 0x80) {
    weight &= 0x7fU >> std::countl_one(weights[0]);
    for (; size < weights.size() && (weights[size] & 0xc0) == 0x80; ++size) {
      weight = weight << 6 | (weights[size] & 0x3f);
    }
  }
  weights = weights.subspan(size);
  return weight;
}

class GlibcTables {
 public:
  static constexpr size_t kMaxLevels = 8;

  Refusal load(locale_t locale) {
    if (const Refusal refusal = locate(locale); refusal != Refusal::kNone) return refusal;
    if (levels_ == 0) return Refusal::kNone;
    if (!read_rules()) return Refusal::kUnknownTables;
    return index_records() ? Refusal::kNone : Refusal::kOutOfMemory;
  }

  size_t levels() const { return levels_; }
  std::string_view codeset() const { return codeset_; }
  Bytes image() const { return image_; }
  // Every element's place is below this.
  size_t places() const { return records_ - weights_; }

  // Whether the level also compares how many weightless elements precede each weight.
  bool positional(size_t level) const { return (rules_[level] & kPosition) != 0; }

  bool ever_backward(size_t level) const { return backward_sets_[level] != 0; }
  bool backward(Element element, size_t level) const {
    return (backward_sets_[level] >> rule_set_of(element) & 1) != 0;
  }

  Bytes weights(Element element, size_t level) const {
    const uint8_t* entry = weights_ + place_of(element);
    for (; level > 0; --level) entry += 1 + *entry;
    return {entry + 1, *entry};
  }

  // Takes one element from the front of text that is not empty.
  Element take_element(Bytes& text) const {
    const uint8_t first = text[0];
    text = text.subspan(1);
    if (first_bytes_[first] >= 0) return first_bytes_[first];

    const int32_t pair = pairs_[rows_[first]][text.empty() ? 0 : text[0]];
    if (pair >= 0) {
      if ((pair & kTakesBoth) != 0) text = text.subspan(1);
      return pair & ~kTakesBoth;
    }
    for (Record record = record_at(pair);; record = record.next()) {
      if (record.size() > text.size()) continue;
      const ptrdiff_t distance = record.find(text.data());
      if (distance < 0) continue;
      text = text.subspan(record.size());
      return element_in(record, distance);
    }
  }

  Element element_of(uint8_t byte) const {
    Bytes text(&byte, 1);
    return take_element(text);
  }

  // Whether a longer element may start with these two bytes, as Czech "ch" does.
  bool may_join(uint8_t first, uint8_t second) const {
    if (first_bytes_[first] >= 0) return false;
    const int32_t pair = pairs_[rows_[first]][second];
    return pair < 0 || (pair & kTakesBoth) != 0;
  }

  // Visits the bytes of each element that has several: a contraction, or a character beyond ASCII.
  // Returns false at a range whose bounds differ before their last byte, which localedef never
  // makes.
  template <class Visit>
  bool for_each_sequence(Visit visit) const {
    std::array<uint8_t, 256> bytes;
    for (size_t first = 0; first < 256; ++first) {
      if (first_bytes_[first] >= 0) continue;
      bytes[0] = first;
      for (Record record = record_at(first_bytes_[first]); !record.last(); record = record.next()) {
        const size_t last = record.size() - 1;
        if (!std::equal(record.low(), record.low() + last, record.high())) return false;
        std::copy_n(record.low(), last, &bytes[1]);
        for (int byte = record.low()[last]; byte <= record.high()[last]; ++byte) {
          bytes[1 + last] = byte;
          visit(Bytes(bytes.data(), 1 + record.size()));
        }
      }
    }
    return true;
  }

 private:
  static constexpr uint8_t kBackward = 2;
  static constexpr uint8_t kPosition = 4;
  static constexpr size_t kMaxRuleSets = 64;

  // glibc lists, for each first byte, the byte strings or ranges of them that may follow it. This
  // is one entry of such a list. An empty one ends the list.
  struct Record {
    const uint8_t* start;

    int32_t value() const {
      int32_t value;
      std::memcpy(&value, start, sizeof value);
      return value;
    }
    bool is_range() const { return value() < 0; }
    size_t size() const { return start[4]; }
    bool last() const { return size() == 0; }
    const uint8_t* low() const { return start + 5; }
    const uint8_t* high() const { return is_range() ? low() + size() : low(); }
    Record next() const { return {start + (high() + size() - start + 3) / 4 * 4}; }

    // How far the text is above the low bound, or -1 if it is out of bounds.
    ptrdiff_t find(const uint8_t* text) const {
      ptrdiff_t above_low = 0;
      ptrdiff_t below_high = 0;
      for (size_t i = 0; i < size(); ++i) {
        above_low = above_low * 256 + text[i] - low()[i];
        below_high = below_high * 256 + high()[i] - text[i];
        if (above_low < 0 || below_high < 0) return -1;
      }
      return above_low;
    }
  };

  // Searching those lists is slow, so we add a table by second byte. An entry is an element, or
  // minus the offset of the first record that can match. kTakesBoth marks an element that includes
  // the second byte.
  using Pairs = std::array<int32_t, 256>;
  static constexpr int32_t kTakesBoth = kMaxRuleSets << 24;

  Record record_at(int32_t minus_offset) const { return {records_ - minus_offset}; }

  Element element_in(Record record, ptrdiff_t distance) const {
    return record.is_range() ? ranges_[distance - record.value()] : record.value();
  }

  Refusal locate([[maybe_unused]] locale_t locale) {
#if defined(__GLIBC__)
    if (strverscmp(gnu_get_libc_version(), "2.28") < 0) return Refusal::kUnsupportedLibc;
    const auto item = [locale](nl_item name) {
      return reinterpret_cast<const uint8_t*>(nl_langinfo_l(name, locale));
    };
    // nl_langinfo_l returns this number in the bits of its pointer.
    const uint8_t* count = item(_NL_COLLATE_NRULES);
    std::memcpy(&levels_, static_cast<const void*>(&count), sizeof levels_);
    if (levels_ == 0) return Refusal::kNone;

    // The tables lie one after another, which is the only record of their sizes.
    const std::array parts{item(_NL_COLLATE_RULESETS),   item(_NL_COLLATE_TABLEMB),
                           item(_NL_COLLATE_WEIGHTMB),   item(_NL_COLLATE_EXTRAMB),
                           item(_NL_COLLATE_INDIRECTMB), item(_NL_COLLATE_GAP1)};
    if (!std::ranges::is_sorted(parts) || parts[2] - parts[1] != 256 * sizeof(int32_t)) {
      return Refusal::kUnknownTables;
    }
    image_ = {parts.front(), parts.back()};
    rules_ = {parts[0], parts[1]};
    first_bytes_ = reinterpret_cast<const int32_t*>(parts[1]);
    weights_ = parts[2];
    records_ = parts[3];
    ranges_ = reinterpret_cast<const int32_t*>(parts[4]);
    codeset_ = nl_langinfo_l(_NL_COLLATE_CODESET, locale);
    return Refusal::kNone;
#else
    return Refusal::kUnsupportedLibc;
#endif
  }

  bool read_rules() {
    if (levels_ > kMaxLevels || rules_.size() < levels_ || rules_.size() > kMaxRuleSets * levels_ ||
        positional(0)) {
      return false;
    }
    // Zeros pad the table.
    for (size_t i = 0; i < rules_.size() && rules_[i] != 0; ++i) {
      const size_t level = i % levels_;
      if (((rules_[i] ^ rules_[level]) & kPosition) != 0) return false;
      if ((rules_[i] & kBackward) == 0) continue;
      if (level == 0 || positional(level)) return false;
      backward_sets_[level] |= uint64_t{1} << (i / levels_);
    }
    return true;
  }

  bool index_records() {
    const auto has_records = [](int32_t value) { return value < 0; };
    pairs_.reset(new (std::nothrow)
                     Pairs[std::count_if(first_bytes_, first_bytes_ + 256, has_records)]);
    if (!pairs_) return false;
    for (size_t first = 0, row = 0; first < 256; ++first) {
      if (!has_records(first_bytes_[first])) continue;
      rows_[first] = row;
      index_list(record_at(first_bytes_[first]), pairs_[row++]);
    }
    return true;
  }

  void index_list(Record record, Pairs& pairs) const {
    constexpr int32_t kUnset = INT32_MIN;
    pairs.fill(kUnset);
    for (; !record.last(); record = record.next()) {
      // A second byte of 0 stands for the end of the text.
      for (int second = std::max<int>(1, *record.low()); second <= *record.high(); ++second) {
        if (pairs[second] != kUnset) continue;
        pairs[second] = static_cast<int32_t>(
            record.size() == 1 ? element_in(record, second - *record.low()) | kTakesBoth
                               : records_ - record.start);
      }
    }
    std::ranges::replace(pairs, kUnset, record.value());
  }

  uint32_t levels_ = 0;
  std::string_view codeset_;
  Bytes image_;
  Bytes rules_;
  const int32_t* first_bytes_ = nullptr;
  const uint8_t* weights_ = nullptr;
  const uint8_t* records_ = nullptr;
  const int32_t* ranges_ = nullptr;
  std::array<uint64_t, kMaxLevels> backward_sets_{};
  std::array<uint8_t, 256> rows_{};
  std::unique_ptr<Pairs[]> pairs_;
};

}  // namespace schottky::collation::detail
