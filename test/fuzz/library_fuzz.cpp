// Fuzzes libschottky with damaged keys and values. The first bytes of the input choose a field.
#include <array>

#include "fuzz/library_checks.h"

namespace {

using namespace schottky;

// clang-format off
constexpr std::array kScalars = {
    "int4", "date", "numeric", "text", "bool", "char", "int2", "int8", "oid", "xid8", "pg_lsn",
    "money", "tid", "isn", "schottky_int1", "schottky_int16", "schottky_uint1", "schottky_uint2",
    "schottky_uint4", "schottky_uint8", "float4", "float8", "time", "timetz", "timestamp",
    "timestamptz", "interval", "uuid", "macaddr", "macaddr8", "inet", "bytea", "bits", "bpchar",
    "enum", "ltree", "jsonb", "oidvector", "hstore"};
// clang-format on
constexpr std::array kContainers = {"array", "record", "range", "multirange"};

uint8_t take_byte(std::string_view& input) {
  if (input.empty()) return 0;
  const uint8_t byte = input.front();
  input.remove_prefix(1);
  return byte;
}

// Each kind ignores the members that are for others.
std::string take_layout(std::string_view& input, int depth = 0) {
  const size_t choice = take_byte(input) % (kScalars.size() + (depth < 4 ? kContainers.size() : 0));
  if (choice < kScalars.size()) {
    return R"({"kind": ")" + std::string(kScalars[choice]) +
           R"(", "labels": ["a", "\""], "collation": {"behaviour": "bytewise", "deterministic": true}})";
  }
  const std::string kind = kContainers[choice - kScalars.size()];
  std::string parts = take_layout(input, depth + 1);
  const bool discrete =
      parts.starts_with(R"({"kind": "int4")") || parts.starts_with(R"({"kind": "date")");
  if (kind == "record") parts += ", " + take_layout(input, depth + 1);
  return R"({"kind": ")" + kind + R"(", "canonical": ")" + (discrete ? "[)" : "none") +
         R"(", "parts": [)" + parts + "]}";
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string_view input = to_text({data, size});
  const std::string layout = take_layout(input);
  const uint8_t flags = take_byte(input);
  const library::KeyCodec codec(
      std::string(R"({"format": 1, "encoding": ")") + ((flags & 1) != 0 ? "LATIN1" : "UTF8") +
      R"(", "fields": [{"nulls": "last", "direction": ")" + ((flags & 2) != 0 ? "desc" : "asc") +
      R"(", "layout": )" + layout + "}]}");
  test::check_input(codec, test::Layouts::kReversible, input);
  return 0;
}
