// The promises of Builder and Decoder.
#include <atomic>
#include <cmath>
#include <cstdlib>

#include "kernel/support.h"

namespace {
std::atomic<size_t> allocations = 0;
}

// operator new ends here too, so this sees every allocation of the program.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" void* __libc_malloc(size_t);
// NOLINTEND(bugprone-reserved-identifier)
extern "C" void* malloc(size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}

namespace schottky::test {
namespace {

using namespace kind;

TEST(Builder, WritesTheFormatPagesExample) {
  std::array<uint8_t, 32> buffer;
  Builder builder(buffer);
  const size_t prefix = builder.add<Int64>(42, kAsc).size();
  builder.add<String>("Ada", kDesc);
  EXPECT_EQ(copy_of(builder.key()), from_hex("00 800000000000002a 01 be9b9e ffff"));
  EXPECT_EQ(prefix, kFieldSize<Int64>);
}

TEST(Builder, AddsWholeFieldsAndKeepsTheFirstError) {
  for (size_t capacity = 0; capacity < 15; ++capacity) {
    Key buffer(32, 0xa5);
    Builder builder(Buffer(buffer).first(capacity));
    builder.add<Int64>(42, kAsc).add<String>("Ada", kDesc).add_null(kAsc).add<Time>(-1, kAsc);
    EXPECT_EQ(builder.status(), Status::kShortBuffer);
    EXPECT_EQ(builder.size(), capacity < 9 ? 0 : 9);
    EXPECT_EQ(copy_of(ByteView(buffer).subspan(capacity)), Key(32 - capacity, 0xa5));
  }
}

TEST(Builder, RefusesInvalidOrdersAndValues) {
  std::array<uint8_t, 256> buffer;
  EXPECT_EQ(Builder(buffer).add_null(Order{4}).status(), Status::kInvalidOrder);
  Builder builder(buffer);
  builder.add<Tuple<Int32, Time>>({1, -1}, kAsc).add<Bool>(true, kAsc);
  EXPECT_EQ(builder.status(), Status::kInvalidValue);
  EXPECT_EQ(builder.size(), 0);

  const std::array<uint8_t, 1> bits = {0x81};
  EXPECT_EQ(encode<BitString>({bits, 7}), Key{});
  EXPECT_EQ(encode<Range<Int32>>({2, 1}), Key{});
  EXPECT_EQ(encode<Range<Int32>>({1, 1}, kDesc), Key{});
  const std::array<Range<Int32>::Value, 2> touching = {{{1, 2}, {2, 3}}};
  EXPECT_EQ(encode<Multirange<Int32>>(touching), Key{});
  const std::array<Nullable<Int32>, 3> elements = {1, 2, 3};
  EXPECT_EQ(encode<Array<Int32>>({elements, {2, {2, 2}, {1, 1}}}), Key{});
}

TEST(Builder, WritesFalseOverAUsedBuffer) {
  Key buffer(2, 0xff);
  Builder(buffer).add<Bool>(false, kAsc);
  EXPECT_EQ(buffer, from_hex("0000"));
}

TEST(Builder, GivesEqualFloatsOneKey) {
  EXPECT_EQ(encode<Float64>(-0.0), encode<Float64>(0.0));
  EXPECT_EQ(encode<Float32>(-NAN), encode<Float32>(std::nanf("7")));
  EXPECT_LT(encode<Float64>(INFINITY), encode<Float64>(NAN));
}

TEST(Decoder, ReadsLeadingFieldsAndCountsTheRest) {
  const Key key = from_hex("00 800000000000002a 01 be9b9e ffff 01");
  std::array<uint8_t, 3> scratch;
  Decoder decoder(key, scratch);
  EXPECT_EQ(decoder.next<Int64>(kAsc), 42);
  EXPECT_EQ(decoder.remaining(), 7);
  EXPECT_EQ(decoder.next<String>(kDesc), "Ada");
  EXPECT_EQ(Decoder(decoder).finish(), Status::kMalformedKey);
  EXPECT_EQ(decoder.next<Uuid>(kAsc), std::nullopt);
  EXPECT_EQ(decoder.finish(), Status::kOk);
}

TEST(Decoder, RefusesWhatNoEncoderWrites) {
  const auto refused = [](Key (*decode)(const Key&, Order), const char* hex) {
    EXPECT_EQ(decode(from_hex(hex), kAsc), Key{}) << hex;
  };
  refused(reencode<Bool>, "");
  refused(reencode<Bool>, "02 00");
  refused(reencode<Bool>, "00 02");
  refused(reencode<Int32>, "00 800000");
  refused(reencode<Float32>, "00 7fffffff");
  refused(reencode<Float32>, "00 ffc00000");
  refused(reencode<Float32>, "00 00000000");
  refused(reencode<Bytes>, "00 61 00");
  refused(reencode<Bytes>, "00 61 0001 0000");
  refused(reencode<Decimal>, "00 06");
  refused(reencode<Decimal>, "00 03 80000000 00");
  refused(reencode<Decimal>, "00 03 80000000 0102 00");
  refused(reencode<Decimal>, "00 03 80000000 0201 00");
  refused(reencode<Decimal>, "00 03 80000000 0b 00");
  refused(reencode<Date>, "00 00000001");
  refused(reencode<ZonedTime>, "00 0000000000000000 80000001");
  refused(reencode<Interval>, "00 f0000000000000000000000000000000");
  refused(reencode<IpPrefix>, "00 04 0b0000 08 0a000001");
  refused(reencode<NetworkPrefix>, "00 04 0a0000 08 0a000001");
}

TEST(Decoder, SpellsDecimalsOneWay) {
  for (const auto& [given, expected] : {std::pair{"007.50", "7.5"},
                                        {"-1.5e-3", "-0.0015"},
                                        {"12e19", "120000000000000000000"},
                                        {"-.125e-19", "-0.0000000000000000000125"},
                                        {"12e20", "1.2e21"},
                                        {"-1e-2147483648", "-1e-2147483648"}}) {
    const Key key = encode<Decimal>(given);
    std::array<uint8_t, 64> scratch;
    EXPECT_EQ(Decoder(key, scratch).next<Decimal>(kAsc), expected);
  }
}

TEST(Kernel, NestsWithoutAllocating) {
  using Stay = Tuple<String, Range<Date>, Decimal>;
  using Stays = Array<Stay>;
  const std::string name(1000, 'n');
  const std::array<Nullable<Stay>, 2> stays = {
      {{{name, Range<Date>::Value{3, 9}, "1.50"}}, std::nullopt}};
  std::array<uint8_t, 2048> buffer;
  std::array<uint8_t, 2048> scratch;

  const size_t before = allocations;
  const size_t size = field_size<Stays>({stays});
  Builder builder(buffer);
  builder.add<Stays>({stays}, kDesc);
  Decoder decoder(builder.key(), scratch);
  const Stays::Value decoded = decoder.next<Stays>(kDesc).value_or(Stays::Value{});
  EXPECT_EQ(allocations, before);

  const Key control = copy_of(builder.key());
  EXPECT_GT(allocations, before) << "the counter must see " << control.size() << " bytes";
  EXPECT_EQ(builder.size(), size);
  ASSERT_EQ(decoded.shape, ArrayShape::list(2));
  EXPECT_FALSE(decoded.elements[1].has_value());
  const auto [text, dates, price] = decoded.elements[0].value_or(Stay::Value{});
  EXPECT_EQ(text, name);
  EXPECT_EQ(dates.value_or(Range<Date>::Value{}).upper, 9);
  EXPECT_EQ(price, "1.5");
}

}  // namespace
}  // namespace schottky::test
