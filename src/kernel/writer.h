// Writes payloads at any depth of nesting, in either direction. The kinds are written in terms of
// it; most programs want Builder instead.
#pragma once

#include <array>

#include "bytes.h"
#include "escape.h"
#include "order.h"

namespace schottky {

// No function that is not inlined gets `this`, so the compiler can keep a local writer in
// registers.
class Writer {
 public:
  // Returns a buffer of at least `needed` bytes that starts with the contents of `buffer`.
  using Grow = Buffer (*)(Buffer buffer, size_t needed);

  // Without `grow`, whatever does not fit is only counted.
  explicit Writer(Buffer buffer, Grow grow = nullptr)
      : cursor_(buffer.data()), grow_(grow), begin_(cursor_), end_(cursor_ + buffer.size()) {}

  // The size of all that was written, whether or not it fitted.
  size_t size() const { return written().size() + overflow_; }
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
    start_field(order);
    write_payload();
    mask_ = 0;
  }

  // For a writer that ends with this field.
  [[gnu::always_inline]] void start_field(Order order) {
    byte(present_tag(order));
    mask_ = payload_mask(order);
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

  // escaped() of raw(), spelled out so that no lambda is left for the compiler to call.
  [[gnu::always_inline]] void escaped_bytes(ByteView bytes) {
    ++depth_;
    raw(bytes);
    --depth_;
    big_endian(uint16_t{0});
  }

  [[gnu::always_inline]] void byte(uint8_t value) { big_endian(value); }

  template <std::unsigned_integral T>
  [[gnu::always_inline]] void big_endian(T value) {
    uint8_t* const to = cursor_;
    if (depth_ == 0 && room() >= sizeof(T)) [[likely]] {
      cursor_ += sizeof(T);
      simd::store(to, static_cast<T>(swap_big_endian(value) ^ widen_mask<T>(mask_)));
    } else if (depth_ <= simd::kShallow && room() >= sizeof(T) * (depth_ + 1) + kWord) [[likely]] {
      cursor_ = escape_number(to, value, depth_, mask_);
    } else {
      adopt(spill_number(begin_, to, end_, grow_, depth_, mask_, value, sizeof(T)));
    }
  }

  [[gnu::always_inline]] void raw(ByteView bytes) {
    const size_t size = bytes.size();
    size_t done = 0;
    if (size <= room()) [[likely]] {
      if (size > simd::kShortRun) {
        done = simd::run<simd::CopyZeroFree>(bytes.data(), size, cursor_, mask_);
      } else if (simd::copy_short(bytes.data(), size, cursor_, mask_) || depth_ == 0) {
        done = size;
      }
    }
    cursor_ += done;
    if (done == size) return;

    const uint8_t* const end = bytes.data() + size;
    const auto escaped = simd::run<simd::Escape>(&bytes[done], end, cursor_, end_, depth_, mask_);
    cursor_ = escaped.to;
    if (escaped.from != end)
      adopt(spill(begin_, cursor_, end_, grow_, depth_, mask_, {escaped.from, end}));
  }

  // Calls write_item(writer, i) for each of `count` items, none of which escapes anything or takes
  // more than kItemSize bytes. Many are gathered first, since a vector escapes them faster.
  template <size_t kItemSize, class WriteItem>
  void items(size_t count, WriteItem write_item) {
    constexpr size_t kFew = 8;
    std::array<uint8_t, 1024> gathered;
    size_t i = 0;
    while (count - i > kFew) {
      uint8_t* to = gathered.data();
      for (const size_t end = std::min(count, i + gathered.size() / kItemSize); i < end; ++i) {
        Writer item({to, kItemSize});
        write_item(item, i);
        if (item.fault() != nullptr) return fail(item.fault());
        to += item.size();
      }
      raw({gathered.data(), to});
    }
    for (; i < count; ++i) write_item(*this, i);
  }

 private:
  static constexpr size_t kWord = sizeof(uint64_t);

  // Where a spill left off, and how much it had to leave out.
  struct Spilled {
    uint8_t* begin;
    size_t overflow;
    uint8_t* end;
    uint8_t* cursor;
  };

  size_t room() const { return static_cast<size_t>(end_ - cursor_); }

  [[gnu::always_inline]] void adopt(const Spilled& spilled) {
    begin_ = spilled.begin;
    cursor_ = spilled.cursor;
    end_ = spilled.end;
    overflow_ += spilled.overflow;
  }

  // Zeros fall unpredictably in numbers, so this stores a fill after every byte and steps over it
  // only after a zero.
  template <std::unsigned_integral T>
  static uint8_t* escape_number(uint8_t* to, T value, size_t depth, uint8_t mask) {
    constexpr int kFirstByte = std::endian::native == std::endian::little ? 0 : 56;
    const uint64_t zero = swap_big_endian(UINT64_MAX >> 8) ^ widen_mask<uint64_t>(mask);
#pragma GCC unroll 8
    for (int shift = 8 * (sizeof(T) - 1); shift >= 0; shift -= 8) {
      const auto next = static_cast<uint8_t>(value >> shift);
      simd::store(to, zero ^ uint64_t{next} << kFirstByte);
      to += 1 + (depth & -size_t{next == 0});
    }
    return to;
  }

  // Writes what may not fit.
  [[gnu::noinline]] static Spilled spill(uint8_t* begin, uint8_t* cursor, uint8_t* end, Grow grow,
                                         size_t depth, uint8_t mask, ByteView bytes) {
    // Most long values have no zeros, so they are counted only once the room has run out.
    for (size_t needed = bytes.size();;) {
      if (grow != nullptr && needed > static_cast<size_t>(end - cursor)) {
        const auto used = static_cast<size_t>(cursor - begin);
        const Buffer grown = grow({begin, end}, used + needed);
        begin = grown.data();
        cursor = begin + used;
        end = begin + grown.size();
      }
      if (bytes.size() > simd::kShortRun && bytes.size() <= static_cast<size_t>(end - cursor)) {
        const size_t copied =
            simd::run<simd::CopyZeroFree>(bytes.data(), bytes.size(), cursor, mask);
        bytes = bytes.subspan(copied);
        cursor += copied;
      }
      const uint8_t* const last = bytes.data() + bytes.size();
      const auto done = simd::run<simd::Escape>(bytes.data(), last, cursor, end, depth, mask);
      bytes = {done.from, last};
      cursor = done.to;
      if (bytes.empty()) return {begin, 0, end, cursor};

      needed = bytes.size() + depth * simd::run<simd::CountZeros>(done.from, last);
      if (grow == nullptr) return {begin, needed, cursor, cursor};
    }
  }

  [[gnu::noinline, gnu::cold]] static Spilled spill_number(uint8_t* begin, uint8_t* cursor,
                                                           uint8_t* end, Grow grow, size_t depth,
                                                           uint8_t mask, uint64_t value,
                                                           size_t size) {
    const auto bytes = std::bit_cast<std::array<uint8_t, kWord>>(swap_big_endian(value));
    return spill(begin, cursor, end, grow, depth, mask, ByteView(bytes).last(size));
  }

  uint8_t* cursor_;
  Grow grow_;
  uint8_t* begin_;
  size_t overflow_ = 0;
  uint8_t* end_;
  size_t depth_ = 0;
  const char* fault_ = nullptr;
  uint8_t mask_ = 0;
};

}  // namespace schottky
