// Makes the key of any text by reading its weights in the order that strcoll does.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "glibc_code.h"
#include "glibc_level.h"
#include "glibc_memo.h"
#include "glibc_tables.h"
#include "tail.h"

namespace schottky::collation::detail {

class GlibcWalk {
 public:
  GlibcWalk() = default;
  GlibcWalk(const GlibcWalk&) = delete;
  GlibcWalk& operator=(const GlibcWalk&) = delete;

  // Tests give the memo no room, to compare the keys made with and without it.
  Refusal load(locale_t locale, uint16_t memo_capacity = GlibcMemo::kCapacity) {
    const Refusal refusal = tables_.load(locale);
    const size_t levels = tables_.levels();
    if (refusal != Refusal::kNone || levels == 0) return refusal;
    for (size_t i = 0; i < levels; ++i) levels_[i].load(tables_, i, levels_[0]);
    const bool loaded = memo_.load(tables_, {levels_.data(), levels}, memo_capacity);
    return loaded ? Refusal::kNone : Refusal::kOutOfMemory;
  }

  const GlibcTables& tables() const { return tables_; }
  const GlibcLevel& level(size_t index) const { return levels_[index]; }

  // The key's size, or the room that it needs.
  size_t write(Bytes text, std::span<uint8_t> out, Poll poll = nullptr) const {
    if (text.size() <= kElementsOnStack) {
      std::array<Element, kElementsOnStack> elements;
      return write(text, elements.data(), out, nullptr);
    }
    // Backward runs need all the elements at hand, so long text keeps them at the end of `out`.
    const size_t reserved = tail_size<Element>(text.size());
    if (out.size() < reserved) return reserved + size_bound(text, poll);
    const std::span<Element> elements = take_tail<Element>(out, text.size());
    const size_t size = write(text, elements.data(), out, poll);
    return size <= out.size() ? size : size + reserved;
  }

 private:
  using Elements = std::span<const Element>;
  using Ready = GlibcLevel::Ready;

  static constexpr size_t kElementsOnStack = 1024;

  // What the pass over the first level finds out.
  struct Survey {
    size_t elements = 0;
    uint32_t traits = 0;
    size_t commons = 0;
  };

  auto ready_finder(size_t level) const {
    return [find = memo_.finder(), level](Element element) -> const Ready& {
      return find(element).levels[level];
    };
  }

  [[gnu::flatten, gnu::noinline]] size_t write(Bytes text, Element* storage, std::span<uint8_t> out,
                                               Poll poll) const {
    Sink sink(out);
    const auto [count, traits, commons] = write_first(text, storage, poll, sink);
    const Elements elements(storage, count);
    // With no first level to read, nothing is predicted from it, and the size is an upper bound.
    const uint8_t* first_level = sink.overflowed() ? &kEndOfLevel : out.data();
    for (size_t level = 1; level < tables_.levels(); ++level) {
      const bool regular = (traits & GlibcMemo::irregular(level)) == 0;
      if (tables_.positional(level)) {
        sink = regular ? write_outcomes(elements, level, traits, sink)
                       : write_positional(elements, level, first_level, sink);
      } else {
        sink = regular ? write_run(commons, level, sink) : write_ordinary(elements, level, sink);
      }
    }
    return sink.size();
  }

  // Finding an element is the slow step: for some scripts it searches hundreds of records.
  template <class Visit>
  void for_each_element(Bytes text, Poll poll, Visit visit) const {
    constexpr size_t kBytesBetweenPolls = 16384;
    while (!text.empty()) {
      const size_t rest = text.size() - std::min(text.size(), kBytesBetweenPolls);
      while (text.size() > rest) visit(tables_.take_element(text));
      if (poll != nullptr) poll();
    }
  }

  // Also splits the text into `elements`, for the later levels.
  Survey write_first(Bytes text, Element* elements, Poll poll, Sink& sink) const {
    const GlibcLevel& level = levels_[0];
    const auto find = memo_.finder();
    Survey survey;
    for_each_element(text, poll, [&](Element element) {
      elements[survey.elements++] = element;
      const GlibcMemo::Entry* entry = &find(element);
      if (entry->levels[0].known) [[likely]] {
        sink.put(entry->levels[0].code());
      } else {
        entry = &memo_.learn(element);
        for (Bytes rest = level.weights(element); !rest.empty();) sink.put(level.take_code(rest));
      }
      survey.traits |= entry->traits;
      survey.commons += entry->commons;
    });
    sink.put(kEndOfLevel);
    return survey;
  }

  Sink write_run(size_t weights, size_t index, Sink sink) const {
    LevelWriter writer(levels_[index].code().runs(), sink);
    writer.put_matches(weights, levels_[index].common());
    return writer.finish();
  }

  Sink write_outcomes(Elements elements, size_t index, uint32_t traits, Sink sink) const {
    const auto find = memo_.finder();
    // Only Latin letters and digits are ever predicted, so most scripts have no runs to count.
    if ((traits & GlibcMemo::kMatches) == 0) {
      for (Element element : elements) sink.put(find(element).last_level.code());
      sink.put(kEndOfLevel);
      return sink;
    }
    LevelWriter writer(levels_[index].code().runs(), sink);
    for (Element element : elements) writer.put(find(element).last_level);
    return writer.finish();
  }

  Sink write_ordinary(Elements elements, size_t index, Sink sink) const {
    const GlibcLevel& level = levels_[index];
    const auto find_ready = ready_finder(index);
    LevelWriter writer(level.code().runs(), sink);
    const auto put = [&](Element element) {
      if (const Ready& ready = find_ready(element); ready.known) {
        writer.put_matches(ready.common, level.common());
        if (ready.size > 0) writer.put(ready.code(), level.common());
        return;
      }
      for (Bytes rest = level.weights(element); !rest.empty();) {
        writer.put(level.take_code(rest), level.common());
      }
    };

    for (size_t i = 0;; ++i) {
      size_t common = 0;
      for (; i < elements.size() && find_ready(elements[i]).only_counts; ++i) {
        common += find_ready(elements[i]).common;
      }
      writer.put_matches(common, level.common());
      if (i == elements.size()) return writer.finish();
      if (tables_.backward(elements[i], index)) {
        i = read_backward(elements, i, index, put);
      } else {
        put(elements[i]);
      }
    }
  }

  Sink write_positional(Elements elements, size_t index, const uint8_t* first_level,
                        Sink sink) const {
    const GlibcLevel& level = levels_[index];
    const auto find_ready = ready_finder(index);
    LevelWriter writer(level.code().runs(), sink);
    size_t skipped = 0;
    const auto put_first = [&](Code code) {
      if (skipped > 0) writer.put_skipped(std::exchange(skipped, 0));
      const uint8_t upcoming = *first_level;
      writer.put(code, level.predict(upcoming));
      if (level.uses_prediction(code.lead()) && upcoming != kEndOfLevel) {
        first_level += levels_[0].code().size(first_level);
      }
    };

    for (Element element : elements) {
      if (const Ready& ready = find_ready(element); ready.size > 0) [[likely]] {
        put_first(ready.code());
      } else if (Bytes rest = ready.known ? Bytes() : level.weights(element); rest.empty()) {
        ++skipped;
      } else {
        put_first(level.take_code(rest));
        while (!rest.empty()) writer.put_in_same_element(level.take_code(rest));
      }
    }
    return writer.finish();
  }

  // Some levels compare runs of elements from last to first. This visits the run around `inside` as
  // strcoll does, and returns the run's last index. It copies two bugs of strcoll's. Unless the run
  // ends the text, its last element but one is skipped. And the elements before that are read from
  // too early a place, by as many places as there are weightless elements just before the run.
  template <class Visit>
  size_t read_backward(Elements elements, size_t inside, size_t level, Visit visit) const {
    const auto backward = [&](size_t i) { return tables_.backward(elements[i], level); };
    size_t first = inside;
    while (first > 0 && backward(first - 1)) --first;
    size_t last = inside;
    while (last + 1 < elements.size() && backward(last + 1)) ++last;

    size_t lag = 0;
    for (size_t i = first; i > 0 && tables_.weights(elements[i - 1], level).empty(); --i) {
      const bool closed_a_run = i > 1 && backward(i - 2);
      if (closed_a_run) break;
      ++lag;
    }
    visit(elements[last]);
    const size_t lost = last + 1 < elements.size() ? 1 : 0;
    for (size_t i = last; i > first + lost; --i) visit(elements[i - 1 - lost - lag]);
    return last;
  }

  // No weight costs more than its code and a marker, nor a skipped element more than two bytes.
  size_t size_bound(Bytes text, Poll poll) const {
    size_t size = tables_.levels();
    for_each_element(text, poll, [&](Element element) {
      for (size_t level = 0; level < tables_.levels(); ++level) {
        Bytes rest = tables_.weights(element, level);
        if (tables_.positional(level)) size += rest.empty() ? 2 : rest.size() - 1;
        while (!rest.empty()) size += levels_[level].take_code(rest).size;
      }
    });
    return size;
  }

  GlibcTables tables_;
  std::array<GlibcLevel, GlibcTables::kMaxLevels> levels_;
  GlibcMemo memo_;
};

}  // namespace schottky::collation::detail
