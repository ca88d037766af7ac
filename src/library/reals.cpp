// float4, float8 and numeric.
#include <cfenv>
#include <cmath>

#include "../kernel/decimal_text.h"
#include "families.h"
#include "scalar.h"

namespace schottky::library {
namespace {

// The server's spelling of NaN or an infinity, if the text is one.
std::optional<std::string_view> take_special(Scanner& in) {
  Scanner ahead = in;
  std::string_view found = "NaN";
  if (!ahead.take("nan")) {
    found = ahead.sign() ? "-Infinity" : "Infinity";
    if (!ahead.take("infinity") && !ahead.take("inf")) return std::nullopt;
  }
  in = ahead;
  return found;
}

// While it lives, the thread computes as IEEE 754 does by default, which <charconv> relies on. A
// program may round another way, or take tiny numbers for zero because some part of it was linked
// with -ffast-math.
class StandardArithmetic {
 public:
  StandardArithmetic() {
    const volatile double tiny = std::numeric_limits<double>::denorm_min();
    if (tiny != 0 && std::fegetround() == FE_TONEAREST) return;
    std::fegetenv(&before_.emplace());
    std::fesetenv(FE_DFL_ENV);
  }
  StandardArithmetic(const StandardArithmetic&) = delete;
  ~StandardArithmetic() {
    if (before_) std::fesetenv(&*before_);
  }

 private:
  std::optional<std::fenv_t> before_;
};

// The digits that the server prints for a float that is finite and not zero.
template <std::floating_point T>
class FloatDigits {
 public:
  explicit FloatDigits(T number) {
    spell(number);
    // The server takes no spelling that lies halfway to the next float, though it would read back.
    while (is_halfway() || (lengthened_ && !reads_back(number))) {
      lengthened_ = true;
      spell(number, static_cast<int>(size_));
    }
    while (digits_[size_ - 1] == 0) --size_;
    of_ = number < 0 ? decimal::Class::kNegative : decimal::Class::kPositive;
  }

  decimal::Parts parts() const { return {of_, exponent_, {digits_.data(), size_}}; }
  std::string_view scientific() const { return {text_.data(), text_size_}; }

 private:
  void spell(T number, auto... precision) {
    const char* end = std::to_chars(text_.begin(), text_.end(), number,
                                    std::chars_format::scientific, precision...)
                          .ptr;
    text_size_ = end - text_.data();
    const char* at = text_.data();
    for (size_ = 0; *at != 'e'; ++at) {
      if (*at >= '0') digits_[size_++] = *at - '0';
    }
    std::from_chars(at + (at[1] == '+' ? 2 : 1), end, exponent_);
  }

  bool reads_back(T number) const {
    T back = 0;
    std::from_chars(text_.data(), text_.data() + text_size_, back);
    return back == number;
  }

  // A number halfway between two floats has exactly one significant bit more than they can hold.
  bool is_halfway() const {
    uint64_t odd = 0;
    for (size_t i = 0; i < size_; ++i) odd = 10 * odd + digits_[i];
    odd >>= std::countr_zero(odd);
    const int tens = exponent_ + 1 - static_cast<int>(size_);
    for (int i = 0; i < tens; ++i) {
      if (__builtin_mul_overflow(odd, 5, &odd)) return false;
    }
    return tens > 0 && std::bit_width(odd) == std::numeric_limits<T>::digits + 1;
  }

  std::array<char, 32> text_;
  std::array<uint8_t, 24> digits_;
  size_t text_size_ = 0;
  size_t size_ = 0;
  int32_t exponent_ = 0;
  decimal::Class of_;
  bool lengthened_ = false;
};

template <class K>
struct FloatForm {
  using Kind = K;
  using Held = typename K::Value;
  static constexpr const char* kExpected = "a number within the range of its type";

  static void print(Held number, std::string& out) { spell(number, out, false); }

  // to_jsonb goes by way of numeric, which has no exponent.
  static void print_json(Held number, std::string& out) {
    if (std::isfinite(number)) return spell(number, out, true);
    print(number, out += '"');
    out += '"';
  }

  static Held parse(Scanner& in) {
    const std::optional<std::string_view> special = take_special(in);
    if (!special && in.take("+")) in.require(in.peek() != '-');
    const std::string_view text = special ? *special : in.take_any("0123456789.eE+-");
    const StandardArithmetic standard;
    Held number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    in.require(error == std::errc() && end == text.data() + text.size());
    return number;
  }

 private:
  static void spell(Held number, std::string& out, bool always_plain) {
    const StandardArithmetic standard;
    spell_digits(number, out, always_plain);
  }

  // Inlined, its comparisons could move to before the change of arithmetic.
  [[gnu::noinline]] static void spell_digits(Held number, std::string& out, bool always_plain) {
    if (!std::isfinite(number) || number == 0) {
      out += std::isnan(number) ? "NaN" : number == 0 ? "0" : number < 0 ? "-Infinity" : "Infinity";
      return;
    }
    const FloatDigits digits(number);
    const int exponent = digits.parts().exponent;
    if (always_plain || (exponent >= -4 && exponent < std::numeric_limits<Held>::digits10)) {
      return append_decimal(out, digits.parts());
    }
    out += digits.scientific();
  }
};

class Numeric final : public Codec {
  void write(Writer& out, const Value& value) const override {
    kind::Decimal::write(out, held<std::string_view>(value), true);
  }

  Value read(Reader& in, Arena& arena) const override {
    const decimal::Parts parts = decimal::read_numeric(in);
    return kind::Decimal::spell(parts, true,
                                arena.allocate<char>(kind::Decimal::plain_size(parts)));
  }

  void print(const Value& value, std::string& out) const override {
    out += held<std::string_view>(value);
  }

  void print_json(const Value& value, std::string& out) const override {
    const bool finite = held<std::string_view>(value).back() <= '9';
    return finite ? print(value, out) : Codec::print_json(value, out);
  }

  Value parse(std::string_view text, Arena&) const override {
    Scanner in(text, "a number");
    const std::optional<std::string_view> special = take_special(in);
    const std::string_view number = special ? *special : in.take_any("0123456789.eE+-");
    in.require(in.done());
    return number;
  }
};

}  // namespace

CodecPointer make_float4(Layout&) { return make_scalar<FloatForm<kind::Float32>>(Flat::kFloat4); }
CodecPointer make_float8(Layout&) { return make_scalar<FloatForm<kind::Float64>>(Flat::kFloat8); }
CodecPointer make_numeric(Layout&) { return std::make_unique<Numeric>(); }

}  // namespace schottky::library
