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

#include "collation/result.h"

namespace schottky::collation::detail {

using Bytes = std::span<const uint8_t>;

inline Bytes bytes_of(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

// A character or contraction: its rule set in the top byte, then where its weights are. It starts
// at the first level, and GlibcTables::next_level moves it on.
using Element = uint32_t;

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

  // Whether the level also compares how many weightless elements precede each weight.
  bool positional(size_t level) const { return (rules_[level] & kPosition) != 0; }
  bool ever_backward(size_t level) const { return ever_backward_[level]; }
  bool backward(Element element, size_t level) const {
    return (rules_[(element >> 24) * levels_ + level] & kBackward) != 0;
  }

  Bytes weights(Element element) const {
    const uint8_t* entry = weights_ + (element & 0xffffff);
    return {entry + 1, *entry};
  }
  Element next_level(Element element) const { return element + 1 + weights(element).size(); }
  Bytes weights(Element element, size_t level) const {
    for (; level > 0; --level) element = next_level(element);
    return weights(element);
  }

  // Takes one element from the front of text that is not empty.
  Element take_element(Bytes& text) const {
    const uint8_t first = text[0];
    text = text.subspan(1);
    if (first_bytes_[first] >= 0) return first_bytes_[first];

    Record record = first_record(first);
    record.start += shortcuts_[rows_[first]][text.empty() ? 0 : text[0]];
    for (;; record = record.next()) {
      if (record.size() > text.size()) continue;
      const ptrdiff_t distance = record.find(text.data());
      if (distance < 0) continue;
      text = text.subspan(record.size());
      return record.is_range() ? ranges_[distance - record.value()] : record.value();
    }
  }

  Element element_of(uint8_t byte) const {
    Bytes text(&byte, 1);
    return take_element(text);
  }

  // Whether some element goes on from this byte with an ASCII one, as Czech "ch" does.
  bool continues_in_ascii(uint8_t first) const {
    if (first_bytes_[first] >= 0) return false;
    for (Record record = first_record(first); record.size() > 0; record = record.next()) {
      if (record.low()[0] < 0x80) return true;
    }
    return false;
  }

 private:
  static constexpr uint8_t kBackward = 2;
  static constexpr uint8_t kPosition = 4;
  static constexpr size_t kAlignment = 4;

  // One way to go on from a first byte: a byte string, or a range of them. The last is empty.
  struct Record {
    const uint8_t* start;

    int32_t value() const {
      int32_t value;
      std::memcpy(&value, start, sizeof value);
      return value;
    }
    bool is_range() const { return value() < 0; }
    size_t size() const { return start[4]; }
    const uint8_t* low() const { return start + 5; }
    const uint8_t* high() const { return is_range() ? low() + size() : low(); }
    Record next() const {
      const size_t length = high() + size() - start;
      return {start + (length + kAlignment - 1) / kAlignment * kAlignment};
    }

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

  // For each second byte, how far into a list of records the first that can match it is.
  using Shortcuts = std::array<uint32_t, 256>;

  Record first_record(uint8_t first) const { return {records_ - first_bytes_[first]}; }

  Refusal locate([[maybe_unused]] locale_t locale) {
#if defined(__GLIBC__)
    if (strverscmp(gnu_get_libc_version(), "2.28") < 0) return Refusal::kUnsupportedLibc;
    const auto item = [locale](nl_item name) {
      return reinterpret_cast<const uint8_t*>(nl_langinfo_l(name, locale));
    };
    // The count shares a union with the pointer.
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
    if (levels_ > kMaxLevels || rules_.size() < levels_ || positional(0)) return false;
    // Zeros pad the table.
    for (size_t i = 0; i < rules_.size() && rules_[i] != 0; ++i) {
      const size_t level = i % levels_;
      // strcoll would take the flag from its first argument, which is no order at all.
      if (((rules_[i] ^ rules_[level]) & kPosition) != 0) return false;
      ever_backward_[level] |= (rules_[i] & kBackward) != 0;
    }
    return true;
  }

  bool index_records() {
    const auto lists =
        std::count_if(first_bytes_, first_bytes_ + 256, [](auto v) { return v < 0; });
    shortcuts_.reset(new (std::nothrow) Shortcuts[lists]);
    if (!shortcuts_) return false;
    for (size_t first = 0, row = 0; first < 256; ++first) {
      if (first_bytes_[first] >= 0) continue;
      rows_[first] = row;
      index_list(first_record(first), shortcuts_[row++]);
    }
    return true;
  }

  static void index_list(Record list, Shortcuts& shortcuts) {
    shortcuts.fill(UINT32_MAX);
    for (Record record = list;; record = record.next()) {
      const bool last = record.size() == 0;
      const size_t high = last ? 255 : record.high()[0];
      for (size_t second = last ? 0 : record.low()[0]; second <= high; ++second) {
        shortcuts[second] = std::min<uint32_t>(shortcuts[second], record.start - list.start);
      }
      if (last) return;
    }
  }

  uint32_t levels_ = 0;
  std::string_view codeset_;
  Bytes image_;
  Bytes rules_;
  const int32_t* first_bytes_ = nullptr;
  const uint8_t* weights_ = nullptr;
  const uint8_t* records_ = nullptr;
  const int32_t* ranges_ = nullptr;
  std::array<bool, kMaxLevels> ever_backward_{};
  std::array<uint8_t, 256> rows_{};
  std::unique_ptr<Shortcuts[]> shortcuts_;
};

}  // namespace schottky::collation::detail
