// Reads what Writer writes. The kinds are written in terms of it; most programs want Decoder.
#pragma once

#include <new>

#include "kernel/bytes.h"
#include "kernel/escape.h"
#include "kernel/order.h"

namespace schottky {

// The first fault sticks. After it, reads give zeros and every nested value is at its end.
class Reader {
 public:
  // Told of the first fault. It need not return.
  using OnFault = void (*)(const Reader&);

  // Values of variable length are placed in `scratch`, one after another.
  Reader(ByteView key, Buffer scratch, OnFault on_fault = nullptr)
      : key_(key),
        cursor_(key.data()),
        end_(cursor_ + key.size()),
        scratch_(scratch.data()),
        scratch_end_(scratch_ + scratch.size()),
        on_fault_(on_fault) {}

  ByteView key() const { return key_; }
  size_t offset() const { return static_cast<size_t>(cursor_ - key_.data()); }
  size_t remaining() const { return key_.size() - offset(); }
  uint8_t mask() const { return mask_; }

  bool ok() const { return status_ == Status::kOk; }
  Status status() const { return status_; }
  const char* fault() const { return fault_; }

  [[gnu::cold]] void fail(const char* reason, Status status = Status::kMalformedKey) {
    if (!ok()) return;
    status_ = status;
    fault_ = reason;
    end_ = cursor_;
    if (on_fault_ != nullptr) on_fault_(*this);
  }

  void require(bool holds, const char* reason) {
    if (!holds) [[unlikely]] {
      fail(reason);
    }
  }

  // Returns false for a NULL, which has no payload.
  template <class ReadPayload>
  bool field(Order order, ReadPayload read_payload) {
    if (tag() != present_tag(order)) return false;
    mask_ = payload_mask(order);
    read_payload();
    mask_ = 0;
    return true;
  }

  uint8_t tag() {
    if (cursor_ != end_ && (*cursor_ ^ mask_) > 1) [[unlikely]] {
      fail("a field's tag is neither 00 nor 01");
    }
    return byte();
  }

  template <class ReadContents>
  void escaped(ReadContents read_contents) {
    ++depth_;
    read_contents();
    --depth_;
    require(big_endian<uint16_t>() == 0, "a value lacks its terminator");
  }

  // Whether the contents of the innermost escaped() are used up.
  bool at_end() const {
    return cursor_ == end_ ||
           (*cursor_ == mask_ && !simd::is_escaped(cursor_, end_, depth_, mask_));
  }

  uint8_t byte() {
    if (cursor_ == end_) [[unlikely]] {
      fail(kCutOff);
      return 0;
    }
    const uint8_t value = *cursor_ ^ mask_;
    if (depth_ != 0 && value == 0) {
      if (!simd::is_escaped(cursor_, end_, depth_, mask_)) [[unlikely]] {
        fail("a nested value ends early or has a bad escape");
        return 0;
      }
      cursor_ += depth_;
    }
    ++cursor_;
    return value;
  }

  template <std::unsigned_integral T>
  T big_endian() {
    if (depth_ != 0 || static_cast<size_t>(end_ - cursor_) < sizeof(T)) {
      return bytewise_big_endian<T>();
    }
    T value;
    simd::load(value, cursor_);
    cursor_ += sizeof(T);
    return swap_big_endian(value) ^ widen_mask<T>(mask_);
  }

  // The remaining contents of the innermost escaped().
  Buffer rest() {
    const size_t run = simd::find_short(key_.data(), cursor_, end_, mask_);
    if (run < simd::kShortRun && run <= scratch_room() &&
        !simd::is_escaped(cursor_ + run, end_, depth_, mask_)) [[likely]] {
      return take_short(run);
    }
    return long_rest();
  }

  void skip_rest() {
    while (skip_to(0), !at_end()) cursor_ += 1 + depth_;
  }

  // The bytes before `stop`, which is consumed. None of them may be zero.
  Buffer until(uint8_t stop) {
    uint8_t* const start = scratch_;
    for (size_t run = simd::kShortRun; run == simd::kShortRun;) {
      run = simd::find_short(key_.data(), cursor_, end_, stop ^ mask_);
      if (run > scratch_room()) {
        fail(kNoRoom, Status::kShortBuffer);
        break;
      }
      take_short(run);
    }
    byte();
    return {start, scratch_};
  }

  // Takes room for `count` objects from the scratch buffer. Empty on failure.
  template <class T>
  std::span<T> allocate(size_t count) {
    const size_t padding = -reinterpret_cast<uintptr_t>(scratch_) % alignof(T);
    if (count == 0) return {};
    if (padding > scratch_room() || count > (scratch_room() - padding) / sizeof(T)) {
      fail(kNoRoom, Status::kShortBuffer);
      return {};
    }
    T* const objects = new (scratch_ + padding) T[count];
    scratch_ += padding + count * sizeof(T);
    return {objects, count};
  }

  // A reader for looking ahead, whose faults do not reach this one.
  Reader fork() const {
    Reader copy = *this;
    copy.on_fault_ = nullptr;
    return copy;
  }

 private:
  static constexpr const char* kCutOff = "the key ends too early";
  static constexpr const char* kNoRoom = "the scratch buffer is too small";

  size_t scratch_room() const { return static_cast<size_t>(scratch_end_ - scratch_); }

  template <std::unsigned_integral T>
  T bytewise_big_endian() {
    T value = 0;
    for (size_t i = 0; i < sizeof(T); ++i) value = static_cast<T>(value << 8 | byte());
    return value;
  }

  Buffer take_short(size_t size) {
    const uint8_t* const from = cursor_;
    uint8_t* const to = scratch_;
    cursor_ += size;
    scratch_ += size;
    simd::copy_short(from, size, to, mask_);
    return {to, size};
  }

  void skip_to(uint8_t stop) {
    for (size_t run = simd::kShortRun; run == simd::kShortRun; cursor_ += run) {
      run = simd::find_short(key_.data(), cursor_, end_, stop ^ mask_);
    }
  }

  [[gnu::noinline]] Buffer long_rest() {
    uint8_t* const start = scratch_;
    const auto done = simd::run<simd::Unescape>(cursor_, end_, start, scratch_end_, depth_, mask_);
    cursor_ = done.from;
    scratch_ = done.to;
    if (!at_end()) fail(kNoRoom, Status::kShortBuffer);
    return {start, scratch_};
  }

  ByteView key_;
  const uint8_t* cursor_;
  const uint8_t* end_;
  uint8_t* scratch_;
  uint8_t* scratch_end_;
  OnFault on_fault_;
  size_t depth_ = 0;
  const char* fault_ = nullptr;
  Status status_ = Status::kOk;
  uint8_t mask_ = 0;
};

}  // namespace schottky
