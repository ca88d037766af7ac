// The integer widths that SQL lacks, held in a bigint or a numeric.
#include "codec/families.h"

extern "C" {
#include <utils/builtins.h>
}

#include "codec/numeric.h"
#include "pg/extension.h"

namespace schottky::codec {
namespace {

__extension__ using Magnitude = unsigned __int128;

[[noreturn]] void refuse_value(const char* width) {
  ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
          errmsg("value is out of range for %s", width),
          errhint("Pass a whole number that fits the width, or use a wider encoder."));
}

template <Kind K>
class InBigint final : public Codec {
  void encode(Writer& out, Datum value) override {
    if (!std::in_range<typename K::Value>(DatumGetInt64(value))) refuse_value(layout);
    K::write(out, static_cast<typename K::Value>(value));
  }
  Datum decode(Reader& in) override { return Int64GetDatum(K::read(in)); }
};

// Empty for a fraction, an infinity, NaN or an overflow.
template <class Integer>
std::optional<Integer> whole_number(const StoredNumeric& number) {
  if (number.of == decimal::Class::kZero) return 0;
  if (number.count == 0 || static_cast<int>(number.count) > number.weight + 1) return std::nullopt;
  const int sign = number.of == decimal::Class::kNegative ? -1 : 1;
  Integer value = 0;
  for (size_t i = 0; i <= static_cast<size_t>(number.weight); ++i) {
    const int group = i < number.count ? static_cast<int>(number.group(i)) : 0;
    if (__builtin_mul_overflow(value, StoredNumeric::kBase, &value) ||
        __builtin_add_overflow(value, sign * group, &value)) {
      return std::nullopt;
    }
  }
  return value;
}

Datum to_numeric(kind::Int128::Value value) {
  if (value == 0) return PointerGetDatum(numeric_from({decimal::Class::kZero, 0, {}}));
  std::array<uint8_t, 39> digits;
  auto* first = digits.end();
  auto* end = digits.end();
  const auto bits = static_cast<Magnitude>(value);
  for (Magnitude rest = value < 0 ? -bits : bits; rest != 0; rest /= 10) *--first = rest % 10;
  const auto exponent = static_cast<int32_t>(end - first - 1);
  while (end[-1] == 0) --end;
  const auto of = value < 0 ? decimal::Class::kNegative : decimal::Class::kPositive;
  return PointerGetDatum(numeric_from({of, exponent, {first, end}}));
}

template <Kind K>
class InNumeric final : public Codec {
  void encode(Writer& out, Datum value) override {
    const auto whole = whole_number<typename K::Value>(StoredNumeric(pg::detoast(value)));
    if (!whole) refuse_value(layout);
    K::write(out, *whole);
  }
  Datum decode(Reader& in) override { return to_numeric(K::read(in)); }
};

template <class Width>
Codec* make() {
  return pg::make<Width>();
}

// In the order of pg::kWidthNames.
constexpr std::array kWidths = {make<InBigint<kind::Int8>>,   make<InNumeric<kind::Int128>>,
                                make<InBigint<kind::Uint8>>,  make<InBigint<kind::Uint16>>,
                                make<InBigint<kind::Uint32>>, make<InNumeric<kind::Uint64>>};

}  // namespace

void refuse_unpinned_width(Oid type) {
  if (const auto width = pg::width_of(type)) {
    ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg("a value of type %s needs its typed encoder", format_type_be(type)),
            errdetail("Functions such as coalesce and max would silently change its width."),
            errhint("Wrap it in %s(), or use a definition.", pg::kWidthNames[*width]));
  }
}

Codec* make_width(size_t width) {
  Codec* codec = kWidths[width]();
  codec->layout = pg::kWidthNames[width];
  return codec;
}

}  // namespace schottky::codec
