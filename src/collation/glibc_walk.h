// Makes the key of any text by reading its weights in the order that strcoll does.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>

#include "collation/glibc_code.h"
#include "collation/glibc_tables.h"

namespace schottky::collation::detail {

// The characters whose weights get one-byte codes.
constexpr bool is_anchor(uint8_t byte) {
  return (byte >= ' ' && byte <= '~') || byte == '\t' || byte == '\n' || byte == '\r';
}

// A level's code, and how its weights are predicted. Two keys only reach this level if their first
// levels are equal, so a prediction may draw on the first level and leave the order as it is.
struct Level {
  LevelCode code;
  // An ordinary level expects the weight of 'a' throughout.
  Prediction common;
  // A positional level expects the ASCII character that has the next first-level weight. A weight
  // from `least_letter` up uses that prediction up; punctuation lies below.
  std::array<Prediction, 256> by_first_level;
  uint32_t least_letter = kNoWeight;
};

class GlibcWalk {
 public:
  Refusal load(locale_t locale) {
    if (const Refusal refusal = tables_.load(locale); refusal != Refusal::kNone) return refusal;
    for (size_t level = 0; level < tables_.levels(); ++level) plan(level);
    return Refusal::kNone;
  }

  const GlibcTables& tables() const { return tables_; }
  const Level& level(size_t level) const { return levels_[level]; }

  // The first weight of a character on its own.
  uint32_t weight_of(uint8_t byte, size_t level) const {
    Bytes weights = tables_.weights(tables_.element_of(byte), level);
    return weights.empty() ? kNoWeight : take_weight(weights);
  }

  size_t write(Bytes text, std::span<uint8_t> out) const {
    if (text.size() <= kElementsOnStack) {
      std::array<Element, kElementsOnStack> elements;
      return write(text, elements.data(), out);
    }
    // Backward runs need all the elements at hand, so long text keeps them at the end of `out`.
    size_t reserved = (text.size() + 1) * sizeof(Element);
    if (out.size() < reserved) return reserved + size_bound(text);
    const std::span<uint8_t> room = out.first(out.size() - reserved);
    void* tail = room.data() + room.size();
    size_t tail_size = reserved;
    std::align(alignof(Element), text.size() * sizeof(Element), tail, tail_size);
    const size_t size = write(text, new (tail) Element[text.size()], room);
    return size <= room.size() ? size : size + reserved;
  }

 private:
  static constexpr size_t kElementsOnStack = 1024;

  void plan(size_t index) {
    std::array<uint32_t, 128> anchors;
    size_t count = 0;
    for (uint8_t byte = 0; byte < 128; ++byte) {
      const uint32_t weight = weight_of(byte, index);
      if (is_anchor(byte) && weight != kNoWeight) anchors[count++] = weight;
    }
    std::sort(anchors.begin(), anchors.begin() + count);
    Level& level = levels_[index];
    level.code = LevelCode({anchors.data(), count}, index > 0);
    if (index == 0) return;

    const auto predict = [&](uint8_t byte) {
      const uint32_t weight = weight_of(byte, index);
      return weight == kNoWeight ? Prediction{} : Prediction{weight, level.code.lead(weight)};
    };
    level.common = predict('a');
    // The last character with a given first-level weight wins, which is the lower-case one.
    for (uint8_t byte = 0; byte < 128; ++byte) {
      const uint32_t first = weight_of(byte, 0);
      if (!is_anchor(byte) || first == kNoWeight) continue;
      level.by_first_level[levels_[0].code.lead(first)] = predict(byte);
      level.least_letter = std::min(level.least_letter, weight_of(byte, index));
    }
  }

  size_t write(Bytes text, Element* storage, std::span<uint8_t> out) const {
    size_t count = 0;
    while (!text.empty()) storage[count++] = tables_.take_element(text);
    const std::span<Element> elements(storage, count);

    Sink sink(out);
    for (size_t level = 0; level < tables_.levels(); ++level) {
      if (level > 0) {
        for (Element& element : elements) element = tables_.next_level(element);
      }
      // With no first level to read, nothing is predicted, and the size is an upper bound.
      const uint8_t* first_level = sink.overflowed() ? &kEndOfLevel : out.data();
      sink = tables_.positional(level) ? write_positional(elements, level, first_level, sink)
                                       : write_ordinary(elements, level, sink);
    }
    return sink.size();
  }

  Sink write_ordinary(std::span<const Element> elements, size_t index, Sink sink) const {
    const Prediction common = levels_[index].common;
    LevelWriter writer(levels_[index].code, sink);
    read(elements, index, [&](Bytes weights) {
      while (!weights.empty()) writer.put(take_weight(weights), common);
    });
    return writer.finish();
  }

  Sink write_positional(std::span<const Element> elements, size_t index, const uint8_t* first_level,
                        Sink sink) const {
    const Level& level = levels_[index];
    LevelWriter writer(level.code, sink);
    size_t skipped = 0;
    read(elements, index, [&](Bytes weights) {
      if (weights.empty()) {
        ++skipped;
        return;
      }
      if (skipped > 0) writer.put_skipped(skipped);
      skipped = 0;
      const uint32_t weight = take_weight(weights);
      writer.put(weight, level.by_first_level[*first_level]);
      if (weight >= level.least_letter && *first_level != kEndOfLevel) {
        first_level += levels_[0].code.size(first_level);
      }
      while (!weights.empty()) writer.put_in_same_element(take_weight(weights));
    });
    return writer.finish();
  }

  // Visits the weights of each element in strcoll's order, with its two slips in backward runs.
  template <class Visit>
  void read(std::span<const Element> elements, size_t level, Visit visit) const {
    if (!tables_.ever_backward(level)) {
      for (Element element : elements) visit(tables_.weights(element));
      return;
    }
    size_t lag = 0;
    for (size_t i = 0; i < elements.size(); ++i) {
      if (!tables_.backward(elements[i], level)) {
        const Bytes weights = tables_.weights(elements[i]);
        visit(weights);
        const bool closes_run = i > 0 && tables_.backward(elements[i - 1], level);
        lag = weights.empty() && !closes_run ? lag + 1 : 0;
        continue;
      }
      const size_t start = i;
      while (i + 1 < elements.size() && tables_.backward(elements[i + 1], level)) ++i;
      visit(tables_.weights(elements[i]));
      // The last but one is lost unless the run ends the text, and the rest are read too early by
      // as many places as there were weightless elements just before the run.
      const size_t lost = i + 1 < elements.size() ? 1 : 0;
      for (size_t end = i; end > start + lost; --end) {
        visit(tables_.weights(elements[end - lost - 1 - lag]));
      }
    }
  }

  // No weight costs more than when it is not predicted.
  size_t size_bound(Bytes text) const {
    Sink sink({});
    while (!text.empty()) {
      Element element = tables_.take_element(text);
      for (size_t level = 0; level < tables_.levels(); ++level) {
        Bytes weights = tables_.weights(element);
        element = tables_.next_level(element);
        if (tables_.positional(level) && weights.empty()) {
          sink.put(kSkipped);
          Number::put(1, sink);
        }
        while (!weights.empty()) {
          levels_[level].code.put(take_weight(weights), false, sink);
          if (tables_.positional(level) && !weights.empty()) sink.put(kSameElement);
        }
      }
    }
    return sink.size() + tables_.levels();
  }

  GlibcTables tables_;
  std::array<Level, GlibcTables::kMaxLevels> levels_;
};

}  // namespace schottky::collation::detail
