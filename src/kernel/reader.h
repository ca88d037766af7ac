// Reads what Writer writes. The kinds are written in terms of it; most programs want Decoder.
#pragma once

#include <new>

#include "bytes.h"
#include "escape.h"
#include "order.h"

namespace schottky {

// The first fault sticks. After it, reads give zeros and every nested value is at its end.
class Reader {
 public:
  // Told of the first fault. It need not return. It does not get the reader, which could then not
  // be kept in registers.
  class Listener {
   public:
    virtual void on_fault(const char* reason, size_t offset) const = 0;
  };

  // Values of variable length are placed in `scratch`, one after another.
  Reader(ByteView key, Buffer scratch, const Listener* listener = nullptr)
      : key_(key),
        cursor_(key.data()),
        end_(cursor_ + key.size()),
        scratch_(scratch.data()),
        scratch_end_(scratch_ + scratch.size()),
        listener_(listener) {}

  ByteView key() const { return key_; }
  size_t offset() const { return static_cast<size_t>(cursor_ - key_.data()); }
  size_t remaining() const { return key_.size() - offset(); }
  uint8_t mask() const { return mask_; }

  bool ok() const { return status_ == Status::kOk; }
  Status status() const { return status_; }
  const char* fault() const { return fault_; }

  void fail(const char* reason, Status status = Status::kMalformedKey) {
    if (!ok()) return;
    status_ = status;
    fault_ = reason;
    end_ = cursor_;
    if (listener_ != nullptr) listener_->on_fault(reason, offset());
  }

  void require(bool holds, const char* reason) {
    if (!holds) [[unlikely]] {
      fail(reason);
    }
  }

  // Returns false for a NULL, which has no payload.
  template <class ReadPayload>
  bool field(Order order, ReadPayload read_payload) {
    if (!tag(order)) return false;
    mask_ = payload_mask(order);
    read_payload();
    mask_ = 0;
    return true;
  }

  // Whether a value follows.
  bool tag(Order order) {
    const uint8_t value = byte();
    if (value == present_tag(order)) return true;
    require(value == null_tag(order), "a field's tag is neither 00 nor 01");
    return false;
  }

  template <class ReadContents>
  void escaped(ReadContents read_contents) {
    ++depth_;
    read_contents();
    --depth_;
    const int terminator = depth_ == 0 ? big_endian<uint16_t>() : byte() | byte();
    require(terminator == 0, "a value lacks its terminator");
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
        fail(kBadEscape);
        return 0;
      }
      cursor_ += depth_;
    }
    ++cursor_;
    return value;
  }

  template <std::unsigned_integral T>
  T big_endian() {
    if (depth_ != 0) return bytewise_big_endian<T>();
    if (static_cast<size_t>(end_ - cursor_) < sizeof(T)) [[unlikely]] {
      fail(kCutOff);
      return 0;
    }
    T value;
    simd::load(value, cursor_);
    cursor_ += sizeof(T);
    return swap_big_endian(value) ^ widen_mask<T>(mask_);
  }

  // The remaining contents of the innermost escaped().
  Buffer rest() {
    uint8_t* const start = scratch_;
    take_run(0);
    if (!at_end()) {
      const auto done =
          simd::run<simd::Unescape>(cursor_, end_, scratch_, scratch_end_, depth_, mask_);
      cursor_ = done.from;
      scratch_ = done.to;
      if (!at_end()) fail(kNoRoom, Status::kShortBuffer);
    }
    return {start, scratch_};
  }

  void skip_rest() {
    cursor_ = simd::run<simd::SkipEscaped>(cursor_, end_, depth_, mask_);
    for (;;) {
      const size_t run = simd::find_short(key_.data(), cursor_, end_, mask_);
      cursor_ += run;
      if (run == simd::kShortRun) continue;
      if (at_end()) return;
      cursor_ += 1 + depth_;
    }
  }

  // The bytes before `stop`, which is consumed. None of them may be zero.
  Buffer until(uint8_t stop) {
    uint8_t* const start = scratch_;
    take_run(stop);
    if (byte() != stop) fail(kNoRoom, Status::kShortBuffer);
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
    copy.listener_ = nullptr;
    return copy;
  }

 private:
  static constexpr const char* kCutOff = "the key ends too early";
  static constexpr const char* kBadEscape = "a nested value ends early or has a bad escape";
  static constexpr const char* kNoRoom = "the scratch buffer is too small";

  size_t scratch_room() const { return static_cast<size_t>(scratch_end_ - scratch_); }

  template <std::unsigned_integral T>
  T bytewise_big_endian() {
    constexpr size_t kWord = sizeof(uint64_t);
    T value = 0;
    if (depth_ >= kWord || static_cast<size_t>(end_ - cursor_) < sizeof(T) * (depth_ + 1) + kWord) {
      for (size_t i = 0; i < sizeof(T); ++i) value = static_cast<T>(value << 8 | byte());
      return value;
    }

    // Zeros fall unpredictably in numbers, so this checks and skips their fill without a branch.
    const uint64_t fill = ~(UINT64_MAX >> 8 * depth_) >> 8;
    uint64_t missing = 0;
    const uint8_t* from = cursor_;
#pragma GCC unroll 8
    for (size_t i = 0; i < sizeof(T); ++i) {
      uint64_t word;
      simd::load(word, from);
      word = swap_big_endian(word) ^ widen_mask<uint64_t>(mask_);
      const uint64_t if_zero = -uint64_t{*from == mask_};
      missing |= fill & ~word & if_zero;
      from += 1 + (depth_ & if_zero);
      value = static_cast<T>(value << 8 | word >> 56);
    }
    require(missing == 0, kBadEscape);
    if (ok()) cursor_ = from;
    return value;
  }

  // Moves the bytes before the next `stop` to the scratch buffer, as far as they fit.
  void take_run(uint8_t stop) {
    const uint8_t wanted = stop ^ mask_;
    size_t run = std::min(simd::find_short(key_.data(), cursor_, end_, wanted), scratch_room());
    if (run < simd::kShortRun) {
      simd::copy_short(cursor_, run, scratch_, mask_);
    } else {
      const size_t most = std::min(static_cast<size_t>(end_ - cursor_), scratch_room());
      run = simd::run<simd::CopyRun>(cursor_, most, scratch_, wanted, mask_);
    }
    cursor_ += run;
    scratch_ += run;
  }

  ByteView key_;
  const uint8_t* cursor_;
  const uint8_t* end_;
  uint8_t* scratch_;
  uint8_t* scratch_end_;
  const Listener* listener_;
  size_t depth_ = 0;
  const char* fault_ = nullptr;
  Status status_ = Status::kOk;
  uint8_t mask_ = 0;
};

}  // namespace schottky
