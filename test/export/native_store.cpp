// Reads and edits an export through each store's own interface, knowing only the documented
// layout and sharing no code with the exporter. Keys and values are in hex.
//   native_store STORE PLACE rows [START [STOP]] | manifests | put KEY VALUE | delete KEY
//   native_store STORE PLACE put-manifest PREFIX TEXT | create KEY VALUE (a stranger's store)
//   native_store STORE PLACE records (the manifests, and on disk the locators too)
// PLACE is a directory, or PORT/KEY for Valkey.
#include <hiredis/hiredis.h>
#include <lmdb.h>
#include <rocksdb/c.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

namespace {

struct Request {
  bool on_manifests = false;
  std::string verb;
  std::string first;   // The key, or the start of the range.
  std::string second;  // The value, or the end of the range; empty for no end.
};

void require(bool condition, const char* message) {
  if (condition) return;
  std::fprintf(stderr, "native_store: %s\n", message);
  std::exit(1);
}

std::string unhex(const std::string& digits) {
  std::string bytes;
  for (std::size_t i = 0; i < digits.size(); i += 2) {
    bytes += static_cast<char>(std::stoi(digits.substr(i, 2), nullptr, 16));
  }
  return bytes;
}

// Returns false at the end of the range.
bool print(const Request& request, std::string_view key, std::string_view value) {
  if (!request.second.empty() && key >= request.second) return false;
  std::string line;
  for (const std::string_view part : {key, value}) {
    for (const unsigned char byte : part) {
      line += "0123456789abcdef"[byte / 16];
      line += "0123456789abcdef"[byte % 16];
    }
    line += '\t';
  }
  line.pop_back();
  if (request.on_manifests) line = value;
  std::puts(line.c_str());
  return true;
}

void use_rocksdb(const std::string& directory, const Request& request) {
  const auto& [on_manifests, verb, first, second] = request;
  rocksdb_options_t* options = rocksdb_options_create();
  const std::array<const char*, 2> names = {"default", "schottky"};
  const std::array<const rocksdb_options_t*, 2> family_options = {options, options};
  std::array<rocksdb_column_family_handle_t*, 2> families{};
  char* error = nullptr;
  rocksdb_t* db = nullptr;
  if (verb == "rows") {
    db = rocksdb_open_for_read_only_column_families(options, directory.c_str(), 2, names.data(),
                                                    family_options.data(), families.data(), 0,
                                                    &error);
  } else {
    // A database that this creates is a stranger's, without the exporter's family.
    rocksdb_options_set_create_if_missing(options, 1);
    const int count = verb == "create" ? 1 : 2;
    db = rocksdb_open_column_families(options, directory.c_str(), count, names.data(),
                                      family_options.data(), families.data(), &error);
  }
  require(error == nullptr, error);
  rocksdb_column_family_handle_t* family = families.at(on_manifests ? 1 : 0);
  if (verb == "rows") {
    rocksdb_iterator_t* rows = rocksdb_create_iterator_cf(db, rocksdb_readoptions_create(), family);
    for (rocksdb_iter_seek(rows, first.data(), first.size()); rocksdb_iter_valid(rows) != 0;
         rocksdb_iter_next(rows)) {
      std::size_t key_size = 0;
      std::size_t value_size = 0;
      const char* key = rocksdb_iter_key(rows, &key_size);
      const char* value = rocksdb_iter_value(rows, &value_size);
      if (!print(request, {key, key_size}, {value, value_size})) break;
    }
    rocksdb_iter_get_error(rows, &error);
    rocksdb_iter_destroy(rows);
  } else if (verb == "delete") {
    rocksdb_delete_cf(db, rocksdb_writeoptions_create(), family, first.data(), first.size(),
                      &error);
  } else {
    rocksdb_put_cf(db, rocksdb_writeoptions_create(), family, first.data(), first.size(),
                   second.data(), second.size(), &error);
  }
  require(error == nullptr, error);
  for (auto* handle : families) {
    if (handle != nullptr) rocksdb_column_family_handle_destroy(handle);
  }
  rocksdb_close(db);
}

void use_lmdb(const std::string& directory, Request request) {
  const auto check = [](int code) { require(code == 0, mdb_strerror(code)); };
  const unsigned flags = request.verb == "rows" ? MDB_RDONLY : 0;
  const char* name = request.on_manifests ? "schottky" : "data";
  MDB_env* environment = nullptr;
  MDB_txn* transaction = nullptr;
  MDB_dbi table = 0;
  check(mdb_env_create(&environment));
  check(mdb_env_set_maxdbs(environment, 2));
  check(mdb_env_open(environment, directory.c_str(), flags, 0644));
  check(mdb_txn_begin(environment, nullptr, flags, &transaction));
  check(mdb_dbi_open(transaction, request.verb == "create" ? nullptr : name, 0, &table));
  MDB_val key = {request.first.size(), request.first.data()};
  MDB_val value = {request.second.size(), request.second.data()};
  if (request.verb == "rows") {
    MDB_cursor* rows = nullptr;
    check(mdb_cursor_open(transaction, table, &rows));
    int code = mdb_cursor_get(rows, &key, &value, key.mv_size > 0 ? MDB_SET_RANGE : MDB_FIRST);
    while (code == 0 && print(request, {static_cast<char*>(key.mv_data), key.mv_size},
                              {static_cast<char*>(value.mv_data), value.mv_size})) {
      code = mdb_cursor_get(rows, &key, &value, MDB_NEXT);
    }
    if (code != MDB_NOTFOUND) check(code);
  } else if (request.verb == "delete") {
    check(mdb_del(transaction, table, &key, nullptr));
  } else {
    check(mdb_put(transaction, table, &key, &value, 0));
  }
  check(mdb_txn_commit(transaction));
  mdb_env_close(environment);
}

void use_valkey(const std::string& place, const Request& request) {
  const auto& [on_manifests, verb, first, second] = request;
  redisContext* context = redisConnect("127.0.0.1", std::stoi(place));
  const auto call = [context](const std::vector<std::string>& words) {
    std::vector<const char*> texts;
    std::vector<std::size_t> sizes;
    for (const std::string& word : words) {
      texts.push_back(word.data());
      sizes.push_back(word.size());
    }
    const auto* reply = static_cast<redisReply*>(
        redisCommandArgv(context, static_cast<int>(words.size()), texts.data(), sizes.data()));
    require(reply != nullptr, context->errstr);
    require(reply->type != REDIS_REPLY_ERROR, reply->str);
    return reply;
  };
  const auto text = [](const redisReply* list, std::size_t i) {
    return std::string(std::string_view(list->element[i]->str, list->element[i]->len));
  };
  const std::string key = place.substr(place.find('/') + 1);
  const std::string hash = "{" + key + (on_manifests ? "}:schottky" : "}:values");
  if (verb == "delete") {
    call({"ZREM", key, first});
    call({"HDEL", hash, first});
  } else if (verb != "rows") {
    if (!on_manifests) call({"ZADD", key, "0", first});
    call({"HSET", hash, first, second});
  } else if (on_manifests) {
    const redisReply* pairs = call({"HGETALL", hash});
    for (std::size_t i = 0; i < pairs->elements; i += 2) {
      if (text(pairs, i).starts_with("manifest:")) print(request, "", text(pairs, i + 1));
    }
  } else {
    const redisReply* keys =
        call({"ZRANGE", key, "[" + first, second.empty() ? "+" : "(" + second, "BYLEX"});
    std::vector<std::string> get = {"HMGET", hash};
    for (std::size_t i = 0; i < keys->elements; ++i) get.push_back(text(keys, i));
    const redisReply* values = keys->elements > 0 ? call(get) : nullptr;
    for (std::size_t i = 0; i < keys->elements; ++i) print(request, text(keys, i), text(values, i));
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> arguments(argv + 1, argv + argc);
  arguments.resize(5);
  Request request{false, arguments[2], arguments[3], arguments[4]};
  if (request.verb == "manifests") {
    request = {true, "rows", "manifest:", "manifest;"};
  } else if (request.verb == "records") {
    request = {true, "rows", "", ""};
  } else if (request.verb == "put-manifest") {
    request = {true, "put", "manifest:" + request.first, request.second};
  } else {
    request = {false, request.verb, unhex(request.first), unhex(request.second)};
  }
  if (arguments[0] == "rocksdb") use_rocksdb(arguments[1], request);
  if (arguments[0] == "lmdb") use_lmdb(arguments[1], request);
  if (arguments[0] == "valkey") use_valkey(arguments[1], request);
}
