// The weights of all types but text, and the table that picks among them.
#include "sort/order/weights.h"

extern "C" {
#include <catalog/pg_type.h>
#include <utils/fmgroids.h>
#include <utils/lsyscache.h>
}

#include "codec/numeric.h"
#include "codec/resolver.h"
#include "kernel/numbers.h"
#include "sort/order/strings.h"

namespace schottky::sort {
namespace {

constexpr uint64_t kTopBit = uint64_t{1} << 63;

// A type whose values fit in one word. kWordOf takes a value's bits, the first of them highest.
template <uint64_t (*kWordOf)(uint64_t)>
class ByValue final : public Weights {
 public:
  using Weights::Weights;

 private:
  Verdict weigh(Entries group, Place& place) override {
    const RowFormat::Column& stored = column_.stored;
    column_.set_words(group, [&](const uint8_t* value) { return kWordOf(stored.bits_at(value)); });
    place.next_column();
    return Verdict::kWords;
  }
};

uint64_t unsigned_word(uint64_t bits) { return bits; }
uint64_t signed_word(uint64_t bits) { return bits ^ kTopBit; }
uint64_t float4_word(uint64_t bits) { return kind::Float32::key_of(bits >> 32); }
uint64_t float8_word(uint64_t bits) { return kind::Float64::key_of(bits); }

// One word holds a numeric's sign, its weight and 13 to 16 digits, and its last bit says whether
// that is not all. Values that tie in such a word are ranked.
class Numeric final : public Weights {
 public:
  using Weights::Weights;

 private:
  static constexpr size_t kGroups = 4;
  static constexpr int kGroupBits = 14;
  static constexpr int kDigitBits = kGroups * kGroupBits;
  static constexpr int kLeastWeight = -24;
  static constexpr int kWeights = 62;

  Verdict weigh(Entries group, Place& place) override {
    if (place.rounds > 0) {
      if ((column_.tied_word(group) & 1) != 0) return column_.give_up(place);
      place.next_column();
      return Verdict::kMovedOn;
    }
    uint64_t any = 0;
    column_.set_words(group, [&](const uint8_t* value) {
      const uint64_t word = word_of(codec::StoredNumeric(detoaster_.plain(column_.stored, value)));
      any |= word;
      return word;
    });
    detoaster_.release();
    place.rounds = 1;
    if ((any & 1) == 0) place.next_column();
    return Verdict::kWords;
  }

  static uint64_t word_of(const codec::StoredNumeric& number) {
    switch (number.of) {
      case decimal::Class::kNegativeInfinity: return 0;
      case decimal::Class::kNegative: return kTopBit - magnitude_of(number);
      case decimal::Class::kZero: return kTopBit;
      case decimal::Class::kPositive: return kTopBit + magnitude_of(number);
      case decimal::Class::kInfinity: return UINT64_MAX - 3;
      default: return UINT64_MAX - 1;
    }
  }

  static uint64_t magnitude_of(const codec::StoredNumeric& number) {
    const int weight = number.weight - kLeastWeight;
    if (weight < 0) return 1;
    if (weight >= kWeights) return uint64_t{kWeights} << kDigitBits << 1 | 1;
    uint64_t magnitude = weight;
    for (size_t i = 0; i < kGroups; ++i) {
      magnitude = magnitude << kGroupBits | (i < number.count ? number.group(i) : 0);
    }
    return magnitude << 1 | uint64_t{number.count > kGroups};
  }

  Detoaster detoaster_;
};

// A type of fixed length whose bytes are in order as they are stored.
class Octets final : public Weights {
 public:
  using Weights::Weights;

 private:
  Verdict weigh(Entries group, Place& place) override {
    const size_t length = column_.stored.length;
    return weigh_bytes(column_, group, place, [length](const uint8_t* value, int, size_t) {
      return ByteView(value, length);
    });
  }
};

// A small type, by its payload in a key. No value of these makes its codec fail.
template <Oid kType>
class Encoded final : public Weights {
 public:
  explicit Encoded(const SortColumn& column)
      : Weights(column),
        codec_(codec::Resolver(codec::Purpose::kCompare).resolve({kType, -1, InvalidOid})) {}

 private:
  Verdict weigh(Entries group, Place& place) override {
    return weigh_bytes(column_, group, place, [&](const uint8_t* value, int buffer, size_t) {
      Writer out(payloads_[buffer]);
      codec_->encode(out, column_.stored.datum_at(value, room_));
      return ByteView(out.written());
    });
  }

  codec::Codec* codec_;
  Room room_;
  std::array<std::array<uint8_t, 128>, 2> payloads_;
};

// The labels of an enum are few, and only the server knows their order at this moment.
class Ranked final : public Weights {
 public:
  using Weights::Weights;

 private:
  Verdict weigh(Entries /*group*/, Place& place) override { return column_.give_up(place); }
};

template <class Kind>
Weights* make(const WeightsRequest& request) {
  return pg::make<Kind>(request.column);
}

}  // namespace

WeightsFactory* find_weights(Oid comparison) {
  switch (comparison) {
    case F_BTINT2CMP:
    case F_BTINT4CMP:
    case F_BTINT8CMP:
    case F_CASH_CMP:
    case F_DATE_CMP:
    case F_TIME_CMP:
    case F_TIMESTAMP_CMP:
    case F_TIMESTAMPTZ_CMP: return make<ByValue<signed_word>>;
    case F_BTBOOLCMP:
    case F_BTCHARCMP:
    case F_BTOIDCMP:
    case F_PG_LSN_CMP:
    case F_XID8CMP: return make<ByValue<unsigned_word>>;
    case F_BTFLOAT4CMP: return make<ByValue<float4_word>>;
    case F_BTFLOAT8CMP: return make<ByValue<float8_word>>;
    case F_NUMERIC_CMP: return make<Numeric>;
    case F_UUID_CMP:
    case F_MACADDR_CMP:
    case F_MACADDR8_CMP: return make<Octets>;
    case F_INTERVAL_CMP: return make<Encoded<INTERVALOID>>;
    case F_TIMETZ_CMP: return make<Encoded<TIMETZOID>>;
    case F_NETWORK_CMP: return make<Encoded<INETOID>>;
    case F_BTTIDCMP: return make<Encoded<TIDOID>>;
    case F_ENUM_CMP: return make<Ranked>;
    case F_BTTEXTCMP: return make_text;
    case F_BPCHARCMP: return make_bpchar;
    case F_BTNAMECMP: return make_name;
    case F_BYTEACMP:
    case F_BTTEXT_PATTERN_CMP: return make_bytes;
    case F_BTBPCHAR_PATTERN_CMP: return make_bpchar_bytes;
    default: return nullptr;
  }
}

// The parser has checked the parts of every other type.
bool may_fail_to_compare(Oid type, Oid collation) {
  return type == RECORDOID || type == RECORDARRAYOID || type == ANYARRAYOID ||
         (!OidIsValid(collation) && type_is_collatable(type));
}

}  // namespace schottky::sort
