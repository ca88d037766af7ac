// The rules of the C interface. The differential test covers the values of each type.
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "harness.h"

namespace {

using namespace harness;

TEST(Interface, TakesFieldsByPositionOrName) {
  const Codec codec(descriptor({kInt, collated("text")}));
  const std::string prefix = "\0\x80\0\0\x07"s;
  const std::string key = prefix + "\0é\0\0"s;
  EXPECT_EQ(codec.encode(R"([7, "é"])"), key);
  EXPECT_EQ(codec.encode("\xef\xbb\xbf{\"b\": \"\\u00e9\",\r\n \"a\": \" +7 \"}\r\n"), key);
  EXPECT_EQ(codec.encode(R"({"a": 7})"), prefix);
  EXPECT_EQ(codec.encode("[]"), "");
  EXPECT_EQ(codec.decode(key), R"({"a": 7, "b": "é"})");

  EXPECT_TRUE(fails(codec.encode(R"({"b": "x"})"), SCHOTTKY_BAD_VALUE, R"(no value for "a")"));
  EXPECT_TRUE(fails(codec.encode(R"({"c": 1})"), SCHOTTKY_BAD_VALUE, R"(named "c")"));
  EXPECT_TRUE(
      fails(codec.encode(R"({"a": 1, "b": "", "c": 1})"), SCHOTTKY_BAD_VALUE, R"(named "c")"));
  EXPECT_TRUE(
      fails(codec.encode(R"({"a": 1, "a": 2})"), SCHOTTKY_BAD_VALUE, R"(two values for "a")"));
  EXPECT_TRUE(fails(codec.encode("[1, null, 3]"), SCHOTTKY_BAD_VALUE, "3 values for 2 fields"));
  EXPECT_TRUE(fails(codec.encode("7"), SCHOTTKY_BAD_VALUE, "array or object"));
  EXPECT_TRUE(fails(codec.encode("[7"), SCHOTTKY_BAD_VALUE, "not valid JSON"));
}

TEST(Interface, RepeatedNamesGiveWayToPositions) {
  const Codec codec(replaced(descriptor({kInt, kInt}), R"("b")", R"("a")"));
  EXPECT_EQ(codec.decode("\1\1"), R"({"a": null, "field_2": null})");
}

TEST(Interface, LosesNoDigit) {
  const Codec codec(descriptor({R"({"kind": "numeric"})", collated("jsonb")}));
  const std::string number = "-" + std::string(5000, '7') + "." + std::string(5000, '3');
  const std::string fields = R"({"a": )" + number + R"(, "b": [)" + number + "]}";
  EXPECT_EQ(codec.decode(codec.encode(fields)), fields);
}

TEST(Interface, TakesExponentsWhereNothingIsRounded) {
  const Codec codec(descriptor({R"({"kind": "int8"})", R"({"kind": "money"})"}));
  for (const auto& [spelled, plain] :
       {std::pair{"[1e3, 1E+3]", R"([1000, "$1,000"])"},
        {"[-1.5e1, -5e-2]", "[-15, -0.05]"},
        {"[1200e-2, 0e-9]", "[12, 0]"},
        {"[-9.223372036854775808e18, 0e999]", "[-9223372036854775808, 0]"}}) {
    EXPECT_EQ(codec.encode(spelled), codec.encode(plain));
  }
  for (const char* values : {"[1.25e1]", "[1e-1]", "[1e19]", "[1e2000000000]", "[0, 1e-3]"}) {
    EXPECT_TRUE(fails(codec.encode(values), SCHOTTKY_BAD_VALUE)) << values;
  }
}

TEST(Interface, SaysHowToMendAValueThatTheServerWouldRewrite) {
  const Codec codec(descriptor({R"({"kind": "timestamptz"})", container("multirange", kInt)}));
  EXPECT_TRUE(
      fails(codec.encode(R"(["2030-01-01T00:00:00.123456789Z"])"), SCHOTTKY_BAD_VALUE, "round it"));
  EXPECT_TRUE(fails(codec.encode(R"([null, "{[1,3),[3,5)}"])"), SCHOTTKY_BAD_VALUE, "merge them"));
}

TEST(Interface, RefusesWhatIsNoValueOfTheType) {
  const auto plain = [](const std::string& kind) { return R"({"kind": ")" + kind + "\"}"; };
  const std::vector<std::pair<std::string, const char*>> cases = {
      {kInt, "2147483648"},
      {kInt, "1.5"},
      {kInt, "[1]"},
      {plain("int8"), "9223372036854775808"},
      {plain("schottky_uint8"), "-1"},
      {plain("oid"), R"("010")"},
      {plain("float4"), "1e39"},
      {plain("numeric"), "1e131072"},
      {plain("date"), R"("2030-02-30")"},
      {plain("date"), R"("01-02-03")"},
      {plain("date"), R"("5874898-01-01")"},
      {plain("time"), R"("00:00:00.0000001")"},
      {plain("timestamp"), R"("2030-01-01T00:00+01:00")"},
      {plain("timestamptz"), R"("2030-01-01 00:00 Europe/Oslo")"},
      {plain("uuid"), R"("00")"},
      {R"({"kind": "inet", "type": "cidr"})", R"("10.0.0.1/8")"},
      {R"({"kind": "enum", "labels": ["low"]})", R"("Low")"},
      {collated("text"), "1"},
      {collated("text"), R"("a\u0000")"},
      {collated("jsonb"), R"(["\u0000"])"},
      {container("array", kInt), "[[1], [2, 3]]"},
      {container("record", kInt), "{}"},
      {container("range", plain("numeric")), R"("[2,1]")"},
      {container("multirange", plain("numeric")), R"("{[1,3],[2,4]}")"},
      {R"({"kind": "range", "canonical": "custom", "parts": [{"kind": "int4"}]})", R"j("[1,2)")j"}};
  for (const auto& [layout, value] : cases) {
    const Codec codec(descriptor({layout}));
    ASSERT_EQ(codec.status(), SCHOTTKY_OK) << layout;
    EXPECT_TRUE(fails(codec.encode("["s + value + "]"), SCHOTTKY_BAD_VALUE, "field 1 (a): "))
        << value;
  }
}

TEST(Interface, RefusesAKeyThatIsCutOrTooLong) {
  const Codec codec(descriptor({container("array", collated("text")), collated("jsonb"), kInt}));
  const std::string key = codec.encode(R"([["x", null], {"k": [1.5]}, 3])");
  EXPECT_EQ(codec.decode(key), R"({"a": ["x", null], "b": {"k": [1.5]}, "c": 3})");
  for (size_t size = 0; size < key.size(); ++size) {
    EXPECT_TRUE(fails(codec.decode(key.substr(0, size)), SCHOTTKY_BAD_KEY, "byte offset"));
  }
  EXPECT_TRUE(fails(codec.decode(key + '\1'), SCHOTTKY_BAD_KEY, "left over"));
}

TEST(Interface, RefusesDamagedAndLaterDescriptors) {
  const std::string good = descriptor({container("array", kInt)});
  const std::string manifest = R"({"version": 1, "descriptor": )" + good + "}";
  EXPECT_EQ(Codec(manifest).status(), SCHOTTKY_OK);
  EXPECT_EQ(Codec(replaced(manifest, "1", "2")).status(), SCHOTTKY_OK);
  EXPECT_EQ(Codec(replaced(good, "{", R"({"later": [], )")).status(), SCHOTTKY_OK);

  for (const std::string& bad :
       {""s, "[]"s, good.substr(1), good + '\0', replaced(manifest, "1", "3"),
        replaced(good, "1", "2"), replaced(good, "UTF8", "UTF9"), replaced(good, "int4", "int3"),
        replaced(good, "asc", "up"), replaced(good, "parts", "pants"),
        replaced(good, "array", "bool"), descriptor({R"({"kind": "text"})"}),
        descriptor({collated("text", "libc", "../locale", "0")})}) {
    const Codec codec(bad);
    EXPECT_EQ(codec.status(), SCHOTTKY_BAD_DESCRIPTOR) << bad;
    EXPECT_EQ(codec.get(), nullptr);
  }
}

TEST(Interface, RefusesADescriptorThatWasEdited) {
  const std::string plain = descriptor({R"({"kind": "enum", "labels": ["a", "b"]})", kInt});
  const Codec codec(plain);
  const std::string stated =
      replaced(plain, "{", R"({"fingerprint": ")"s + schottky_fingerprint(codec.get()) + "\", ");
  EXPECT_EQ(Codec(stated).status(), SCHOTTKY_OK);
  for (const auto& [from, to] : {std::pair{"asc", "desc"},
                                 {"last", "first"},
                                 {"int4", "oid"},
                                 {R"("a", "b")", R"("b", "a")"}}) {
    EXPECT_EQ(Codec(replaced(stated, from, to)).status(), SCHOTTKY_BAD_DESCRIPTOR) << to;
  }
}

TEST(Interface, RefusesToGuessBetweenArrayAndVector) {
  const std::string unnamed = container("array", R"({"kind": "int2"})");
  const auto record_of = [&](const std::string& type) {
    return Codec(descriptor({container("record", replaced(unnamed, "{", "{" + type))}));
  };
  const std::string as_array = record_of(R"("type": "smallint[]", )").encode(R"([{"f1": [5]}])");
  const std::string as_vector = record_of(R"("type": "int2vector", )").encode(R"([{"f1": [5]}])");
  EXPECT_NE(as_array, as_vector);

  const Codec codec = record_of("");
  EXPECT_TRUE(fails(codec.encode(R"([{"f1": [5]}])"), SCHOTTKY_BAD_VALUE, "int2vector"));
  EXPECT_EQ(codec.encode(R"([{"f1": "{5}"}])"), as_array);
  EXPECT_EQ(codec.encode(R"([{"f1": "5"}])"), as_vector);
  EXPECT_EQ(codec.decode(as_vector), R"({"a": {"f1": [5]}})");

  const Codec domain(replaced(descriptor({unnamed}), R"("name")", R"("type": "pair", "name")"));
  EXPECT_TRUE(fails(domain.encode("[[5]]"), SCHOTTKY_BAD_VALUE, "int2vector"));
}

TEST(Interface, DoesNotTakeAnOpaquePayloadForText) {
  const Codec codec(descriptor({replaced(collated("text", "icu", "sv", "0"), "true", "false")}));
  EXPECT_TRUE(fails(codec.encode(codec.decode("\0ab\0\0"s)), SCHOTTKY_BAD_VALUE, "keep the key"));
  // Where only letters count, text without any has no weights.
  EXPECT_TRUE(fails(codec.encode(codec.decode("\0\0\0"s)), SCHOTTKY_BAD_VALUE, "keep the key"));
}

TEST(Interface, DoesNotBlameTheKeyForSqlAsciiText) {
  const Codec codec(replaced(descriptor({collated("text")}), "UTF8", "SQL_ASCII"));
  EXPECT_EQ(codec.decode("\0é\0\0"s), R"({"a": "é"})");
  EXPECT_TRUE(fails(codec.decode("\0\xe9\0\0"s), SCHOTTKY_BAD_LOCALE, "not UTF-8"));
}

TEST(Interface, AnotherCollationStopsEncodingAndNotDecoding) {
  const std::string key = "\1\0\0\xffweights\0\xff\0\xff\0\xff"s + "Ada\0\xff\0\xff\0\0"s;
  for (const auto& [provider, locale, cause] : {std::tuple{"icu", "sv", "has behaviour"},
                                                {"libc", "C", "has behaviour"},
                                                {"libc", "xx_NONE", "cannot be used here"}}) {
    const Codec codec(descriptor({kInt, collated("text", provider, locale, "0123456789abcdef")}));
    EXPECT_TRUE(fails(codec.encode(R"([1, "Ada"])"), SCHOTTKY_BAD_LOCALE, cause));
    EXPECT_EQ(codec.encode("[null]"), "\1");
    EXPECT_EQ(codec.decode(key), R"({"a": null, "b": "Ada"})");
  }
}

TEST(Interface, RefusesToGuessLowerCase) {
  const Codec codec(descriptor({collated("citext")}));
  EXPECT_EQ(codec.encode(R"(["Aé"])"), "\0aé\0\0"s);
  EXPECT_TRUE(fails(codec.encode(R"(["É"])"), SCHOTTKY_BAD_LOCALE, "lower()"));
  EXPECT_TRUE(fails(codec.encode(R"(["I"])"), SCHOTTKY_BAD_LOCALE, "lower()"));
}

TEST(Interface, RefusesToGuessAnEncodingOfSeveralBytes) {
  const Codec codec(replaced(descriptor({collated("text")}), "UTF8", "EUC_CN"));
  EXPECT_EQ(codec.encode(R"(["a"])"), "\0a\0\0"s);
  EXPECT_TRUE(fails(codec.encode(R"(["中"])"), SCHOTTKY_BAD_LOCALE, "only ASCII"));
  EXPECT_TRUE(fails(codec.decode("\0\xd6\xd0\0\0"s), SCHOTTKY_BAD_LOCALE, "only ASCII"));
}

TEST(Interface, LimitsNestingAndSize) {
  std::string layout = kInt;
  for (int depth = 2; depth <= 65; ++depth) {
    layout = container("record", layout);
    EXPECT_EQ(Codec(descriptor({layout})).status(), depth <= 64 ? SCHOTTKY_OK : SCHOTTKY_TOO_LARGE);
  }

  const Codec codec(descriptor({collated("jsonb")}));
  EXPECT_TRUE(fails(codec.encode(std::string(100'000, '[')), SCHOTTKY_TOO_LARGE, "nested"));
  std::string deep(1, '\0');
  for (int depth = 0; depth < 100'000; ++depth) deep += "\7\2";
  EXPECT_TRUE(fails(codec.decode(deep + "\2\0\0"s), SCHOTTKY_TOO_LARGE, "nested"));

  // Each of these numbers takes a few bytes in the key, and 131,072 in JSON.
  std::string numbers = "[[0";
  for (int i = 0; i < 3000; ++i) numbers += ",1e131071";
  EXPECT_TRUE(fails(codec.decode(codec.encode(numbers + "]]")), SCHOTTKY_TOO_LARGE, "256 MB"));
}

// None of these is well formed at its end, so the limit must strike on the way.
TEST(Interface, LimitsMemoryWhileItParses) {
  std::string zeros;
  for (int i = 0; i < 3'000'000; ++i) zeros += "0,";
  const Codec codec(descriptor({container("array", kInt)}));
  EXPECT_TRUE(fails(codec.encode("[[" + zeros), SCHOTTKY_TOO_LARGE, "256 MB"));
  EXPECT_TRUE(fails(codec.encode("[\"{" + zeros + "\"]"), SCHOTTKY_TOO_LARGE, "256 MB"));
}

TEST(Interface, BoundsHaveDefaultsAndAlwaysAStop) {
  const Codec codec(descriptor({kInt}));
  schottky_buffer start;
  schottky_buffer stop;
  schottky_status status = schottky_bounds(codec.get(), "[]", nullptr, "1", nullptr, &start, &stop);
  EXPECT_EQ(outcome(status, start), "\0"s);
  EXPECT_EQ(outcome(status, stop), codec.encode("[1]"));

  status = schottky_prefix_bounds(codec.get(), "[]", &start, &stop);
  EXPECT_EQ(outcome(status, start), "");
  EXPECT_GT(outcome(status, stop), codec.encode("[null]"));

  status = schottky_bounds(codec.get(), "[]", "1", "2", "[[", &start, &stop);
  EXPECT_TRUE(fails(outcome(status, stop), SCHOTTKY_BAD_VALUE, "is not one of"));
  status = schottky_bounds(codec.get(), "[1]", "1", "2", "[]", &start, &stop);
  EXPECT_TRUE(fails(outcome(status, start), SCHOTTKY_BAD_VALUE, "more values"));
}

}  // namespace
