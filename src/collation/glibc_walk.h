// Makes the key of any text by reading its weights in the order that strcoll does.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <utility>

#include "glibc_code.h"
#include "glibc_level.h"
#include "glibc_tables.h"
#include "tail.h"

namespace schottky::collation::detail {

class GlibcWalk {
 public:
  GlibcWalk() = default;
  GlibcWalk(const GlibcWalk&) = delete;
  GlibcWalk& operator=(const GlibcWalk&) = delete;

  Refusal load(locale_t locale) {
    const Refusal refusal = tables_.load(locale);
    const size_t levels = tables_.levels();
    if (refusal != Refusal::kNone || levels == 0) return refusal;
    for (size_t i = 0; i < levels; ++i) levels_[i].load(tables_, i, levels_[0]);

    ready_.reset(new (std::nothrow) ReadyTable[levels]());
    if (!ready_) return Refusal::kOutOfMemory;
    slot_shift_ = std::bit_width(levels) - 1;
    tables_.for_each_short_element([&](Element element) {
      const size_t slot = place_of(element) >> slot_shift_;
      if (slot >= kSlots || ready_[0][slot].known) return;
      for (size_t i = 0; i < levels; ++i) ready_[i][slot] = levels_[i].prepare(element);
    });
    return Refusal::kNone;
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

  // The weights of one- and two-byte characters come first in their table, and each element takes
  // a byte or more per level there. So its place, shifted, is a slot of its own.
  static constexpr size_t kSlots = 5 * 1024;
  using ReadyTable = std::array<Ready, kSlots + 1>;

  // The last slot stays unknown.
  auto ready_finder(size_t level) const {
    return [table = ready_[level].data(), shift = slot_shift_](Element element) -> const Ready& {
      return table[std::min(place_of(element) >> shift, kSlots)];
    };
  }

  [[gnu::flatten, gnu::noinline]] size_t write(Bytes text, Element* storage, std::span<uint8_t> out,
                                               Poll poll) const {
    const Elements elements(storage, split(text, storage, poll));
    Sink sink = write_first(elements, Sink(out));
    // With no first level to read, nothing is predicted from it, and the size is an upper bound.
    const uint8_t* first_level = sink.overflowed() ? &kEndOfLevel : out.data();
    for (size_t level = 1; level < tables_.levels(); ++level) {
      sink = tables_.positional(level) ? write_positional(elements, level, first_level, sink)
                                       : write_ordinary(elements, level, sink);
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

  size_t split(Bytes text, Element* elements, Poll poll) const {
    size_t count = 0;
    for_each_element(text, poll, [&](Element element) { elements[count++] = element; });
    return count;
  }

  Sink write_first(Elements elements, Sink sink) const {
    const GlibcLevel& level = levels_[0];
    const auto find_ready = ready_finder(0);
    for (Element element : elements) {
      if (const Ready& ready = find_ready(element); ready.known) [[likely]] {
        sink.put(ready.code());
        continue;
      }
      for (Bytes rest = level.weights(element); !rest.empty();) sink.put(level.take_code(rest));
    }
    sink.put(kEndOfLevel);
    return sink;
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
      } else if (Bytes rest = level.weights(element); rest.empty()) {
        ++skipped;
      } else {
        put_first(level.take_code(rest));
        while (!rest.empty()) writer.put_in_same_element(level.take_code(rest));
      }
    }
    return writer.finish();
  }

  // Visits the backward run around `inside` as strcoll does, and returns the run's last index.
  // strcoll slips twice: it loses the last element but one unless the run ends the text, and reads
  // those before it too early by as many places as there are weightless elements before the run.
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
  std::unique_ptr<ReadyTable[]> ready_;
  size_t slot_shift_ = 0;
};

}  // namespace schottky::collation::detail
