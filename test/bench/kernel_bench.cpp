// Usage: kernel_bench key | bytes SIZE ZEROS_IN_16 | icu LOCALE <LINES
// Prints nanoseconds, separated by spaces.
#include <unicode/ucol.h>
#include <unicode/ustring.h>

#include <cstdio>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include "bench/timing.h"
#include "kernel/schottky.h"

namespace schottky::bench {
namespace {

constexpr Order kAsc = Order::kAscNullsLast;
constexpr Order kDesc = Order::kDescNullsFirst;

// Encoding and decoding (bigint, timestamptz DESC, 18 bytes of text).
void time_key() {
  constexpr size_t kRows = 2'000'000;
  struct Row {
    int64_t account;
    int64_t at;
    size_t name_size;
    std::array<char, 24> name;
  };
  std::mt19937_64 random(1);
  std::vector<Row> rows(kRows);
  for (Row& row : rows) {
    row = {static_cast<int64_t>(random() % 100'000), static_cast<int64_t>(random() >> 14), 18, {}};
    for (char& letter : row.name) letter = static_cast<char>('a' + random() % 26);
  }

  std::vector<uint8_t> keys(kRows * 39);
  const auto encode = [](std::span<const Row> batch, Buffer out) {
    for (const Row& row : batch) {
      Builder builder(out);
      builder.add<kind::Int64>(row.account, kAsc)
          .add<kind::Timestamp>(row.at, kDesc)
          .add<kind::String>({row.name.data(), row.name_size}, kAsc);
      if (!builder.ok()) std::abort();
      out = out.subspan(builder.size());
    }
  };
  // DuckDB too writes each batch of about this many keys over the last.
  constexpr size_t kBatch = 2000;
  const double encoding = best_time(kRows, [&] {
    for (size_t at = 0; at < kRows; at += kBatch) encode(std::span(rows).subspan(at, kBatch), keys);
  });
  encode(rows, keys);

  size_t key_size = keys.size() / kRows;
  asm("" : "+r"(key_size));
  const double decoding = best_time(kRows, [&] {
    std::array<uint8_t, 64> scratch;
    for (size_t i = 0; i < kRows; ++i) {
      Decoder decoder(ByteView(keys).subspan(i * key_size, key_size), scratch);
      const int64_t account = decoder.next<kind::Int64>(kAsc).value_or(0);
      const int64_t at = decoder.next<kind::Timestamp>(kDesc).value_or(0);
      const std::string_view name = decoder.next<kind::String>(kAsc).value_or("");
      if (decoder.finish() != Status::kOk) std::abort();
      keep(account + at + name.size() + scratch[17]);
    }
  });
  std::printf("%.1f %.1f\n", encoding, decoding);
}

[[gnu::noinline]] void escape_bytewise(ByteView value, uint8_t* to, uint8_t mask) {
  for (const uint8_t byte : value) {
    *to++ = byte ^ mask;
    if (byte == 0) *to++ = ~mask;
  }
  to[0] = to[1] = mask;
}

[[gnu::noinline]] void unescape_bytewise(const uint8_t* from, uint8_t* to, uint8_t mask) {
  for (;;) {
    const uint8_t byte = *from++ ^ mask;
    if (byte == 0 && *from++ == mask) return;
    *to++ = byte;
  }
}

// The peer's time and ours: encoding ASC, decoding ASC, encoding DESC, decoding DESC.
// Without zeros the peer is memcpy, and with them a loop over the bytes.
void time_bytes(size_t size, unsigned zeros_in_16) {
  // Enough different values that no branch predictor can learn where their zeros are.
  const size_t count = zeros_in_16 == 0 ? 1 : std::max<size_t>(1, (256 << 10) / size);
  const size_t repeats = (16 << 20) / (size * count) + 1;
  const size_t stride = 2 * size + 64;
  std::mt19937 random(2);
  std::vector<uint8_t> values(count * size);
  for (uint8_t& byte : values) byte = random() % 16 < zeros_in_16 ? 0 : 1 + random() % 255;
  std::vector<uint8_t> keys(count * stride);
  std::vector<uint8_t> out(stride);
  std::vector<size_t> sizes(count);

  const auto time = [&](auto work) {
    std::printf("%.1f ", best_time(count * repeats, [&] {
                  for (size_t repeat = 0; repeat < repeats; ++repeat) {
                    for (size_t i = 0; i < count; ++i) {
                      work(ByteView(values).subspan(i * size, size), &keys[i * stride], sizes[i]);
                      keep(i);
                    }
                  }
                }));
  };
  for (const Order order : {kAsc, kDesc}) {
    time([&](ByteView value, uint8_t* key, size_t) {
      if (zeros_in_16 > 0) return escape_bytewise(value, key + 1, payload_mask(order));
      std::memcpy(key + 1, value.data(), value.size());
    });
    time([&](ByteView value, uint8_t* key, size_t& key_size) {
      key_size = Builder({key, stride}).add<kind::Bytes>(value, order).size();
    });
    time([&](ByteView value, uint8_t* key, size_t) {
      if (zeros_in_16 > 0) return unescape_bytewise(key + 1, out.data(), payload_mask(order));
      std::memcpy(out.data(), key + 1, value.size());
    });
    time([&](ByteView, uint8_t* key, size_t key_size) {
      if (!Decoder({key, key_size}, out).next<kind::Bytes>(order)) std::abort();
    });
  }
  std::printf("\n");
}

// One conversion to UTF-16 and one ucol_getSortKey for each line.
void time_icu(const char* locale) {
  std::vector<std::string> lines;
  for (std::string line; std::getline(std::cin, line);) lines.push_back(line);
  UErrorCode status = U_ZERO_ERROR;
  UCollator* collator = ucol_open(locale, &status);
  std::array<char16_t, 1024> text;
  std::array<uint8_t, 4096> key;
  std::printf("%.1f\n", best_time(lines.size(), [&] {
                for (const std::string& line : lines) {
                  int32_t size = 0;
                  u_strFromUTF8(text.data(), text.size(), &size, line.data(),
                                static_cast<int32_t>(line.size()), &status);
                  ucol_getSortKey(collator, text.data(), size, key.data(), key.size());
                }
              }));
  ucol_close(collator);
}

}  // namespace
}  // namespace schottky::bench

int main(int count, char** arguments) {
  using namespace schottky::bench;
  if (count == 2) time_key();
  if (count == 3) time_icu(arguments[2]);
  if (count == 4) time_bytes(std::atol(arguments[2]), std::atoi(arguments[3]));
}
