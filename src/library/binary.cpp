// bytea and opaque payloads, bit strings, UUIDs and addresses.
#include <arpa/inet.h>

#include "families.h"
#include "scalar.h"

namespace schottky::library {
namespace {

class Bytea final : public Codec {
 public:
  Bytea() { flat = Flat::kBytes; }

 private:
  void write(Writer& out, const Value& value) const override {
    kind::Bytes::write(out, held<ByteView>(value));
  }
  Value read(Reader& in, Arena&) const override { return kind::Bytes::read(in); }

  void print(const Value& value, std::string& out) const override {
    append_hex(out += "\\x", held<ByteView>(value));
  }
  void print_json(const Value& value, std::string& out) const override {
    print(value, out += "\"\\");
    out += '"';
  }
  Value parse(std::string_view text, Arena& arena) const override {
    Scanner in(text, "bytes in hex, such as \\x00ff");
    in.expect("\\x");
    return in.hex(kSpaces, arena);
  }
};

class Bits final : public Codec {
  using Held = kind::BitString::Value;

  void write(Writer& out, const Value& value) const override {
    kind::BitString::write(out, held<Held>(value));
  }
  Value read(Reader& in, Arena&) const override { return kind::BitString::read(in); }

  void print(const Value& value, std::string& out) const override {
    const auto& [packed, length] = held<Held>(value);
    for (uint64_t i = 0; i < length; ++i) out += (packed[i / 8] & 0x80 >> i % 8) != 0 ? '1' : '0';
  }
  Value parse(std::string_view text, Arena& arena) const override {
    Scanner in(text, "a bit string such as 0110");
    const std::string_view bits = in.take_any("01");
    in.require(in.done());
    const Buffer packed = arena.allocate<uint8_t>((bits.size() + 7) / 8);
    std::ranges::fill(packed, 0);
    for (size_t i = 0; i < bits.size(); ++i) packed[i / 8] |= (bits[i] - '0') << (7 - i % 8);
    return Held{packed, bits.size()};
  }
};

// In `pattern`, each x is a byte.
template <Kind K>
class Octets final : public Codec {
 public:
  Octets(std::string_view pattern, const char* expected) : pattern_(pattern), expected_(expected) {
    if (std::is_same_v<K, kind::Uuid>) flat = Flat::kUuid;
  }

 private:
  void write(Writer& out, const Value& value) const override { PlainOctets<K>::write(out, value); }
  Value read(Reader& in, Arena&) const override { return PlainOctets<K>::read(in); }

  void print(const Value& value, std::string& out) const override {
    const uint8_t* next = held<ByteView>(value).data();
    for (const char place : pattern_) {
      if (place != 'x') {
        out += place;
      } else {
        (out += "0123456789abcdef"[*next >> 4]) += "0123456789abcdef"[*next & 0xf];
        ++next;
      }
    }
  }
  void print_json(const Value& value, std::string& out) const override {
    print(value, out += '"');
    out += '"';
  }
  Value parse(std::string_view text, Arena& arena) const override {
    Scanner in(text, expected_);
    const ByteView octets = in.hex("-:.{}", arena);
    in.require(octets.size() == K::kPayloadSize);
    return octets;
  }

  std::string_view pattern_;
  const char* expected_;
};

template <Kind K>
struct IpForm {
  using Kind = K;
  using Held = kind::IpAddress;
  static constexpr const char* kExpected = "an IP address such as 10.1.0.0/16";

  static void print(const Held& address, std::string& out) {
    std::array<char, INET6_ADDRSTRLEN> text;
    out += inet_ntop(family(address), address.octets.data(), text.data(), text.size());
    if (std::is_same_v<K, kind::NetworkPrefix> || address.prefix_length != 8 * address.size()) {
      append_number(out += '/', address.prefix_length);
    }
  }

  static Held parse(Scanner& in) {
    const std::string text(in.take_any("0123456789abcdefABCDEF.:"));
    Held address = {};
    address.version = text.find(':') == std::string::npos ? 4 : 6;
    in.require(inet_pton(family(address), text.c_str(), address.octets.data()) == 1);
    const size_t bits = 8 * address.size();
    address.prefix_length = static_cast<uint8_t>(in.take("/") ? in.number(bits) : bits);
    return address;
  }

 private:
  static int family(const Held& address) { return address.version == 4 ? AF_INET : AF_INET6; }
};

}  // namespace

CodecPointer make_bytea(Layout&) { return std::make_unique<Bytea>(); }
CodecPointer make_bits(Layout&) { return std::make_unique<Bits>(); }

CodecPointer make_uuid(Layout&) {
  return std::make_unique<Octets<kind::Uuid>>("xxxx-xx-xx-xx-xxxxxx", "a UUID of 32 hex digits");
}

CodecPointer make_macaddr(Layout&) {
  return std::make_unique<Octets<kind::Mac48>>("x:x:x:x:x:x", "a MAC address of 12 hex digits");
}

CodecPointer make_macaddr8(Layout&) {
  return std::make_unique<Octets<kind::Mac64>>("x:x:x:x:x:x:x:x", "a MAC address of 16 hex digits");
}

CodecPointer make_inet(Layout& layout) {
  if (layout.type == "cidr") return make_scalar<IpForm<kind::NetworkPrefix>>();
  return make_scalar<IpForm<kind::IpPrefix>>();
}

}  // namespace schottky::library
