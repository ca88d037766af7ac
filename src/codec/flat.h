// Integers, dates, times and short strings make up most keys. A few numbers describe each of these
// types, so one loop writes them all, with no call and no choice by type for each field.
#pragma once

#include "pg/postgres.h"

#include "kernel/numbers.h"

namespace schottky::codec {

class Flat {
 public:
  // For a varlena that is written as kind::Bytes.
  static constexpr Flat bytes() {
    Flat flat;
    flat.room_ = kLongestBytes + sizeof(Terminator);
    return flat;
  }

  // For a datum that is written as K, a kind::Integer.
  template <Kind K>
  static constexpr Flat integer() {
    Flat flat;
    flat.room_ = sizeof(uint64_t);
    flat.width_ = K::kPayloadSize;
    flat.scale_ = uint64_t{1} << (64 - 8 * K::kPayloadSize);
    flat.bias_ = flat.at_top(K::kBias);
    flat.least_ = flat.at_top(K::kLeast);
    flat.extent_ = flat.at_top(K::kGreatest) - flat.least_;
    return flat;
  }

  // The bytes that write() may touch, or 0 if the type is not flat.
  size_t room() const { return room_; }

  // Writes a payload and moves `to` past it. Returns false if the value is one for its codec:
  // infinite or out of range, long, toasted, or with a zero to escape.
  [[gnu::always_inline]] bool write(uint8_t*& to, Datum value, Order order) const {
    const uint8_t mask = payload_mask(order);
    if (width_ != 0) [[likely]] {
      const uint64_t bits = at_top(value);
      simd::store(to, swap_big_endian(bits ^ bias_) ^ widen_mask<uint64_t>(mask));
      to += width_;
      return bits - least_ <= extent_;
    }

    const auto* stored = pg::pointer<varlena>(value);
    if (VARATT_IS_EXTERNAL(stored) || VARATT_IS_COMPRESSED(stored)) return false;
    const ByteView bytes = pg::bytes_of(stored);
    const size_t size = bytes.size();
    if (size <= simd::kShortRun) [[likely]] {
      if (!simd::copy_short(bytes.data(), size, to, mask)) return false;
    } else if (size > kLongestBytes ||
               simd::copy_zero_free<simd::Baseline, 2>(bytes.data(), size, to, mask) < size) {
      return false;
    }
    simd::store(to + size, widen_mask<Terminator>(mask));
    to += size + sizeof(Terminator);
    return true;
  }

 private:
  using Terminator = uint16_t;
  static constexpr size_t kLongestBytes = 2 * simd::kShortRun;

  // An integer of any width is handled in the top bits of a word.
  constexpr uint64_t at_top(uint64_t bits) const { return bits * scale_; }

  size_t room_ = 0;
  size_t width_ = 0;  // 0 for bytes
  uint64_t scale_ = 0;
  uint64_t bias_ = 0;
  uint64_t least_ = 0;
  uint64_t extent_ = 0;
};

}  // namespace schottky::codec
