// Writes payloads at any depth of nesting, in either direction. The kinds are written in terms of
// it; most programs want Builder instead.
#pragma once

#include <array>

#include "kernel/bytes.h"
#include "kernel/escape.h"
#include "kernel/order.h"

namespace schottky {

class Writer {
 public:
  // Returns a buffer of at least `needed` bytes that starts with the contents of `buffer`.
  using Grow = Buffer (*)(Buffer buffer, size_t needed);

  // Without `grow`, whatever does not fit is only counted.
  explicit Writer(Buffer buffer, Grow grow = nullptr)
      : begin_(buffer.data()), cursor_(begin_), end_(begin_ + buffer.size()), grow_(grow) {}

  // The size of all that was written, whether or not it fitted.
  size_t size() const { return static_cast<size_t>(cursor_ - begin_) + overflow_; }
  bool overflowed() const { return overflow_ != 0; }
  Buffer written() const { return {begin_, cursor_}; }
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
    if (depth_ == 0 && room() >= sizeof(T)) [[likely]] {
      uint8_t* const to = cursor_;
      cursor_ += sizeof(T);
      simd::store(to, static_cast<T>(swap_big_endian(value) ^ widen_mask<T>(mask_)));
    } else {
      nested_big_endian(value);
    }
  }

  void raw(ByteView bytes) {
    const size_t size = bytes.size();
    if (size <= simd::kShortRun && size <= room() &&
        (simd::copy_short(bytes.data(), size, cursor_, mask_) || depth_ == 0)) [[likely]] {
      cursor_ += size;
    } else {
      long_raw(bytes);
    }
  }

  // Makes room ahead of many small writes. Only of use with `grow`.
  void expect(size_t size) {
    if (grow_ != nullptr) reserve(size);
  }

 private:
  size_t room() const { return static_cast<size_t>(end_ - cursor_); }

  // Zeros fall unpredictably in numbers, so this stores a fill after every byte and steps over it
  // only after a zero.
  template <std::unsigned_integral T>
  void nested_big_endian(T value) {
    if (depth_ >= sizeof(uint64_t) || room() < sizeof(T) * (depth_ + 1) + sizeof(uint64_t)) {
      long_raw(std::bit_cast<std::array<uint8_t, sizeof(T)>>(swap_big_endian(value)));
      return;
    }
    const size_t depth = depth_;
    const uint8_t mask = mask_;
    uint8_t* to = cursor_;
#pragma GCC unroll 8
    for (int shift = 8 * (sizeof(T) - 1); shift >= 0; shift -= 8) {
      const auto next = static_cast<uint8_t>(value >> shift);
      simd::store(to, ~widen_mask<uint64_t>(mask));
      *to = next ^ mask;
      to += 1 + (depth & -size_t{next == 0});
    }
    cursor_ = to;
  }

  [[gnu::noinline]] void long_raw(ByteView bytes) {
    const uint8_t* from = bytes.data();
    const uint8_t* const end = from + bytes.size();
    if (room() < bytes.size()) expect(bytes.size());
    for (;;) {
      const auto done = simd::run<simd::Escape>(from, end, cursor_, end_, depth_, mask_);
      from = done.from;
      cursor_ = done.to;
      if (from == end) return;
      if (!reserve(end - from + depth_ * simd::run<simd::CountZeros>(from, end))) return;
    }
  }

  bool reserve(size_t size) {
    if (room() >= size) return true;
    if (grow_ == nullptr) {
      overflow_ += size;
      end_ = cursor_;
      return false;
    }
    const size_t used = this->size();
    const Buffer grown = grow_({begin_, end_}, used + size);
    begin_ = grown.data();
    cursor_ = begin_ + used;
    end_ = begin_ + grown.size();
    return true;
  }

  uint8_t* begin_;
  uint8_t* cursor_;
  uint8_t* end_;
  Grow grow_;
  size_t overflow_ = 0;
  size_t depth_ = 0;
  const char* fault_ = nullptr;
  uint8_t mask_ = 0;
};

}  // namespace schottky
