// Usage: follow_lag subscriber CONNINFO | lmdb DIRECTORY | valkey PORT
// Updates the row with id 0, which has the first key, and prints the median milliseconds from each
// commit until a reader of the copy sees it.
#include <hiredis/hiredis.h>
#include <libpq-fe.h>
#include <lmdb.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Reader = std::function<std::string()>;

void require(bool condition, const char* message) {
  if (condition) return;
  std::fprintf(stderr, "follow_lag: %s\n", message);
  std::exit(1);
}

std::string first_value(PGconn* server, const std::string& sql) {
  PGresult* result = PQexec(server, sql.c_str());
  require(PQntuples(result) == 1, PQerrorMessage(server));
  std::string value = PQgetvalue(result, 0, 0);
  PQclear(result);
  return value;
}

Reader subscriber_reader(const char* conninfo) {
  return [server = PQconnectdb(conninfo)] {
    return first_value(server, "SELECT name FROM scores WHERE id = 0");
  };
}

Reader lmdb_reader(const char* directory) {
  const auto check = [](int code) { require(code == 0, mdb_strerror(code)); };
  MDB_env* environment = nullptr;
  check(mdb_env_create(&environment));
  check(mdb_env_set_maxdbs(environment, 2));
  check(mdb_env_set_mapsize(environment, std::size_t{1} << 34));
  check(mdb_env_open(environment, directory, MDB_RDONLY, 0644));
  return [=] {
    MDB_txn* transaction = nullptr;
    MDB_dbi table = 0;
    MDB_cursor* rows = nullptr;
    MDB_val key;
    MDB_val value;
    check(mdb_txn_begin(environment, nullptr, MDB_RDONLY, &transaction));
    check(mdb_dbi_open(transaction, "data", 0, &table));
    check(mdb_cursor_open(transaction, table, &rows));
    check(mdb_cursor_get(rows, &key, &value, MDB_FIRST));
    std::string text(static_cast<const char*>(value.mv_data), value.mv_size);
    mdb_cursor_close(rows);
    mdb_txn_abort(transaction);
    return text;
  };
}

Reader valkey_reader(const char* port) {
  redisContext* store = redisConnect("127.0.0.1", std::stoi(port));
  const auto* keys = static_cast<redisReply*>(redisCommand(store, "ZRANGE board 0 0"));
  require(keys != nullptr && keys->elements == 1, "the store has no rows");
  return [store, key = keys->element[0]] {
    auto* reply =
        static_cast<redisReply*>(redisCommand(store, "HGET {board}:values %b", key->str, key->len));
    require(reply != nullptr, store->errstr);
    std::string text(reply->str, reply->len);
    freeReplyObject(reply);
    return text;
  };
}

}  // namespace

int main(int argc, char** argv) {
  require(argc == 3, "give a kind of copy, and its place");
  const std::string kind = argv[1];
  const Reader read = (kind == "lmdb"     ? lmdb_reader
                       : kind == "valkey" ? valkey_reader
                                          : subscriber_reader)(argv[2]);
  PGconn* publisher = PQconnectdb("");
  std::vector<double> lags(101);
  for (double& lag : lags) {
    const std::string written =
        first_value(publisher, "UPDATE scores SET name = random() WHERE id = 0 RETURNING name");
    const auto committed = Clock::now();
    while (read() != written) {
      require(Clock::now() < committed + 60s, "the update has not arrived");
      std::this_thread::sleep_for(100us);
    }
    lag = std::chrono::duration<double, std::milli>(Clock::now() - committed).count();
    std::this_thread::sleep_for(17ms);
  }
  std::ranges::sort(lags);
  std::printf("%.2f\n", lags[lags.size() / 2]);
}
