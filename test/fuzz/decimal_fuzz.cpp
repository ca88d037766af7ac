// Fuzzes decimal text, with the C library's reading of numbers as the oracle.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/require.h"
#include "kernel/schottky.h"

namespace {

using namespace schottky;
using kind::Decimal;
using test::require;

using Key = std::vector<uint8_t>;
constexpr Order kOrder = Order::kAscNullsLast;

// Empty if the text is refused.
Key key_of(std::string_view text) {
  const std::vector<char> exact(text.begin(), text.end());
  const std::string_view value(exact.data(), exact.size());
  Key key(field_size<Decimal>(value));
  Builder builder(key);
  if (builder.add<Decimal>(value, kOrder).status() == Status::kInvalidValue) return {};
  require(builder.ok() && builder.size() == key.size(), "field_size is not exact");
  return key;
}

std::optional<double> parse(const std::string& text) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (text.empty() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

struct Number {
  Key key;
  double rounded;
};

std::optional<Number> check(const std::string& text) {
  const Key key = key_of(text);
  const std::optional<double> rounded = parse(text);
  if (key.empty()) {
    const bool is_plain = text.find_first_not_of("+-.0123456789eE") == std::string::npos;
    require(!is_plain || !rounded || !std::isnormal(*rounded), "a number is refused");
    return std::nullopt;
  }
  require(rounded.has_value(), "text that is no number is accepted");

  Key scratch(2 * text.size() + Decimal::kPlainExponent + 3);
  Decoder decoder(key, scratch);
  const std::string decoded(decoder.next<Decimal>(kOrder).value_or(""));
  require(decoder.finish() == Status::kOk, "a key is refused");
  require(key_of(decoded) == key, "decoded text has another key");
  require(decoded == "NaN" ? text.ends_with("NaN") : parse(decoded) == rounded,
          "decoded text has another value");
  return Number{key, rounded.value_or(0)};
}

}  // namespace

// A space parts two numbers. Rounding keeps their order, though it may tie them.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const uint8_t* const end = data + size;
  const uint8_t* const space = std::find(data, end, ' ');
  const auto left = check({data, space});
  const auto right = check({space == end ? end : space + 1, end});
  if (left && right && left->rounded < right->rounded) {
    require(left->key < right->key, "keys are out of order");
  }
  return 0;
}
