// Prints one account's events, newest first, from an LMDB export. It needs no PostgreSQL.
//
//   schottky-export --source events --order-by 'account, at DESC, id' --value note --to lmdb:DIR
//   c++ -std=c++20 -I "$(pg_config --includedir-server)/extension/schottky" read_events.cpp -llmdb
//   ./a.out DIR 42
//
// account is a bigint, at a timestamptz and id an integer.
#include <lmdb.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <iostream>

#include "kernel/schottky.h"

namespace {

using schottky::Order;
namespace kind = schottky::kind;

void require(bool condition, const char* message) {
  if (condition) return;
  std::cerr << message << '\n';
  std::exit(1);
}

void check(int code) { require(code == MDB_SUCCESS, mdb_strerror(code)); }

std::string_view text_of(const MDB_val& value) {
  return {static_cast<const char*>(value.mv_data), value.mv_size};
}

void print_event(std::string_view key, std::string_view value) {
  schottky::Decoder decoder(schottky::to_bytes(key));
  const auto account = decoder.next<kind::Int64>(Order::kAscNullsLast);
  const auto at = decoder.next<kind::Timestamp>(Order::kDescNullsFirst);
  const auto id = decoder.next<kind::Int32>(Order::kAscNullsLast);
  require(decoder.finish() == schottky::Status::kOk, "the key has other fields");
  if (!account || !at || !id) return;  // NULL

  using namespace std::chrono;
  const auto time = sys_days(2000y / January / 1) + floor<seconds>(microseconds(*at));
  std::cout << time.time_since_epoch().count() << '\t' << *id << '\t' << value << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  require(argc == 3, "Usage: read_events DIR ACCOUNT");

  // The account's keys are those from `start` up to, but not including, `stop`.
  std::array<uint8_t, schottky::kFieldSize<kind::Int64>> start{};
  schottky::Builder(start).add<kind::Int64>(std::atoll(argv[2]), Order::kAscNullsLast);
  auto stop_buffer = start;
  const auto stop = schottky::make_prefix_end(stop_buffer);

  MDB_env* environment = nullptr;
  MDB_txn* transaction = nullptr;
  MDB_dbi data = 0;
  MDB_cursor* cursor = nullptr;
  check(mdb_env_create(&environment));
  check(mdb_env_set_maxdbs(environment, 1));
  check(mdb_env_open(environment, argv[1], MDB_RDONLY, 0666));
  check(mdb_txn_begin(environment, nullptr, MDB_RDONLY, &transaction));
  check(mdb_dbi_open(transaction, "data", 0, &data));
  check(mdb_cursor_open(transaction, data, &cursor));

  MDB_val key = {start.size(), start.data()};
  MDB_val value;
  int code = mdb_cursor_get(cursor, &key, &value, MDB_SET_RANGE);
  while (code == MDB_SUCCESS && (!stop || text_of(key) < schottky::to_text(*stop))) {
    print_event(text_of(key), text_of(value));
    code = mdb_cursor_get(cursor, &key, &value, MDB_NEXT);
  }
  if (code != MDB_NOTFOUND) check(code);

  mdb_cursor_close(cursor);
  mdb_txn_abort(transaction);
  mdb_env_close(environment);
}
