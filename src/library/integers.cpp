// Booleans, integers, and the types that are integers under another spelling.
#include "families.h"
#include "scalar.h"

namespace schottky::library {
namespace {

using Wide = kind::Int128::Value;
__extension__ using Magnitude = unsigned __int128;

void append_integer(std::string& out, Wide number) {
  constexpr uint64_t kNineteenDigits = 10'000'000'000'000'000'000U;
  const Magnitude size = number < 0 ? -static_cast<Magnitude>(number) : number;
  if (number < 0) out += '-';
  if (size <= UINT64_MAX) return append_number(out, static_cast<uint64_t>(size));
  append_number(out, static_cast<uint64_t>(size / kNineteenDigits));
  append_number(out, static_cast<uint64_t>(size % kNineteenDigits), 19);
}

Wide integer_of(std::string_view digits, bool negative) {
  Wide number = 0;
  for (const char digit : digits) {
    if (__builtin_mul_overflow(number, 10, &number) ||
        __builtin_add_overflow(number, negative ? '0' - digit : digit - '0', &number)) {
      refuse_range();
    }
  }
  return number;
}

// Goes on from the digits `whole` to any fraction and exponent, as JSON may spell a whole number.
// The result is in units of ten to the minus `places`, and nothing is rounded.
Wide take_scaled(Scanner& in, std::string_view whole, bool negative, int64_t places) {
  if (places == 0 && in.done()) return integer_of(whole, negative);
  const std::string_view fraction = in.take(".") ? in.digits() : "";
  int64_t shift = places - std::ssize(fraction);
  if (in.take("e")) {
    const int64_t sign = in.sign() ? -1 : 1;
    shift += sign * static_cast<int64_t>(in.number(INT32_MAX));
  }
  std::string digits = std::string(whole).append(fraction);
  std::erase(digits, ',');
  for (; digits.ends_with('0'); ++shift) digits.pop_back();
  if (digits.empty()) return 0;
  in.require(shift >= 0);
  // No type holds this many zeros, so more would change nothing.
  constexpr int64_t kTooManyZeros = 40;
  return integer_of(digits.append(std::min(shift, kTooManyZeros), '0'), negative);
}

struct BoolForm {
  using Kind = kind::Bool;
  using Held = bool;
  static constexpr const char* kExpected = "true or false";

  static void print(bool truth, std::string& out) { out += truth ? 't' : 'f'; }
  static void print_json(bool truth, std::string& out) { out += truth ? "true" : "false"; }
  static bool parse(Scanner& in) {
    for (const char* word : {"true", "t", "yes", "y", "on", "1"}) {
      if (in.take(word)) return true;
    }
    for (const char* word : {"false", "f", "no", "n", "off", "0"}) {
      if (in.take(word)) return false;
    }
    in.refuse();
  }
};

template <class K, class H = int64_t>
struct Digits {
  using Kind = K;
  using Held = H;
  static constexpr const char* kExpected = "a whole number";

  static void print(Held number, std::string& out) {
    if constexpr (std::is_same_v<Held, WideInteger>) {
      append_integer(out, number.value);
    } else {
      append_integer(out, number);
    }
  }
  static Held parse(Scanner& in) {
    const bool negative = in.sign();
    const std::string_view digits = in.digits();
    in.require(!digits.empty());
    return Held{narrowed<typename K::Value>(take_scaled(in, digits, negative, 0))};
  }
};

template <class K, class H = int64_t>
struct Integer : Digits<K, H> {
  static void print_json(H number, std::string& out) { Integer::print(number, out); }
};

// oid and xid8, which to_jsonb puts in quotes.
template <class K, class H = int64_t>
struct Identifier : Digits<K, H> {
  static constexpr const char* kExpected = "a whole number with no leading zero";

  // Some servers would read the digits as octal.
  static H parse(Scanner& in) {
    in.take("+");
    in.require(in.peek() != '+' && (in.peek() != '0' || in.rest().size() == 1));
    return Digits<K, H>::parse(in);
  }
};

struct LsnForm {
  using Kind = kind::Lsn;
  using Held = WideInteger;
  static constexpr const char* kExpected = "a pg_lsn such as 16/B374D848";

  static void print(WideInteger position, std::string& out) {
    std::string text;
    append_number(text, static_cast<uint32_t>(position.value >> 32), 0, 16);
    append_number(text += '/', static_cast<uint32_t>(position.value), 0, 16);
    for (const char digit : text)
      out += digit >= 'a' ? static_cast<char>(digit - 'a' + 'A') : digit;
  }
  static WideInteger parse(Scanner& in) {
    const uint64_t high = in.number(UINT32_MAX, 16);
    in.expect("/");
    return {high << 32 | in.number(UINT32_MAX, 16)};
  }
};

// As with lc_monetary = 'C'.
struct MoneyForm {
  using Kind = kind::Money;
  using Held = int64_t;
  static constexpr const char* kExpected = "an amount such as -$1,234.50";

  static void print(int64_t cents, std::string& out) {
    const uint64_t size = cents < 0 ? -static_cast<uint64_t>(cents) : cents;
    std::string whole = std::to_string(size / 100);
    for (size_t at = whole.size(); at > 3;) whole.insert(at -= 3, 1, ',');
    append_number(((out += cents < 0 ? "-$" : "$") += whole) += '.', size % 100, 2);
  }
  static int64_t parse(Scanner& in) {
    const bool negative = in.sign();
    in.take("$");
    in.require(in.peek() >= '0' && in.peek() <= '9');
    return narrowed<int64_t>(take_scaled(in, in.take_any("0123456789,"), negative, 2));
  }
};

struct TidForm {
  using Kind = kind::Tid;
  using Held = Kind::Value;
  static constexpr const char* kExpected = "a tid such as (0,1)";

  static void print(Held tid, std::string& out) {
    append_number(out += '(', tid.block);
    append_number(out += ',', tid.offset);
    out += ')';
  }
  static Held parse(Scanner& in) {
    in.expect("(");
    const auto block = static_cast<uint32_t>(in.number(UINT32_MAX));
    in.expect(",");
    in.skip_space();
    const auto offset = static_cast<uint16_t>(in.number(UINT16_MAX));
    in.expect(")");
    return {block, offset};
  }
};

// Without hyphens, whose places only the extension's tables know.
struct IsnForm {
  using Kind = kind::ProductNumber;
  using Held = Kind::Value;
  static constexpr const char* kExpected = "an EAN-13: thirteen digits, the last a check digit";
  static constexpr int kDigits = 13;

  static void print(Held number, std::string& out) {
    append_number(out, number.digits, kDigits);
    if (number.marked_invalid) out += '!';
  }
  static Held parse(Scanner& in) {
    uint64_t digits = 0;
    int sum = 0;
    for (int i = 0; i < kDigits; ++i) {
      in.take_any("- ");
      const int digit = in.next() - '0';
      in.require(digit >= 0 && digit <= 9);
      digits = 10 * digits + digit;
      sum += i % 2 == 0 ? digit : 3 * digit;
    }
    in.require(sum % 10 == 0);
    return {digits, in.take("!")};
  }
};

// It is no Scalar, since a space is a value.
class Char final : public Codec {
  void write(Writer& out, const Value& value) const override {
    kind::Uint8::write(out, narrowed<uint8_t>(held<int64_t>(value)));
  }
  Value read(Reader& in, Arena&) const override { return int64_t{kind::Uint8::read(in)}; }

  void print(const Value& value, std::string& out) const override {
    const int64_t byte = held<int64_t>(value);
    if (byte >= 0x80) return append_number(out += '\\', byte, 3, 8);
    if (byte != 0) out += static_cast<char>(byte);
  }
  Value parse(std::string_view text, Arena&) const override {
    if (text.size() <= 1) return int64_t{text.empty() ? 0 : to_bytes(text)[0]};
    Scanner in(text, "one ASCII character, or a byte such as \\377");
    in.require(text.size() == 4 && in.rest() == text && in.take("\\"));
    const auto byte = static_cast<int64_t>(in.number(UINT8_MAX, 8));
    in.require(in.done());
    return byte;
  }
};

}  // namespace

CodecPointer make_bool(Layout&) { return make_scalar<BoolForm>(Flat::kBool); }
CodecPointer make_char(Layout&) { return std::make_unique<Char>(); }
CodecPointer make_int1(Layout&) { return make_scalar<Integer<kind::Int8>>(); }
CodecPointer make_int2(Layout&) { return make_scalar<Integer<kind::Int16>>(Flat::kInt2); }
CodecPointer make_int4(Layout&) { return make_scalar<Integer<kind::Int32>>(Flat::kInt4); }
CodecPointer make_int8(Layout&) { return make_scalar<Integer<kind::Int64>>(Flat::kInt8); }
CodecPointer make_int16(Layout&) { return make_scalar<Integer<kind::Int128, WideInteger>>(); }
CodecPointer make_uint1(Layout&) { return make_scalar<Integer<kind::Uint8>>(); }
CodecPointer make_uint2(Layout&) { return make_scalar<Integer<kind::Uint16>>(); }
CodecPointer make_uint4(Layout&) { return make_scalar<Integer<kind::Uint32>>(); }
CodecPointer make_uint8(Layout&) { return make_scalar<Integer<kind::Uint64, WideInteger>>(); }
CodecPointer make_oid(Layout&) { return make_scalar<Identifier<kind::Uint32>>(); }
CodecPointer make_xid8(Layout&) { return make_scalar<Identifier<kind::Uint64, WideInteger>>(); }
CodecPointer make_lsn(Layout&) { return make_scalar<LsnForm>(); }
CodecPointer make_money(Layout&) { return make_scalar<MoneyForm>(Flat::kInt8); }
CodecPointer make_tid(Layout&) { return make_scalar<TidForm>(); }
CodecPointer make_isn(Layout&) { return make_scalar<IsnForm>(); }

}  // namespace schottky::library
