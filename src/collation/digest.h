// The hash behind behaviour(). Its values are stored, so it is the same on every platform.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace schottky::collation::detail {

// Notices accidental change. It is no defence against an adversary.
class Digest {
 public:
  void add(uint64_t word) {
    state_ = (state_ ^ word) * kGoldenRatio;
    state_ ^= state_ >> 32;
  }

  void add(std::span<const uint8_t> bytes) {
    add(bytes.size());
    for (; bytes.size() >= 8; bytes = bytes.subspan(8)) add(little_endian(bytes.first<8>()));
    for (uint8_t byte : bytes) add(byte);
  }

  uint64_t value() const { return state_; }

 private:
  static constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

  static uint64_t little_endian(std::span<const uint8_t, 8> bytes) {
    uint64_t word = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) word |= uint64_t{bytes[i]} << (8 * i);
    return word;
  }

  uint64_t state_ = kGoldenRatio;
};

}  // namespace schottky::collation::detail
