// What one level of a glibc locale needs at hand: its code, its predictions and ready-made codes.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "glibc_code.h"
#include "glibc_tables.h"

namespace schottky::collation::detail {

// Anchors are the characters whose weights get one-byte codes: those of printable ASCII.
constexpr bool is_anchor(uint8_t byte) {
  return (byte >= ' ' && byte <= '~') || byte == '\t' || byte == '\n' || byte == '\r';
}

// glibc compares text level by level: letters, then accents, then case, then punctuation. Weights
// after the first level are mostly what one would guess. So a key predicts each of them, and writes
// only the length of each run of right guesses, and the weights that differ.
//
// Two keys reach a later level only if their first levels are equal. A prediction may therefore
// draw on the first level without changing their order.
class GlibcLevel {
 public:
  // An element's weights at this level, coded ahead of time. That is possible if they are `common`
  // copies of the predicted weight, followed by at most one other.
  struct Ready {
    uint32_t bytes = 0;
    uint8_t size = 0;
    uint8_t common = 0;
    bool known = false;
    // All its weights are as predicted, so it makes no difference whether they are read backwards.
    bool only_counts = false;

    Code code() const { return {bytes, size}; }
  };

  // `first` is the first level, which is loaded first.
  void load(const GlibcTables& tables, size_t index, const GlibcLevel& first) {
    tables_ = &tables;
    index_ = index;
    std::array<uint32_t, 128> anchors;
    size_t count = 0;
    for (uint8_t byte = 0; byte < 128; ++byte) {
      const auto weight = weight_of(byte);
      if (weight && is_anchor(byte)) anchors[count++] = *weight;
    }
    std::sort(anchors.begin(), anchors.begin() + count);
    code_ = LevelCode({anchors.data(), count}, index > 0);

    if (tables.positional(index)) {
      follow(first);
    } else if (index > 0) {
      common_ = lead_of('a');
    }
  }

  const LevelCode& code() const { return code_; }
  Bytes weights(Element element) const { return tables_->weights(element, index_); }
  Code take_code(Bytes& weights) const { return code_.code(take_weight(weights)); }

  // An ordinary level expects the weight of 'a' throughout.
  uint8_t common() const { return common_; }

  // A positional level predicts the weight of the letter or digit that comes next in the first
  // level. Punctuation has no first-level weight, so it leaves that prediction for the next letter.
  uint8_t predict(uint8_t first_level_lead) const { return by_first_level_[first_level_lead]; }
  bool uses_prediction(uint8_t lead) const { return lead >= least_letter_; }

  Ready prepare(Element element) const {
    Ready ready{.known = true};
    for (Bytes rest = weights(element); !rest.empty();) {
      const Code code = take_code(rest);
      if (code.lead() == common_ && ready.common < UINT8_MAX) {
        ++ready.common;
      } else if (rest.empty() && code.size <= sizeof ready.bytes) {
        ready.bytes = code.bytes;
        ready.size = code.size;
      } else {
        return {};
      }
    }
    ready.only_counts =
        ready.size == 0 && (ready.common == 0 || !tables_->backward(element, index_));
    return ready;
  }

 private:
  std::optional<uint32_t> weight_of(uint8_t byte) const {
    Bytes rest = weights(tables_->element_of(byte));
    return rest.empty() ? std::nullopt : std::optional(take_weight(rest));
  }

  uint8_t lead_of(uint8_t byte) const {
    const auto weight = weight_of(byte);
    return weight ? code_.code(*weight).lead() : kNoPrediction;
  }

  // The last character with a given first-level weight wins, which is the lower-case one.
  void follow(const GlibcLevel& first) {
    by_first_level_.fill(kNoPrediction);
    for (uint8_t byte = 0; byte < 128; ++byte) {
      if (!is_anchor(byte) || !first.weight_of(byte)) continue;
      by_first_level_[first.lead_of(byte)] = lead_of(byte);
      least_letter_ = std::min(least_letter_, lead_of(byte));
    }
  }

  const GlibcTables* tables_ = nullptr;
  size_t index_ = 0;
  LevelCode code_;
  uint8_t common_ = kNoPrediction;
  uint8_t least_letter_ = kNoPrediction;
  std::array<uint8_t, 256> by_first_level_{};
};

}  // namespace schottky::collation::detail
