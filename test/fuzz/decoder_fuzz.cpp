// Fuzzes the kernel's Decoder: whatever it accepts must encode back to the same bytes.
#include <algorithm>
#include <vector>

#include "fuzz/require.h"
#include "kernel/schottky.h"

namespace {

using namespace schottky;
using namespace schottky::kind;
using test::require;

// Every buffer is on the heap and no larger than it must be, for the sanitizer to watch.
using Key = std::vector<uint8_t>;

// What precedes the payload in an input. The fuzzer would seldom hit on deep escapes by itself.
struct Header {
  uint8_t order;
  uint8_t paths;
  uint8_t depth;
  uint8_t scratch;  // if not zero, the buffer may be too small
  uint8_t damage_at;
  uint8_t damage;
};

int nesting = 0;

template <class Stream, class Payload>
void nest(Stream& stream, int depth, const Payload& payload) {
  if (depth == 0) return payload();
  stream.escaped([&] { nest(stream, depth - 1, payload); });
}

// K inside `nesting` levels of escaping.
template <Kind K>
struct Nested {
  using Value = typename K::Value;

  static void write(Writer& out, const Value& value) {
    nest(out, nesting, [&] { K::write(out, value); });
  }
  static Value read(Reader& in) {
    Value value{};
    nest(in, nesting, [&] { value = K::read(in); });
    return value;
  }
};

struct Unchecked {
  using Value = ByteView;
  static void write(Writer& out, ByteView payload) { out.raw(payload); }
  static ByteView read(Reader& in) { return in.rest(); }
};

void use_path(int choice) {
  static const int paths = static_cast<int>(simd::best_path()) + 1;
  simd::active_path = static_cast<simd::Path>(choice % paths);
}

template <Kind K>
Key encode(const Nullable<K>& value, Order order) {
  Key key(value ? field_size<K>(*value) : kNullFieldSize);
  Builder builder(key);
  require(builder.add_nullable<K>(value, order).ok(), "a decoded value is refused");
  require(builder.size() == key.size(), "field_size is not exact");
  Builder cramped(Buffer(key).first(key.size() - 1));
  const Key whole = key;
  require(cramped.add_nullable<K>(value, order).status() == Status::kShortBuffer,
          "a field fits into too little room");
  return whole;
}

template <Kind K>
void try_kind(const Header& header, ByteView key, Order order, Buffer scratch) {
  use_path(header.paths & 3);
  Decoder decoder(key, scratch);
  const auto value = decoder.next<K>(order);
  require(decoder.offset() <= key.size(), "the decoder went past the key");
  require(decoder.ok() == (decoder.fault() == nullptr), "a fault has no reason");
  if (!decoder.ok()) return;
  use_path(header.paths >> 2);
  require(std::ranges::equal(encode<K>(value, order), key.first(decoder.offset())),
          "a value does not encode back to its key");
}

template <Kind... Kinds>
void try_kinds(const Header& header, ByteView key, Order order) {
  // An element can take far more room than its one byte in the key.
  Key scratch(header.scratch == 0 ? 64 * key.size() : key.size() * header.scratch / 128);
  (try_kind<Nested<Kinds>>(header, key, order, scratch), ...);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Header header;
  if (size < sizeof header) return 0;
  simd::load(header, data);
  const auto order = static_cast<Order>(header.order % 4);
  nesting = header.depth % 11;

  use_path(0);
  Key key = encode<Nested<Unchecked>>(ByteView(data, size).subspan(sizeof header), order);
  key[header.damage_at % key.size()] ^= header.damage;

  try_kinds<Bool, Int8, Int16, Int32, Int64, Int128, Uint8, Uint16, Uint32, Uint64, Float32,
            Float64, Decimal, Bytes, String, CollatedString, BitString, Date, Time, Timestamp,
            ZonedTime, Interval, Uuid, Mac48, Mac64, Ip, IpPrefix, NetworkPrefix,
            Tuple<Int16, String, Bool>, Array<Int32>, Array<String>, Array<Decimal>,
            Array<Tuple<Array<Bool>, Range<Int8>>>, Range<Int32>, Range<Decimal>, Range<Timestamp>,
            Range<String>, Multirange<Int32>, Multirange<Bytes>>(header, key, order);
  return 0;
}
