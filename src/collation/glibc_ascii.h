// Writes the same bytes as GlibcWalk for plain ASCII text, with few branches that depend on it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "glibc_code.h"
#include "glibc_level.h"
#include "glibc_tables.h"
#include "glibc_walk.h"

namespace schottky::collation::detail {

// Text is plain if each character stands alone, with at most one weight at each level, and if the
// character by itself tells whether that weight is as predicted (see GlibcLevel).
class GlibcAscii {
 public:
  void load(const GlibcWalk& walk) {
    walk_ = &walk;
    flags_.fill(kNotPlain);
    if (walk.tables().levels() == 0) return;
    for (uint8_t byte = 0; byte < 128; ++byte) {
      if (is_anchor(byte)) flags_[byte] = plan(byte);
    }
  }

  // The key's size, or the room that it needs. Nothing if the text is not plain.
  std::optional<size_t> write(Bytes text, std::span<uint8_t> out) const {
    // Text in another script shows it at once.
    if (!text.empty() && flags_[text[0]] == kNotPlain) return std::nullopt;
    const GlibcTables& tables = walk_->tables();
    const size_t levels = tables.levels();
    uint32_t flags = levels == 0 ? kNotPlain : 0;
#pragma GCC unroll 4
    for (uint8_t byte : text) flags |= flags_[byte];
    if ((flags & kNotPlain) != 0) return std::nullopt;
    if ((flags & kMayContract) != 0 && contracts(text)) return std::nullopt;

    if (const size_t room = levels * (text.size() + 1); room > out.size()) return room;

    uint8_t* end = out.data();
#pragma GCC unroll 4
    for (uint8_t byte : text) {
      const Step step = steps_[0][byte];
      *end = step.code;
      end += step.weighted;
    }
    const size_t letters = end - out.data();
    *end++ = kEndOfLevel;

    for (size_t level = 1; level < levels; ++level) {
      const bool regular = (flags & irregular(level)) == 0;
      if (tables.positional(level)) {
        const auto lead_at = [&](size_t i) { return steps_[level][text[i]].code; };
        end = write_level(text, level, regular, text.size(), lead_at, end);
        continue;
      }
      const auto lead_at = [common = walk_->level(level).common()](size_t) { return common; };
      if (regular || !tables.ever_backward(level)) {
        end = write_level(text, level, regular, letters, lead_at, end);
      } else {
        end = write_level(text, level, true, letters - count_lost(text, level), lead_at, end);
      }
    }
    return end - out.data();
  }

 private:
  static constexpr uint16_t kNotPlain = 1 << GlibcTables::kMaxLevels;
  static constexpr uint16_t kMayContract = kNotPlain << 1;

  // A level is regular while it holds the predicted weight once for each first-level weight.
  static constexpr uint16_t irregular(size_t level) { return 1 << level; }

  static constexpr uint8_t kBackward = 1;
  static constexpr uint8_t kBackwardWeight = 2;

  // One character at one level. The flags are 0 or 1, to be added.
  struct Step {
    uint8_t code = 0;
    uint8_t weighted = 0;
    uint8_t surprise = 0;
    uint8_t higher = 0;
  };

  uint16_t plan(uint8_t byte) {
    const GlibcTables& tables = walk_->tables();
    const Element element = tables.element_of(byte);
    uint16_t flags = 0;
    for (uint8_t second = 0; second < 128; ++second) {
      if (tables.may_join(byte, second)) flags = kMayContract;
    }
    for (size_t index = 0; index < tables.levels(); ++index) {
      const GlibcLevel& level = walk_->level(index);
      Step& step = steps_[index][byte];
      const Step& first = steps_[0][byte];
      if (Bytes weights = level.weights(element); !weights.empty()) {
        const uint8_t lead = level.take_code(weights).lead();
        if (!weights.empty()) return kNotPlain;
        const bool positional = tables.positional(index);
        if (positional && level.uses_prediction(lead) != (first.weighted != 0)) return kNotPlain;
        // Punctuation weighs less than any letter, so it sorts below the prediction, whatever that
        // is.
        const uint8_t predicted = positional ? level.predict(first.code) : level.common();
        step = {lead, 1, lead != predicted, lead > predicted};
        if (lead > predicted) step.code += level.code().runs().shift();
      } else if (tables.positional(index)) {
        return kNotPlain;
      }

      const bool regular = step.surprise == 0 && step.weighted == first.weighted;
      if (!regular) flags |= irregular(index);
      if (tables.ever_backward(index)) {
        // Equal weights read the same in both directions, so only their count matters here. See
        // GlibcWalk::read_backward for the weights that strcoll loses or reads too early.
        const bool backward = tables.backward(element, index);
        if (!regular || (!backward && step.weighted == 0)) return kNotPlain;
        if (backward) directions_[index][byte] = kBackward | step.weighted * kBackwardWeight;
        if (backward && step.weighted != 0) flags |= irregular(index);
      }
    }
    return flags;
  }

  bool contracts(Bytes text) const {
    for (size_t i = 1; i < text.size(); ++i) {
      if (walk_->tables().may_join(text[i - 1], text[i])) return true;
    }
    return false;
  }

  // How many weights strcoll skips: one for each run of backward characters that is two or more
  // long and does not end the text.
  size_t count_lost(Bytes text, size_t level) const {
    constexpr uint32_t kLost = kBackwardWeight << 4 | kBackward << 2;
    size_t lost = 0;
    uint32_t last_three = 0;
#pragma GCC unroll 4
    for (uint8_t byte : text) {
      last_three = last_three * 4 + directions_[level][byte];
      lost += (last_three & (kLost | kBackward)) == kLost ? 1 : 0;
    }
    return lost;
  }

  // `lead_at` gives the lead of the level's nth weight, if that is as predicted. A regular level is
  // one run of `count` weights.
  template <class LeadAt>
  uint8_t* write_level(Bytes text, size_t level, bool regular, size_t count, LeadAt lead_at,
                       uint8_t* end) const {
    const Runs runs = walk_->level(level).code().runs();
    size_t run_start = 0;
    const auto shorten_run = [&](size_t run_end) {
      for (; run_end - run_start >= runs.full_length(); run_start += runs.full_length()) {
        *end++ = lead_at(run_start) + runs.full();
      }
      return static_cast<uint32_t>(run_end - run_start);
    };

    if (!regular) {
      count = for_each_surprise(text, level, [&](size_t position, Step step) {
        const uint32_t run = shorten_run(position);
        const uint32_t if_lower = runs.before_lower(run);
        *end = lead_at(run_start) + if_lower + step.higher * (runs.before_higher(run) - if_lower);
        end += run != 0 ? 1 : 0;
        *end++ = step.code;
        run_start = position + 1;
      });
    }
    const uint32_t run = shorten_run(count);
    *end = run == 0 ? kEndOfLevel : lead_at(run_start) + runs.before_end(run);
    return end + 1;
  }

  // Visits the weights that are not as predicted, and counts all weights. It first lists a block's
  // exceptions, which needs no branch for each character.
  template <class Visit>
  size_t for_each_surprise(Bytes text, size_t level, Visit visit) const {
    size_t before_block = 0;
    std::array<uint16_t, 256> found;
    while (!text.empty()) {
      const Bytes block = text.first(std::min(text.size(), found.size()));
      text = text.subspan(block.size());
      size_t surprises = 0;
      size_t weights = 0;
#pragma GCC unroll 4
      for (uint8_t byte : block) {
        found[surprises] = weights << 8 | byte;
        surprises += steps_[level][byte].surprise;
        weights += steps_[level][byte].weighted;
      }
      for (uint16_t entry : std::span(found).first(surprises)) {
        visit(before_block + (entry >> 8), steps_[level][entry & 0xff]);
      }
      before_block += weights;
    }
    return before_block;
  }

  template <class Value>
  using ByLevel = std::array<std::array<Value, 128>, GlibcTables::kMaxLevels>;

  const GlibcWalk* walk_ = nullptr;
  std::array<uint16_t, 256> flags_{};
  ByLevel<Step> steps_;
  ByLevel<uint8_t> directions_{};
};

}  // namespace schottky::collation::detail
