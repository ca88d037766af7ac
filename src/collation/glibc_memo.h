// Remembers the codes of the elements that keys have met. A locale has tens of thousands of
// elements, of which a language uses few, so each is worked out at its first use.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>

#include "glibc_code.h"
#include "glibc_level.h"
#include "glibc_tables.h"

namespace schottky::collation::detail {

// Threads may share it: an entry is complete before its number is published, and never changes.
class GlibcMemo {
 public:
  static constexpr uint16_t kCapacity = 16 * 1024;

  // Traits of an element or, ORed together, of a text. They say which levels need real work:
  // - an ordinary level is regular while each element has just its `commons` weights there;
  // - a positional last level is regular while each element has one weight there, and uses up a
  //   prediction just if it has a first-level weight. Its own weights then decide its outcome.
  static constexpr uint32_t irregular(size_t level) { return 1U << level; }
  static constexpr uint32_t kMatches = 1U << GlibcTables::kMaxLevels;

  // A default entry knows nothing. Entry 0 is one, for the elements that are not in the memo.
  struct Entry {
    uint32_t traits = UINT32_MAX;
    uint32_t commons = 0;  // the most common weights that it has at any level
    Outcome last_level;
    std::array<GlibcLevel::Ready, GlibcTables::kMaxLevels> levels;
  };

  // Returns false if there is no memory for it.
  bool load(const GlibcTables& tables, std::span<const GlibcLevel> levels, uint16_t capacity) {
    tables_ = &tables;
    levels_ = levels;
    capacity_ = capacity;
    // An element takes a byte or more for each level, so its place, shifted, is a slot of its own.
    slot_shift_ = std::bit_width(levels.size()) - 1;
    numbers_ = reserve<Number>((tables.places() >> slot_shift_) + 1);
    entries_ = reserve<Entry>(1 + capacity);
    if (!numbers_ || !entries_) return false;
    entries_[0] = {};
    return true;
  }

  // A function from an element to its entry, which a loop can keep in registers.
  auto finder() const {
    return [numbers = numbers_.get(), entries = entries_.get(),
            shift = slot_shift_](Element element) -> const Entry& {
      return entries[numbers[place_of(element) >> shift].load(std::memory_order_acquire)];
    };
  }

  // The element's entry, which is made if there is none yet and there is room.
  [[gnu::noinline]] const Entry& learn(Element element) const {
    Number& slot = numbers_[place_of(element) >> slot_shift_];
    if (slot == 0 && used_ < capacity_) {
      if (const size_t number = ++used_; number <= capacity_) {
        entries_[number] = work_out(element);
        slot = static_cast<uint16_t>(number);
      }
    }
    return entries_[slot];
  }

 private:
  using Number = std::atomic<uint16_t>;

  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };

  // Unlike new, calloc leaves pages untouched, so only those in use cost time and memory.
  template <class T>
  static std::unique_ptr<T[], Free> reserve(size_t count) {
    return std::unique_ptr<T[], Free>(static_cast<T*>(std::calloc(count, sizeof(T))));
  }

  Entry work_out(Element element) const {
    Entry entry;
    for (size_t i = 0; i < levels_.size(); ++i) entry.levels[i] = levels_[i].prepare(element);
    const GlibcLevel::Ready& first = entry.levels[0];
    if (!first.known) return entry;

    const bool weighted = first.size > 0;
    entry.traits = 0;
    entry.commons = std::ranges::max(entry.levels, {}, &GlibcLevel::Ready::common).common;
    for (size_t index = 1; index < levels_.size(); ++index) {
      const GlibcLevel& level = levels_[index];
      const GlibcLevel::Ready& ready = entry.levels[index];
      bool regular = ready.only_counts && ready.common == entry.commons;
      if (tables_->positional(index)) {
        regular = index + 1 == levels_.size() && ready.size > 0 &&
                  level.uses_prediction(ready.code().lead()) == weighted;
        // Punctuation weighs less than any letter, so it sorts below the prediction, whatever that
        // is.
        const uint8_t predicted = level.predict(weighted ? first.code().lead() : kEndOfLevel);
        entry.last_level = Outcome::of(ready.code(), predicted, level.code().runs());
        if (entry.last_level.surprise == 0) entry.traits |= kMatches;
      }
      if (!regular) entry.traits |= irregular(index);
    }
    return entry;
  }

  const GlibcTables* tables_ = nullptr;
  std::span<const GlibcLevel> levels_;
  size_t capacity_ = 0;
  size_t slot_shift_ = 0;
  std::unique_ptr<Number[], Free> numbers_;  // of entries, by slot
  std::unique_ptr<Entry[], Free> entries_;
  mutable std::atomic<size_t> used_ = 0;
};

}  // namespace schottky::collation::detail
