// Every vector path against escaping done one level and one byte at a time.
#include <random>

#include "kernel/support.h"

namespace schottky::test {
namespace {

Key reference(Key bytes, size_t depth, Order order) {
  for (size_t level = 0; level < depth; ++level) {
    Key escaped;
    for (const uint8_t byte : bytes) {
      escaped.push_back(byte);
      if (byte == 0) escaped.push_back(0xff);
    }
    escaped.resize(escaped.size() + 2);
    bytes = escaped;
  }
  for (uint8_t& byte : bytes) byte ^= payload_mask(order);
  bytes.insert(bytes.begin(), present_tag(order));
  return bytes;
}

template <class Stream, class Body>
void nest(Stream& stream, size_t depth, const Body& body) {
  if (depth == 0) return body();
  stream.escaped([&] { nest(stream, depth - 1, body); });
}

// A buffer at a chosen alignment, between guard bytes.
class Guarded {
 public:
  Guarded(size_t size, size_t offset) : bytes_(offset + size + 64, kGuard), offset_(offset) {}
  Buffer buffer() { return Buffer(bytes_).subspan(offset_, bytes_.size() - offset_ - 64); }
  bool intact() const {
    const auto is_guard = [](uint8_t byte) { return byte == kGuard; };
    return std::ranges::all_of(ByteView(bytes_).first(offset_), is_guard) &&
           std::ranges::all_of(ByteView(bytes_).last(64), is_guard);
  }

 private:
  static constexpr uint8_t kGuard = 0xa5;
  Key bytes_;
  size_t offset_;
};

class EachPath : public testing::TestWithParam<simd::Path> {
 protected:
  void SetUp() override {
    if (GetParam() > simd::best_path()) GTEST_SKIP() << "the processor lacks this path";
    simd::active_path = GetParam();
  }
  void TearDown() override { simd::active_path = simd::best_path(); }

  // Half of the other bytes are ff, which look like fill.
  Key random_bytes(size_t size, unsigned zeros_in_64) {
    Key bytes(size);
    for (uint8_t& byte : bytes) {
      byte = random_() % 64 < zeros_in_64 ? 0 : random_() % 2 == 0 ? 0xff : 1 + random_() % 255;
    }
    return bytes;
  }

  // `slack` is the room beyond what is needed; -1 must be refused.
  static void check(const Key& value, size_t depth, Order order, size_t alignment, int slack) {
    const Key expected = reference(value, depth, order);
    Guarded input(value.size(), alignment * 7 % 32);
    std::ranges::copy(value, input.buffer().begin());

    Guarded key(expected.size() + slack, alignment);
    Writer out(key.buffer());
    out.field(order, [&] { nest(out, depth, [&] { out.raw(input.buffer()); }); });
    ASSERT_TRUE(key.intact());
    ASSERT_EQ(out.size(), expected.size());
    ASSERT_EQ(out.overflowed(), slack < 0);
    ASSERT_TRUE(slack < 0 || copy_of(out.written()) == expected);
    if (depth == 0 || (value.empty() && slack < 0)) return;

    Guarded scratch(value.size() + slack, alignment);
    Reader in(slack < 0 ? ByteView(expected) : key.buffer(), scratch.buffer());
    ByteView decoded;
    in.field(order, [&] { nest(in, depth, [&] { decoded = in.rest(); }); });
    ASSERT_TRUE(scratch.intact());
    ASSERT_EQ(in.status(), slack < 0 ? Status::kShortBuffer : Status::kOk);
    if (slack < 0) return;
    ASSERT_EQ(copy_of(decoded), value);
    ASSERT_EQ(in.offset(), expected.size());

    Reader skipping(key.buffer(), {});
    skipping.field(order, [&] { nest(skipping, depth, [&] { skipping.skip_rest(); }); });
    ASSERT_EQ(skipping.status(), Status::kOk);
    ASSERT_EQ(skipping.offset(), expected.size());
  }

  std::mt19937 random_{1};
};

TEST_P(EachPath, EveryLengthAndAlignment) {
  for (size_t size = 0; size <= 300; ++size) {
    for (size_t alignment = 0; alignment < 32; ++alignment) {
      const Key value = random_bytes(size, std::array{0U, 1U, 4U, 32U, 64U}[random_() % 5]);
      for (const int slack : {-1, 0, 200}) {
        SCOPED_TRACE(testing::Message() << size << " bytes at " << alignment << ", " << slack);
        ASSERT_NO_FATAL_FAILURE(check(value, 1, kOrders[random_() % 4], alignment, slack));
        ASSERT_NO_FATAL_FAILURE(
            check(value, std::array{0, 2, 3, 9}[random_() % 4], kDesc, alignment, slack));
      }
    }
  }
}

TEST_P(EachPath, OneZeroAtEveryPosition) {
  for (size_t at = 0; at < 400; ++at) {
    Key value(400, 'x');
    value[at] = 0;
    for (const Order order : {kAsc, kDesc}) {
      for (const size_t depth : {1, 2, 7, 8}) {
        ASSERT_NO_FATAL_FAILURE(check(value, depth, order, 0, 40));
      }
    }
  }
}

TEST_P(EachPath, LongValuesWithFewZeros) {
  for (size_t size = 120; size < 1200; ++size) {
    Key value = random_bytes(size, 0);
    for (size_t zeros = 1 + random_() % 12; zeros > 0; --zeros) value[random_() % size] = 0;
    for (const int slack : {-1, 0, 17, 200}) {
      SCOPED_TRACE(testing::Message() << size << " bytes, " << slack);
      ASSERT_NO_FATAL_FAILURE(check(value, random_() % 10, kOrders[random_() % 4], 0, slack));
    }
  }
}

TEST_P(EachPath, EachMissingFillAmongFewZerosIsRefused) {
  for (size_t at = 40; at < 400; ++at) {
    Key value(400, 'x');
    value[0] = value[at] = 0;
    for (const size_t depth : {1, 2, 3}) {
      Key bad = reference(value, depth, kAsc);
      bad[1 + depth + at + 1 + random_() % depth] = 0xfe;
      Key scratch(600);
      Reader in(bad, scratch);
      in.field(kAsc, [&] { nest(in, depth, [&] { in.rest(); }); });
      ASSERT_EQ(in.status(), Status::kMalformedKey) << at;
    }
  }
}

// The expected key is put together from fields that are not nested.
TEST_P(EachPath, ArraysOfEveryLength) {
  using Array = kind::Array<kind::Int32>;
  const auto append = [](Key& key, const Key& more) {
    key.insert(key.end(), more.begin(), more.end());
  };
  for (int32_t count = 1; count < 450; ++count) {
    std::vector<Nullable<kind::Int32>> elements(count);
    Key fields;
    for (auto& element : elements) {
      if (random_() % 8 != 0) element = static_cast<int32_t>(random_()) >> random_() % 32;
      append(fields, element ? encode<kind::Int32>(*element) : Key{null_tag(kAsc)});
    }
    const auto lower_bound = static_cast<int32_t>(random_() % 2);
    Key parts = reference(fields, 1, kAsc);
    for (const int32_t part : {count, 1, count, lower_bound})
      append(parts, encode<kind::Int32>(part));

    const Array::Value array = {elements, {1, {count}, {lower_bound}}};
    for (const Order order : kOrders) {
      const Key expected = reference(parts, 1, order);
      ASSERT_EQ(encode<Array>(array, order), expected) << count;
      ASSERT_EQ(reencode<Array>(expected, order), expected) << count;
    }
  }
}

TEST_P(EachPath, AnInvalidElementFailsALongArray) {
  std::vector<Nullable<kind::Time>> elements(300, 0);
  elements[200] = -1;
  EXPECT_EQ(encode<kind::Array<kind::Time>>({elements}), Key{});
}

TEST_P(EachPath, BadEscapeIsRefusedAtEveryPosition) {
  const Key good = reference(random_bytes(500, 8), 1, kAsc);
  for (size_t at = 1; at + 1 < good.size(); ++at) {
    if (good[at] != 0 || good[at + 1] != 0xff) continue;
    Key bad = good;
    bad[at + 1] = 0xfe;
    EXPECT_EQ(reencode<kind::Bytes>(bad), Key{}) << at;
  }
}

constexpr std::array kPathNames = {"Portable", "Narrow", "Wide"};
INSTANTIATE_TEST_SUITE_P(Simd, EachPath,
                         testing::Values(simd::Path::kPortable, simd::Path::kNarrow,
                                         simd::Path::kWide),
                         [](const auto& info) { return kPathNames[info.index]; });

}  // namespace
}  // namespace schottky::test
