// UUIDs, MAC addresses and IP addresses.
#pragma once

#include <algorithm>
#include <array>

#include "strings.h"

namespace schottky::kind {

// Bytes in the order in which they are displayed, moved a Word at a time.
template <size_t kSize, std::unsigned_integral Word>
struct Octets {
  using Value = std::array<uint8_t, kSize>;
  static constexpr size_t kPayloadSize = kSize;

  static void write(Writer& out, const Value& value) { out.raw(value); }
  static Value read(Reader& in) {
    Value value;
    for (size_t at = 0; at < kSize; at += sizeof(Word)) {
      simd::store(&value[at], swap_big_endian(in.big_endian<Word>()));
    }
    return value;
  }
};

using Uuid = Octets<16, uint64_t>;
using Mac48 = Octets<6, uint16_t>;
using Mac64 = Octets<8, uint64_t>;

struct IpAddress {
  uint8_t version;                 // 4 or 6
  uint8_t prefix_length;           // in bits
  std::array<uint8_t, 16> octets;  // IPv4 uses the first four

  size_t size() const { return version == 4 ? 4 : 16; }
  bool operator==(const IpAddress&) const = default;
};

enum class IpForm : uint8_t {
  kHost,     // the prefix is the whole address
  kPrefix,   // any prefix, as in inet
  kNetwork,  // no bits are set after the prefix, as in cidr
};

// By version, the network bits that both have, the prefix length, and then the whole address.
template <IpForm kForm>
struct IpLayout {
  using Value = IpAddress;

  static void write(Writer& out, const IpAddress& value) {
    if (!is_valid(value)) return out.fail(kInvalid);
    out.byte(value.version);
    Bytes::write(out, ByteView(network_of(value)).first(network_size(value)));
    out.byte(value.prefix_length);
    out.raw(ByteView(value.octets).first(value.size()));
  }

  static IpAddress read(Reader& in) {
    IpAddress value{};
    Network network{};
    size_t size = 0;
    value.version = in.byte();
    in.escaped([&] {
      while (size < network.size() && !in.at_end()) network[size++] = in.byte();
    });
    value.prefix_length = in.byte();
    for (size_t at = 0; at < value.size(); at += sizeof(uint32_t)) {
      simd::store(&value.octets[at], swap_big_endian(in.big_endian<uint32_t>()));
    }
    in.require(is_valid(value) && size == network_size(value) && network == network_of(value),
               kInvalid);
    return value;
  }

 private:
  using Network = std::array<uint8_t, 16>;
  static constexpr const char* kInvalid = "an IP address does not match its version or prefix";

  static size_t network_size(const IpAddress& value) { return (value.prefix_length + 7U) / 8; }

  static Network network_of(const IpAddress& value) {
    Network network;
    for (size_t at = 0; at < network.size(); at += sizeof(uint64_t)) {
      const int kept = std::clamp(value.prefix_length - 8 * static_cast<int>(at), 0, 64);
      uint64_t word;
      simd::load(word, &value.octets[at]);
      simd::store(&network[at], kept == 0 ? 0 : word & swap_big_endian(UINT64_MAX << (64 - kept)));
    }
    return network;
  }

  static bool is_valid(const IpAddress& value) {
    const size_t bits = 8 * value.size();
    if ((value.version != 4 && value.version != 6) || value.prefix_length > bits) return false;
    if (kForm == IpForm::kHost) return value.prefix_length == bits;
    return kForm == IpForm::kPrefix ||
           std::equal(value.octets.begin(), value.octets.begin() + value.size(),
                      network_of(value).begin());
  }
};

using Ip = IpLayout<IpForm::kHost>;
using IpPrefix = IpLayout<IpForm::kPrefix>;
using NetworkPrefix = IpLayout<IpForm::kNetwork>;

}  // namespace schottky::kind
