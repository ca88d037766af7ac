// Usage: kinds_bench KIND <KEYS
// Decodes one-field keys, given as lines of hex, and encodes their values again. Prints the
// nanoseconds of each encoding and each decoding.
#include <charconv>
#include <cstdio>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "bench/timing.h"
#include "kernel/schottky.h"

namespace schottky::bench {
namespace {

constexpr Order kAsc = Order::kAscNullsLast;

template <Kind K>
void time_kind(const std::vector<ByteView>& keys, size_t total_size) {
  // Each value keeps a part of the scratch, which an array may fill with larger elements. The parts
  // are as small as will do, since the peers too read values that lie close together.
  constexpr size_t kGrowth = 8;
  std::vector<uint8_t> scratch(kGrowth * total_size);
  Buffer unused = scratch;
  std::vector<Nullable<K>> values(keys.size());
  size_t longest = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    Status status = Status::kShortBuffer;
    size_t size = 0;
    while (status == Status::kShortBuffer) {
      size = std::min(size + size / 4 + 8, unused.size());
      Decoder decoder(keys[i], unused.first(size));
      values[i] = decoder.next<K>(kAsc);
      status = decoder.finish();
    }
    if (status != Status::kOk) std::abort();
    unused = unused.subspan(size);
    longest = std::max(longest, keys[i].size());
  }

  std::vector<uint8_t> buffer(kGrowth * longest + 64);
  const double encoding = best_time(keys.size(), [&] {
    for (const auto& value : values) keep(Builder(buffer).add_nullable<K>(value, kAsc).size());
  });
  const double decoding = best_time(keys.size(), [&] {
    for (const ByteView key : keys) keep(Decoder(key, buffer).next<K>(kAsc));
  });
  std::printf("%.1f %.1f\n", encoding, decoding);
}

}  // namespace
}  // namespace schottky::bench

int main(int, char** arguments) {
  using namespace schottky;
  using namespace schottky::kind;
  using bench::time_kind;
  const std::map<std::string, decltype(&time_kind<Bool>)> kinds = {
      {"Int64", time_kind<Int64>},
      {"Float64", time_kind<Float64>},
      {"Timestamp", time_kind<Timestamp>},
      {"Interval", time_kind<Interval>},
      {"Uuid", time_kind<Uuid>},
      {"IpPrefix", time_kind<IpPrefix>},
      {"Decimal", time_kind<Decimal>},
      {"Bytes", time_kind<Bytes>},
      {"BitString", time_kind<BitString>},
      {"Array<Int32>", time_kind<Array<Int32>>},
      {"Array<String>", time_kind<Array<String>>},
      {"Tuple", time_kind<Tuple<Int32, String>>},
      {"Range", time_kind<Range<Int32>>},
      {"Multirange", time_kind<Multirange<Int32>>}};

  std::ios::sync_with_stdio(false);
  std::vector<uint8_t> bytes;
  std::vector<size_t> ends;
  for (std::string line; std::getline(std::cin, line); ends.push_back(bytes.size())) {
    for (size_t at = 0; at < line.size(); at += 2) {
      std::from_chars(&line[at], &line[at + 2], bytes.emplace_back(), 16);
    }
  }
  std::vector<ByteView> keys;
  keys.reserve(ends.size());
  size_t start = 0;
  for (const size_t end : ends)
    keys.emplace_back(&bytes[std::exchange(start, end)], bytes.data() + end);
  kinds.at(arguments[1])(keys, bytes.size());
}
