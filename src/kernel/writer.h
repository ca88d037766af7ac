// Writes payloads at any depth of nesting, in either direction. The kinds are written in terms of
// it; most programs want Builder instead.
#pragma once

#include <array>

#include "kernel/bytes.h"
#include "kernel/escape.h"
#include "kernel/order.h"

namespace schottky {

// Nothing that is out of line sees `this`, so where a writer is local it stays in registers.
class Writer {
 public:
  // Returns a buffer of at least `needed` bytes that starts with the contents of `buffer`.
  using Grow = Buffer (*)(Buffer buffer, size_t needed);

  // Without `grow`, whatever does not fit is only counted.
  explicit Writer(Buffer buffer, Grow grow = nullptr)
      : space_{buffer.data(), buffer.data(), buffer.data() + buffer.size(), 0}, grow_(grow) {}

  // The size of all that was written, whether or not it fitted.
  size_t size() const { return written().size() + space_.overflow; }
  bool overflowed() const { return space_.overflow != 0; }
  Buffer written() const { return {space_.begin, space_.cursor}; }
  uint8_t mask() const { return mask_; }

  // Why a value could not be written, or nullptr.
  const char* fault() const { return fault_; }
  void fail(const char* reason) {
    if (fault_ == nullptr) fault_ = reason;
  }

  template <class WritePayload>
  void field(Order order, WritePayload write_payload) {
    byte(present_tag(order));
    mask_ = payload_mask(order);
    write_payload();
    mask_ = 0;
  }

  void null_field(Order order) { byte(null_tag(order)); }

  // Escapes what `write_contents` writes, and terminates it.
  template <class WriteContents>
  void escaped(WriteContents write_contents) {
    ++depth_;
    write_contents();
    --depth_;
    big_endian(uint16_t{0});
  }

  void byte(uint8_t value) { big_endian(value); }

  template <std::unsigned_integral T>
  void big_endian(T value) {
    uint8_t* const to = space_.cursor;
    if (depth_ == 0 && space_.room() >= sizeof(T)) [[likely]] {
      space_.cursor += sizeof(T);
      simd::store(to, static_cast<T>(swap_big_endian(value) ^ widen_mask<T>(mask_)));
    } else if (depth_ < kWord && space_.room() >= (sizeof(T) + 1) * kWord) [[likely]] {
      space_.cursor = escape_number(to, value, depth_, mask_);
    } else {
      space_ = spill_number(space_, grow_, depth_, mask_, value, sizeof(T));
    }
  }

  void raw(ByteView bytes) {
    const size_t size = bytes.size();
    size_t done = 0;
    if (size <= space_.room()) [[likely]] {
      if (size > simd::kShortRun) {
        done = simd::run<simd::CopyRun>(bytes.data(), size, space_.cursor, uint8_t{0}, mask_);
      } else if (simd::copy_short(bytes.data(), size, space_.cursor, mask_) || depth_ == 0) {
        done = size;
      }
    }
    space_.cursor += done;
    if (done != size) space_ = spill(space_, grow_, depth_, mask_, bytes.subspan(done));
  }

 private:
  static constexpr size_t kWord = sizeof(uint64_t);

  struct Space {
    uint8_t* begin;
    uint8_t* cursor;
    uint8_t* end;
    size_t overflow;

    size_t room() const { return static_cast<size_t>(end - cursor); }

    void grow_by(size_t size, Grow grow) {
      if (size <= room()) return;
      const auto used = static_cast<size_t>(cursor - begin);
      const Buffer grown = grow({begin, end}, used + size);
      *this = {grown.data(), grown.data() + used, grown.data() + grown.size(), 0};
    }
  };

  // Zeros fall unpredictably in numbers, so this stores a fill after every byte and steps over it
  // only after a zero.
  template <std::unsigned_integral T>
  static uint8_t* escape_number(uint8_t* to, T value, size_t depth, uint8_t mask) {
#pragma GCC unroll 8
    for (int shift = 8 * (sizeof(T) - 1); shift >= 0; shift -= 8) {
      const auto next = static_cast<uint8_t>(value >> shift);
      simd::store(to, ~widen_mask<uint64_t>(mask));
      *to = next ^ mask;
      to += 1 + (depth & -size_t{next == 0});
    }
    return to;
  }

  // Writes bytes that have zeros, or that may not fit.
  [[gnu::noinline]] static Space spill(Space space, Grow grow, size_t depth, uint8_t mask,
                                       ByteView bytes) {
    const uint8_t* from = bytes.data();
    const uint8_t* const end = from + bytes.size();
    // Most long values have no zeros, so they are counted only once the room has run out.
    if (grow != nullptr) space.grow_by(bytes.size(), grow);
    for (;;) {
      const auto done = simd::run<simd::Escape>(from, end, space.cursor, space.end, depth, mask);
      from = done.from;
      space.cursor = done.to;
      if (from == end) return space;

      const size_t needed = end - from + depth * simd::run<simd::CountZeros>(from, end);
      if (grow == nullptr)
        return {space.begin, space.cursor, space.cursor, space.overflow + needed};
      space.grow_by(needed, grow);
    }
  }

  [[gnu::noinline, gnu::cold]] static Space spill_number(Space space, Grow grow, size_t depth,
                                                         uint8_t mask, uint64_t value,
                                                         size_t size) {
    const auto bytes = std::bit_cast<std::array<uint8_t, kWord>>(swap_big_endian(value));
    return spill(space, grow, depth, mask, ByteView(bytes).last(size));
  }

  Space space_;
  Grow grow_;
  size_t depth_ = 0;
  const char* fault_ = nullptr;
  uint8_t mask_ = 0;
};

}  // namespace schottky
