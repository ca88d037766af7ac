// Valkey: a sorted set of keys and a hash of values are loaded under names that expire, then
// renamed into place in one transaction.
#include <chrono>
#include <random>
#include <span>
#include <utility>

#include "export/base/interrupt.h"
#include "export/stores/store.h"
#include "export/stores/valkey_connection.h"

namespace schottky::exporter {
namespace {

using valkey::Command;
using valkey::Connection;
using valkey::Reply;
using valkey::text_of;
using Clock = std::chrono::steady_clock;

constexpr std::size_t kPageRows = 512;

// The field beside the manifests that names their sorted set: x and {x} have the same companions.
constexpr std::string_view kOwnerField = "key";

// The name of a key that a cluster keeps in the same slot as `key`.
std::string companion(const std::string& key, const std::string& suffix) {
  const std::size_t open = key.find('{');
  const std::size_t close = key.find('}', open);
  if (close != std::string::npos && close > open + 1) return key + ":" + suffix;
  if (key.find('}') == std::string::npos) return "{" + key + "}:" + suffix;
  throw Error("a Valkey key cannot have \"}\" without a hash tag", "Choose another key.");
}

// Calls visit(first, second) for each pair in a flat list.
template <typename Visit>
void for_each_pair(const redisReply& list, Visit visit) {
  for (std::size_t i = 0; i + 1 < list.elements; i += 2) {
    visit(text_of(*list.element[i]), text_of(*list.element[i + 1]));
  }
}

// Fills a sorted set and a hash that vanish by themselves if this process is killed.
class Loader {
 public:
  explicit Loader(valkey::Address address) : connection_(address) {
    std::random_device random;
    const std::string name = "staging:" + std::to_string(random()) + std::to_string(random());
    keys_ = companion(address.key, name);
    values_ = keys_ + ":values";
    start_batch();
  }

  ~Loader() {
    try {
      connection_.send({"UNLINK", keys_, values_});
      connection_.send({"QUIT"});
      while (true) connection_.receive(true);
    } catch (const std::exception&) {
      return;  // The server has hung up: either it did as asked, or the keys will expire.
    }
  }

  const std::string& keys() const { return keys_; }
  const std::string& values() const { return values_; }
  bool has_keys() const { return key_count_ > 0; }
  bool has_values() const { return value_count_ > 0; }

  void add_key(std::string_view key) {
    key_batch_.add("0").add(key);
    ++key_count_;
  }

  void add_value(std::string_view key, std::string_view value) {
    value_batch_.add(key).add(value);
    ++value_count_;
  }

  bool batch_is_full() const {
    return key_batch_.text().size() + value_batch_.text().size() >= kBatchSize;
  }

  // In a transaction, so that neither key ever exists without its time to live.
  void send_batch() {
    connection_.send({"MULTI"});
    if (key_batch_.words() > 2) connection_.send(key_batch_);
    if (value_batch_.words() > 2) connection_.send(value_batch_);
    connection_.send({"EXPIRE", keys_, kSecondsToLive});
    connection_.send({"EXPIRE", values_, kSecondsToLive});
    connection_.send({"EXEC"});
    connection_.flush();
    connection_.drain(kRepliesInFlight);
    start_batch();
  }

  // Sends the rest. From here on, `control` watches that nothing expires or is evicted.
  void finish(Connection& control) {
    send_batch();
    connection_.drain();
    control.call({"WATCH", keys_, values_});
    if (control.call({"ZCARD", keys_})->integer != key_count_ ||
        control.call({"HLEN", values_})->integer != value_count_) {
      throw Error("Valkey dropped rows while they were being loaded",
                  "Give it room for the old and the new export together, and run again.");
    }
  }

 private:
  static constexpr std::size_t kBatchSize = 64 << 10;
  static constexpr std::size_t kRepliesInFlight = 48;
  static constexpr std::string_view kSecondsToLive = "60";

  void start_batch() {
    key_batch_ = {"ZADD", keys_};
    value_batch_ = {"HSET", values_};
  }

  Connection connection_;
  std::string keys_;
  std::string values_;
  Command key_batch_;
  Command value_batch_;
  long long key_count_ = 0;
  long long value_count_ = 0;
};

class ValkeyStore final : public Store {
 public:
  ValkeyStore(const std::string& location, Access access)
      : address_(valkey::parse_address(location)),
        name_("valkey://" + address_.host + ":" + address_.port + "/" + address_.key),
        keys_(address_.key),
        values_(companion(keys_, "values")),
        manifests_(companion(keys_, kManifestTable)),
        access_(access),
        control_(address_) {
    // Everything read from here on still holds when a transaction of control_ succeeds.
    control_.call({"WATCH", keys_, values_, manifests_});
    key_count_ = control_.call({"ZCARD", keys_})->integer;
    value_count_ = control_.call({"HLEN", values_})->integer;
    const Reply owner = control_.call({"HGET", manifests_, kOwnerField});
    if (text_of(*owner) != keys_ &&
        control_.call({"EXISTS", keys_, values_, manifests_})->integer > 0) {
      throw foreign("One of " + keys_ + ", " + values_ + " and " + manifests_ + " is in use.");
    }
    if (control_.call({"ZCOUNT", keys_, "0", "0"})->integer != key_count_) {
      throw foreign("Some members have a score other than 0, which breaks their order.");
    }
  }

  std::string name() const override { return name_; }

  Manifests manifests() override {
    Manifests manifests;
    for_each_pair(*control_.call({"HGETALL", manifests_}), [&](auto field, auto text) {
      if (!field.starts_with(kManifestKey)) return;
      manifests.emplace(field.substr(std::strlen(kManifestKey)), text);
    });
    return manifests;
  }

  std::unique_ptr<Cursor> scan(const std::string& prefix) override {
    return std::make_unique<Pages>(*this, prefix);
  }

  void begin(const Load& load) override {
    refuse_eviction();
    load_ = load;
    loader_ = std::make_unique<Loader>(address_);
  }

  void put(const Row& row) override {
    loader_->add_key(row.key);
    if (load_.has_values) loader_->add_value(row.key, row.value);
    send_if_full();
  }

  void keep_alive() override {
    if (Clock::now() - last_ping_ < std::chrono::seconds(1)) return;
    last_ping_ = Clock::now();
    control_.call({"EXISTS", keys_});
    if (loader_) loader_->send_batch();
  }

  void commit(const std::string& manifest) override {
    carry_over_other_prefixes();
    loader_->finish(control_);

    control_.call({"MULTI"});
    control_.send({"UNLINK", keys_, values_});
    if (loader_->has_keys()) queue_rename(loader_->keys(), keys_);
    if (loader_->has_values()) queue_rename(loader_->values(), values_);
    control_.send({"HSET", manifests_, kOwnerField, keys_, kManifestKey + load_.prefix, manifest});
    control_.drain();
    try {
      execute();
    } catch (Error& error) {
      error.detail = "The export took effect whole or not at all: --check tells which.";
      throw;
    }
  }

 private:
  // Reads on a connection of its own, since the replies with a page's values are left waiting.
  class Pages final : public Cursor {
   public:
    Pages(ValkeyStore& store, const std::string& prefix)
        : store_(store), start_("[" + prefix), end_("+") {
      if (const auto end = end_of(prefix)) end_ = "(" + *end;
    }

    std::optional<Row> next() override {
      if (!page_ || index_ == page_->elements) read_page();
      if (page_->elements == 0) {
        store_.confirm_reading();
        return std::nullopt;
      }
      Row row{text_of(*page_->element[index_++]), {}};
      if (store_.value_count_ > 0) row.value = text_of(*(value_ = connection_->receive()));
      return row;
    }

    bool has_value() const { return value_ && value_->type == REDIS_REPLY_STRING; }

   private:
    void read_page() {
      if (!connection_) connection_ = std::make_unique<Connection>(store_.address_);
      if (page_) start_.assign("(").append(text_of(*page_->element[index_ - 1]));
      page_ = connection_->call(
          {"ZRANGEBYLEX", store_.keys_, start_, end_, "LIMIT", "0", std::to_string(kPageRows)});
      index_ = 0;
      store_.keep_alive();
      if (store_.value_count_ == 0) return;
      // Not HMGET, whose one reply would hold a whole page of large values in memory.
      for (const redisReply* key : std::span(page_->element, page_->elements)) {
        connection_->send({"HGET", store_.values_, text_of(*key)});
      }
    }

    ValkeyStore& store_;
    std::unique_ptr<Connection> connection_;
    std::string start_;
    std::string end_;
    Reply page_;
    std::size_t index_ = 0;
    Reply value_;
  };

  Error foreign(const std::string& detail) const {
    return Error(name_ + " holds data that schottky-export did not write", "Choose another key.",
                 detail);
  }

  // Loading could then push out other keys, the earlier export among them.
  void refuse_eviction() {
    const Reply reply = control_.call({"INFO", "memory"}, true);  // An ACL may forbid it.
    const std::string_view info = text_of(*reply);
    if (info.find("maxmemory_policy:allkeys") != std::string_view::npos &&
        info.find("\nmaxmemory:0\r") == std::string_view::npos) {
      throw Error(name_ + " may evict any key to make room",
                  "Set its maxmemory-policy to noeviction or a volatile one.");
    }
  }

  void send_if_full() {
    if (!loader_->batch_is_full()) return;
    check_for_interrupt();
    loader_->send_batch();
    keep_alive();
  }

  // Renaming replaces the whole set and hash, so they need the other prefixes' rows too. Copying
  // them in small steps keeps the server responsive.
  void carry_over_other_prefixes() {
    const auto previous = static_cast<long long>(load_.previous.rows);
    if (key_count_ == previous && value_count_ == (load_.had_values ? previous : 0)) return;
    long long values = 0;
    Pages rows(*this, "");
    while (const auto row = rows.next()) {
      if (rows.has_value()) ++values;
      if (row->key.starts_with(load_.prefix)) continue;
      loader_->add_key(row->key);
      if (rows.has_value()) loader_->add_value(row->key, row->value);
      send_if_full();
    }
    if (values < value_count_) throw foreign(values_ + " has fields that belong to no member.");
  }

  void queue_rename(const std::string& from, const std::string& to) {
    control_.send({"RENAME", from, to});
    control_.send({"PERSIST", to});
  }

  void execute() {
    if (control_.call({"EXEC"})->type == REDIS_REPLY_NIL) throw changed_meanwhile();
  }

  // Pages are no snapshot. A writer learns of changes when it commits.
  void confirm_reading() {
    if (access_ == Access::kWrite) return;
    control_.send({"MULTI"});
    execute();
  }

  valkey::Address address_;
  std::string name_;
  std::string keys_;
  std::string values_;
  std::string manifests_;
  Access access_;
  Connection control_;
  Clock::time_point last_ping_ = Clock::now();
  long long key_count_ = 0;
  long long value_count_ = 0;

  Load load_;
  std::unique_ptr<Loader> loader_;
};

}  // namespace

std::unique_ptr<Store> open_valkey(const std::string& location, Access access) {
  return std::make_unique<ValkeyStore>(location, access);
}

}  // namespace schottky::exporter
