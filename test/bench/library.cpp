// Usage: library_bench key | mixed DESCRIPTOR
// Prints nanoseconds for each key: encoding with Builder, with KeyCodec and from JSON, and then
// decoding with Decoder, with KeyCodec and to JSON.
#include <cstdio>
#include <random>

#include "bench/timing.h"
#include "kernel/schottky.h"
#include "library/key_codec.h"

namespace schottky::bench {
namespace {

using namespace library;

constexpr Order kAsc = Order::kAscNullsLast;
constexpr Order kDesc = Order::kDescNullsFirst;

struct Row {
  int64_t number;
  int64_t moment;
  std::string text;
  kind::Uuid::Value id;
};

// (bigint, timestamptz DESC, text)
struct Key {
  static void build(Builder& out, const Row& row) {
    out.add<kind::Int64>(row.number, kAsc)
        .add<kind::Timestamp>(row.moment, kDesc)
        .add<kind::String>(row.text, kAsc);
  }
  static void read(Decoder& in) {
    keep(in.next<kind::Int64>(kAsc).value_or(0) + in.next<kind::Timestamp>(kDesc).value_or(0));
    keep(in.next<kind::String>(kAsc).value_or("").size());
  }
  static std::array<Value, 3> values(const Row& row) {
    return {row.number, row.moment, std::string_view(row.text)};
  }
};

// (smallint, bool, float8 DESC, uuid, bytea)
struct Mixed {
  static void build(Builder& out, const Row& row) {
    out.add<kind::Int16>(static_cast<int16_t>(row.number), kAsc)
        .add<kind::Bool>(row.number % 2 == 0, kAsc)
        .add<kind::Float64>(static_cast<double>(row.moment), kDesc)
        .add<kind::Uuid>(row.id, kAsc)
        .add<kind::Bytes>(to_bytes(row.text), kAsc);
  }
  static void read(Decoder& in) {
    keep(in.next<kind::Int16>(kAsc).value_or(0));
    keep(in.next<kind::Bool>(kAsc).value_or(false));
    keep(in.next<kind::Float64>(kDesc).value_or(0));
    keep(in.next<kind::Uuid>(kAsc));
    keep(in.next<kind::Bytes>(kAsc).value_or(ByteView()).size());
  }
  static std::array<Value, 5> values(const Row& row) {
    return {row.number, row.number % 2 == 0, static_cast<double>(row.moment), ByteView(row.id),
            to_bytes(row.text)};
  }
};

std::vector<Row> make_rows() {
  std::mt19937_64 random(1);
  std::vector<Row> rows(2000);
  for (Row& row : rows) {
    row = {static_cast<int64_t>(random() % 30'000),
           static_cast<int64_t>(random() >> 14),
           std::string(18, ' '),
           {}};
    for (char& letter : row.text) letter = static_cast<char>('a' + random() % 26);
    for (uint8_t& byte : row.id) byte = random();
  }
  return rows;
}

template <class Fields>
[[gnu::noinline]] void time_fields(const KeyCodec& codec) {
  constexpr size_t kRepeats = 2;
  const std::vector<Row> rows = make_rows();
  Workspace work;
  std::array<uint8_t, 128> buffer;
  std::vector<std::string> keys;
  std::vector<std::string> jsons;
  for (const Row& row : rows) {
    Builder builder(buffer);
    Fields::build(builder, row);
    if (!std::ranges::equal(builder.key(), codec.encode(Fields::values(row), work))) std::abort();
    keys.emplace_back(to_text(builder.key()));
    codec.append_json(codec.decode(builder.key(), work), jsons.emplace_back());
  }

  const auto time = [](const auto& inputs, auto step) {
    std::printf("%.1f ", best_time(kRepeats * inputs.size(), [&] {
                  for (size_t repeat = 0; repeat < kRepeats; ++repeat) {
                    for (const auto& input : inputs) step(input);
                  }
                }));
  };
  time(rows, [&](const Row& row) {
    Builder builder(buffer);
    Fields::build(builder, row);
    keep(builder.size() + buffer[0]);
  });
  time(rows, [&](const Row& row) { keep(codec.encode(Fields::values(row), work).size()); });
  time(jsons, [&](const std::string& json) {
    keep(codec.encode(codec.parse_json(json, work), work).size());
  });

  time(keys, [&](const std::string& key) {
    Decoder decoder(to_bytes(key), buffer);
    Fields::read(decoder);
    if (decoder.finish() != Status::kOk) std::abort();
  });
  time(keys, [&](const std::string& key) { keep(codec.decode(to_bytes(key), work).size()); });
  std::string line;
  time(keys, [&](const std::string& key) {
    line.clear();
    codec.append_json(codec.decode(to_bytes(key), work), line);
  });
  std::printf("\n");
}

}  // namespace
}  // namespace schottky::bench

int main(int count, char** arguments) {
  using namespace schottky::bench;
  if (count != 3) return 2;
  const KeyCodec codec(arguments[2]);
  std::string_view(arguments[1]) == "key" ? time_fields<Key>(codec) : time_fields<Mixed>(codec);
}
