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
      for (const size_t depth : {1, 2}) ASSERT_NO_FATAL_FAILURE(check(value, depth, order, 0, 40));
    }
  }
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
