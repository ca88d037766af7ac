// The types that map straight onto one of the kernel's kinds.
#include "codec/families.h"

#include <sys/socket.h>

extern "C" {
#include <catalog/pg_type.h>
#include <storage/itemptr.h>
#include <utils/date.h>
#include <utils/inet.h>
#include <utils/timestamp.h>
#include <utils/varbit.h>
}

#include "kernel/addresses.h"
#include "kernel/strings.h"
#include "kernel/temporal.h"

namespace schottky::codec {
namespace {

// `Stored` is the C type whose bits the datum holds.
template <Kind K, class Stored = typename K::Value>
class ByValue final : public Codec {
 public:
  ByValue() {
    if constexpr (requires { K::kBias; }) flat = Flat::integer<K>();
  }

 private:
  static void write(Writer& out, Stored value) {
    K::write(out, std::bit_cast<typename K::Value>(value));
  }

  void encode(Writer& out, Datum value) override { write(out, static_cast<Stored>(value)); }

  [[gnu::flatten]] bool encode_packed(Writer& out, const Packed& packed) override {
    if (packed.stride != sizeof(Stored)) return false;
    const auto* values = static_cast<const Stored*>(packed.values);
    out.items<1 + K::kPayloadSize>(packed.count, [values](Writer& to, size_t i) {
      nested::write_tag(to, true);
      write(to, values[i]);
    });
    return true;
  }

  Datum decode(Reader& in) override {
    return static_cast<Datum>(std::bit_cast<Stored>(K::read(in)));
  }
};

template <Kind K>
class Octets final : public Codec {
  using Value = typename K::Value;

  void encode(Writer& out, Datum value) override { K::write(out, *pg::pointer<Value>(value)); }
  Datum decode(Reader& in) override { return PointerGetDatum(pg::make<Value>(K::read(in))); }
};

class Tid final : public Codec {
  void encode(Writer& out, Datum value) override {
    auto* tid = pg::pointer<ItemPointerData>(value);
    kind::Tid::write(
        out, {ItemPointerGetBlockNumberNoCheck(tid), ItemPointerGetOffsetNumberNoCheck(tid)});
  }
  Datum decode(Reader& in) override {
    const auto [block, offset] = kind::Tid::read(in);
    auto* tid = pg::make<ItemPointerData>();
    ItemPointerSet(tid, block, offset);
    return PointerGetDatum(tid);
  }
};

class TimeTz final : public Codec {
  void encode(Writer& out, Datum value) override {
    const auto* time = pg::pointer<TimeTzADT>(value);
    kind::ZonedTime::write(out, {time->time, time->zone});
  }
  Datum decode(Reader& in) override {
    const auto [microseconds, zone] = kind::ZonedTime::read(in);
    return PointerGetDatum(pg::make<TimeTzADT>(microseconds, zone));
  }
};

class IntervalCodec final : public Codec {
  void encode(Writer& out, Datum value) override {
    const auto* span = pg::pointer<Interval>(value);
    kind::Interval::write(out, {span->month, span->day, span->time});
  }
  Datum decode(Reader& in) override {
    const auto [months, days, microseconds] = kind::Interval::read(in);
    return PointerGetDatum(pg::make<Interval>(microseconds, days, months));
  }
};

template <Kind K>
class Inet final : public Codec {
  void encode(Writer& out, Datum value) override {
    auto* stored = reinterpret_cast<inet*>(pg::detoast(value));
    kind::IpAddress address = {4, ip_bits(stored), {}};
    if (ip_family(stored) == PGSQL_AF_INET) {
      std::memcpy(address.octets.data(), ip_addr(stored), 4);
    } else {
      address.version = 6;
      std::memcpy(address.octets.data(), ip_addr(stored), 16);
    }
    kind::IpPrefix::write(out, address);
  }
  Datum decode(Reader& in) override {
    const kind::IpAddress address = K::read(in);
    auto* stored = pg::make<inet>();
    stored->inet_data.family = address.version == 4 ? PGSQL_AF_INET : PGSQL_AF_INET6;
    stored->inet_data.bits = address.prefix_length;
    std::ranges::copy(address.octets, stored->inet_data.ipaddr);
    SET_INET_VARSIZE(stored);
    return PointerGetDatum(stored);
  }
};

class Bytea final : public Codec {
 public:
  Bytea() { flat = Flat::bytes(); }

 private:
  void encode(Writer& out, Datum value) override {
    kind::Bytes::write(out, pg::bytes_of(pg::detoast(value)));
  }
  Datum decode(Reader& in) override {
    return PointerGetDatum(pg::make_varlena(kind::Bytes::read(in)));
  }
};

class Bits final : public Codec {
  [[gnu::flatten]] void encode(Writer& out, Datum value) override {
    // Read in place: a value with a short header would be copied to be aligned.
    const ByteView stored = pg::bytes_of(pg::detoast(value));
    uint32_t length = 0;
    simd::load(length, stored.data());
    kind::BitString::write(out, {stored.subspan(VARBITHDRSZ), length});
  }
  Datum decode(Reader& in) override {
    const auto [packed, length] = kind::BitString::read(in);
    in.require(length <= VARBITMAXLEN, "a bit string is too long");
    auto* bits = static_cast<VarBit*>(palloc(VARBITTOTALLEN(length)));
    SET_VARSIZE(bits, VARBITTOTALLEN(length));
    VARBITLEN(bits) = static_cast<int32>(length);
    std::ranges::copy(packed, VARBITS(bits));
    return PointerGetDatum(bits);
  }
};

}  // namespace

using pg::make;

Codec* make_bool(Resolver&, const Type&) { return make<ByValue<kind::Bool>>(); }
Codec* make_char(Resolver&, const Type&) { return make<ByValue<kind::Uint8, char>>(); }
Codec* make_int2(Resolver&, const Type&) { return make<ByValue<kind::Int16>>(); }
Codec* make_int4(Resolver&, const Type&) { return make<ByValue<kind::Int32>>(); }
Codec* make_int8(Resolver&, const Type&) { return make<ByValue<kind::Int64>>(); }
Codec* make_oid(Resolver&, const Type&) { return make<ByValue<kind::Uint32>>(); }
Codec* make_uint8(Resolver&, const Type&) { return make<ByValue<kind::Uint64>>(); }
Codec* make_float4(Resolver&, const Type&) { return make<ByValue<kind::Float32, int32>>(); }
Codec* make_float8(Resolver&, const Type&) { return make<ByValue<kind::Float64, int64>>(); }
Codec* make_date(Resolver&, const Type&) { return make<ByValue<kind::Date>>(); }
Codec* make_time(Resolver&, const Type&) { return make<ByValue<kind::Time>>(); }
Codec* make_timestamp(Resolver&, const Type&) { return make<ByValue<kind::Timestamp>>(); }
Codec* make_uuid(Resolver&, const Type&) { return make<Octets<kind::Uuid>>(); }
Codec* make_macaddr(Resolver&, const Type&) { return make<Octets<kind::Mac48>>(); }
Codec* make_macaddr8(Resolver&, const Type&) { return make<Octets<kind::Mac64>>(); }
Codec* make_tid(Resolver&, const Type&) { return make<Tid>(); }
Codec* make_timetz(Resolver&, const Type&) { return make<TimeTz>(); }
Codec* make_interval(Resolver&, const Type&) { return make<IntervalCodec>(); }
Codec* make_bytea(Resolver&, const Type&) { return make<Bytea>(); }
Codec* make_bits(Resolver&, const Type&) { return make<Bits>(); }

Codec* make_inet(Resolver&, const Type& type) {
  if (type.oid == CIDROID) return make<Inet<kind::NetworkPrefix>>();
  return make<Inet<kind::IpPrefix>>();
}

}  // namespace schottky::codec
