// The keys that the Go library computes, from test/data.
#include <arpa/inet.h>

#include <fstream>
#include <map>
#include <sstream>

#include "kernel/support.h"

namespace schottky::test {
namespace {

struct Row {
  std::string method, value, order, hex;
};

std::vector<Row> read_rows(const char* path) {
  std::ifstream file(path);
  std::vector<Row> rows;
  std::string line;
  for (std::getline(file, line); std::getline(file, line);) {
    std::istringstream cells(line);
    Row& row = rows.emplace_back();
    for (auto* cell : {&row.method, &row.value, &row.order, &row.hex}) {
      std::getline(cells, *cell, '\t');
    }
  }
  return rows;
}

Order order_of(const Row& row) {
  return make_order(row.order.starts_with("desc"), row.order.ends_with("first"));
}

template <Kind K>
void check(const Row& row, const typename K::Value& value) {
  const Key expected = row.hex == "invalid" ? Key{} : from_hex(row.hex);
  EXPECT_EQ(encode<K>(value, order_of(row)), expected);
  EXPECT_EQ(reencode<K>(expected, order_of(row)), expected);
}

template <Kind K>
void check_integer(const Row& row) {
  const bool negative = row.value.starts_with('-');
  kind::Int128::Value value = 0;
  for (const char digit : row.value.substr(negative ? 1 : 0)) {
    value = value * 10 + (negative ? '0' - digit : digit - '0');
  }
  check<K>(row, static_cast<typename K::Value>(value));
}

template <Kind K>
void check_ip(const Row& row) {
  const bool six = row.value.find(':') != std::string::npos;
  const size_t slash = row.value.find('/');
  kind::IpAddress address{static_cast<uint8_t>(six ? 6 : 4), 0, {}};
  address.prefix_length =
      slash == std::string::npos ? 8 * address.size() : std::stoul(row.value.substr(slash + 1));
  const std::string host = row.value.substr(0, slash);
  if (inet_pton(six ? AF_INET6 : AF_INET, host.c_str(), address.octets.data()) != 1) {
    address.version = 0;  // such as an address with a zone, which IpAddress cannot hold
  }
  check<K>(row, address);
}

void check_zoned_time(const Row& row) {
  check<kind::ZonedTime>(
      row, {std::stoll(row.value), std::stoi(row.value.substr(row.value.find(',') + 1))});
}

void check_prefix_end(const Row& row) {
  Key prefix = from_hex(row.value);
  const auto end = make_prefix_end(prefix);
  EXPECT_EQ(end ? copy_of(*end) : Key{}, row.hex == "none" ? Key{} : from_hex(row.hex));
}

TEST(Vectors, KernelKindsMatchBothWays) {
  const std::map<std::string, void (*)(const Row&)> checks = {
      {"Int8", check_integer<kind::Int8>},
      {"Int128", check_integer<kind::Int128>},
      {"Uint8", check_integer<kind::Uint8>},
      {"Uint16", check_integer<kind::Uint16>},
      {"Uint32", check_integer<kind::Uint32>},
      {"Uint64", check_integer<kind::Uint64>},
      {"Enum", check_integer<kind::EnumRank>},
      {"Duration", check_integer<kind::Duration>},
      {"Date", check_integer<kind::Date>},
      {"Time", check_integer<kind::Time>},
      {"Timestamp", check_integer<kind::Timestamp>},
      {"ZonedTime", check_zoned_time},
      {"IP", check_ip<kind::Ip>},
      {"NetworkPrefix", check_ip<kind::NetworkPrefix>},
      {"Decimal", [](const Row& row) { check<kind::Decimal>(row, row.value); }},
      {"PrefixUpperBound", check_prefix_end}};
  const std::vector<Row> rows = read_rows("test/data/kernel.tsv");
  ASSERT_EQ(rows.size(), 526);
  for (const Row& row : rows) {
    SCOPED_TRACE(row.method + " '" + row.value + "' " + row.order);
    checks.at(row.method)(row);
  }
}

TEST(Vectors, SqlKeysSurviveTheKernel) {
  using namespace kind;
  const std::map<std::string, Key (*)(const Key&, Order)> kinds = {
      {"boolean", reencode<Bool>},
      {"real", reencode<Float32>},
      {"double precision", reencode<Float64>},
      {"numeric", reencode<Decimal>},
      {"timetz", reencode<ZonedTime>},
      {"interval", reencode<Interval>},
      {"uuid", reencode<Uuid>},
      {"macaddr", reencode<Mac48>},
      {"macaddr8", reencode<Mac64>},
      {"inet", reencode<IpPrefix>},
      {"cidr", reencode<NetworkPrefix>},
      {"varbit", reencode<BitString>},
      {"integer[]", reencode<Array<Int32>>},
      {"text[]", reencode<Array<String>>},
      {"numeric[]", reencode<Array<Decimal>>},
      {"int4range", reencode<Range<Int32>>},
      {"numrange", reencode<Range<Decimal>>},
      {"tstzrange", reencode<Range<Timestamp>>},
      {"int4multirange", reencode<Multirange<Int32>>}};
  int checked = 0;
  for (const Row& row : read_rows("test/data/sql.tsv")) {
    if (!kinds.contains(row.method)) continue;
    const Key key = from_hex(row.hex);
    EXPECT_EQ(kinds.at(row.method)(key, order_of(row)), key) << row.method << " " << row.value;
    ++checked;
  }
  EXPECT_GT(checked, 1400);
}

}  // namespace
}  // namespace schottky::test
