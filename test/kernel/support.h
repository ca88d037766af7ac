// What the kernel's tests share.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "kernel/schottky.h"

namespace schottky::test {

using Key = std::vector<uint8_t>;

inline constexpr Order kAsc = Order::kAscNullsLast;
inline constexpr Order kDesc = Order::kDescNullsFirst;
inline constexpr std::array kOrders = {Order::kAscNullsLast, Order::kAscNullsFirst,
                                       Order::kDescNullsLast, Order::kDescNullsFirst};

inline Key copy_of(ByteView bytes) { return {bytes.begin(), bytes.end()}; }

// Spaces are ignored.
inline Key from_hex(std::string hex) {
  std::erase(hex, ' ');
  Key bytes;
  for (size_t at = 0; at < hex.size(); at += 2) {
    bytes.push_back(static_cast<uint8_t>(std::stoi(hex.substr(at, 2), nullptr, 16)));
  }
  return bytes;
}

// Encodes into a buffer of exactly field_size(). Empty if the value is refused as invalid.
template <Kind K>
Key encode(const typename K::Value& value, Order order = kAsc) {
  Key key(field_size<K>(value));
  Builder builder(key);
  if (builder.add<K>(value, order).status() == Status::kInvalidValue) return {};
  EXPECT_EQ(builder.status(), Status::kOk);
  EXPECT_EQ(builder.size(), key.size());
  return key;
}

// Decodes a one-field key and encodes the value again. Empty if the key is refused.
template <Kind K>
Key reencode(const Key& key, Order order = kAsc) {
  Key scratch(4096);
  Decoder decoder(key, scratch);
  const auto value = decoder.next<K>(order);
  if (decoder.finish() != Status::kOk) return {};
  return value ? encode<K>(*value, order) : Key{null_tag(order)};
}

}  // namespace schottky::test
