// Valkey: a sorted set of keys and a hash of values are loaded under names that expire, then
// renamed into place in one transaction.
#include <functional>

#include "export/base/interrupt.h"
#include "export/base/manifest.h"
#include "export/stores/store.h"
#include "export/stores/valkey_loader.h"
#include "export/stores/valkey_pages.h"
#include "export/stores/valkey_pause.h"

namespace schottky::exporter {
namespace {

using valkey::companion;
using valkey::Connection;
using valkey::Loader;
using valkey::Pages;
using valkey::Reply;
using valkey::text_of;

// The field beside the manifests that names their sorted set: x and {x} have the same companions.
constexpr std::string_view kOwnerField = "key";

// Calls visit(first, second) for each pair in a flat list.
template <typename Visit>
void for_each_pair(const redisReply& list, Visit visit) {
  for (std::size_t i = 0; i + 1 < list.elements; i += 2) {
    visit(text_of(*list.element[i]), text_of(*list.element[i + 1]));
  }
}

// Calls `pulse` before each row.
class PulsingCursor final : public Cursor {
 public:
  PulsingCursor(std::unique_ptr<Cursor> rows, std::function<void()> pulse)
      : rows_(std::move(rows)), pulse_(std::move(pulse)) {}

  std::optional<Row> next() override {
    pulse_();
    return rows_->next();
  }

 private:
  std::unique_ptr<Cursor> rows_;
  std::function<void()> pulse_;
};

// No reader sees these rows, so a step of any size can go in piece by piece.
class StagedExport final : public LiveExport {
 public:
  StagedExport(Store& store, Loader& loader, Connection& reader, bool has_values)
      : store_(store), loader_(loader), reader_(reader), has_values_(has_values) {
    loader.settle();
  }

  Found locate(Names identities) override { return loader_.keys().locate(reader_, identities); }
  bool has_any(Names keys) override { return loader_.keys().has_any(reader_, keys); }
  void apply(const Step& step) override { loader_.apply(step, has_values_); }
  void keep_alive() override { store_.keep_alive(); }

 private:
  Store& store_;
  Loader& loader_;
  Connection& reader_;
  bool has_values_;
};

class ValkeyStore final : public Store {
 public:
  explicit ValkeyStore(const Target& target)
      : address_(valkey::parse_address(target)),
        name_(address_.url()),
        keys_(address_.key),
        values_(companion(keys_, "values")),
        manifests_(companion(keys_, kManifestTable)),
        control_(address_) {
    for (const auto& [prefix, text] : ValkeyStore::manifests()) {
      if (!pause_ && Manifest::is_followed(text)) pause_.emplace(address_);
    }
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
    return std::make_unique<PulsingCursor>(pages(prefix), [this] { keep_alive(); });
  }

  std::optional<std::uint64_t> count(const std::string& prefix, bool has_values) override {
    const valkey::LexRange range(prefix);
    const long long members = control_.call({"ZLEXCOUNT", keys_, range.start, range.end})->integer;
    return has_values ? std::min(members, value_count_) : members;
  }

  // Pages are no snapshot.
  void confirm_reads() override {
    control_.send({"MULTI"});
    execute();
  }

  void begin(const Load& load) override {
    load_ = load;
    loader_ = std::make_unique<Loader>(address_);
  }

  void put(const Row& row) override {
    loader_->add_key(row.key);
    if (load_.has_values) loader_->add_value(row.key, row.value);
    send_if_full();
  }

  void put_locator(const Row& locator) override {
    loader_->add_locator(locator);
    send_if_full();
  }

  std::unique_ptr<LiveExport> staged() override {
    carry_over_other_prefixes();
    return std::make_unique<StagedExport>(*this, *loader_, control_, load_.has_values);
  }

  void keep_alive() override {
    if (!control_.is_ping_due()) return;
    if (pause_) pause_->renew();
    control_.call({"EXISTS", keys_});
    if (loader_) loader_->send_batch();
  }

  void commit(const std::string& manifest) override {
    carry_over_other_prefixes();
    loader_->finish(control_);

    control_.call({"MULTI"});
    const std::string locators = valkey::Keys::published(keys_, load_.prefix).locators;
    control_.send({"UNLINK", keys_, values_, locators});
    if (loader_->has_keys()) queue_rename(loader_->keys().set, keys_);
    if (loader_->has_values()) queue_rename(loader_->keys().values, values_);
    if (loader_->has_locators()) queue_rename(loader_->keys().locators, locators);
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
  std::unique_ptr<Pages> pages(const std::string& prefix) {
    const auto values = value_count_ > 0 ? std::optional(values_) : std::nullopt;
    return std::make_unique<Pages>(control_, keys_, values, prefix);
  }

  // What seems foreign may be another export's step between two of our reads.
  Error foreign(const std::string& detail) {
    ValkeyStore::confirm_reads();
    return Error(name_ + " holds data that schottky-export did not write", "Choose another key.",
                 detail);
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
    if (std::exchange(has_carried_over_, true)) return;
    const auto previous = static_cast<long long>(load_.previous.rows);
    if (key_count_ == previous && value_count_ == (load_.had_values ? previous : 0)) return;
    if (load_.is_forced && load_.prefix.empty()) return;
    long long own_values = 0;
    long long carried_values = 0;
    const auto rows = pages("");
    while (const auto row = rows->next()) {
      keep_alive();
      const bool is_own = row->key.starts_with(load_.prefix);
      if (rows->has_value()) ++(is_own ? own_values : carried_values);
      if (is_own) continue;
      loader_->add_key(row->key);
      if (rows->has_value()) loader_->add_value(row->key, row->value);
      send_if_full();
    }
    if (own_values + carried_values == value_count_) return;
    if (load_.is_forced && count_other_values() == carried_values) return;
    confirm_reads();
    throw Error(values_ + " has fields that belong to no member",
                "--replace --force gives up those under this prefix. Delete any others.");
  }

  // A few at a time, since the reply has their values too.
  long long count_other_values() {
    long long count = 0;
    std::string position = "0";
    do {
      keep_alive();
      const Reply reply = control_.call({"HSCAN", values_, position, "COUNT", "4"});
      position = text_of(*reply->element[0]);
      for_each_pair(*reply->element[1], [&](auto field, auto /*value*/) {
        if (!field.starts_with(load_.prefix)) ++count;
      });
    } while (position != "0");
    return count;
  }

  void queue_rename(const std::string& from, const std::string& to) {
    control_.send({"RENAME", from, to});
    control_.send({"PERSIST", to});
  }

  void execute() {
    if (control_.call({"EXEC"})->type == REDIS_REPLY_NIL) throw changed_meanwhile();
  }

  valkey::Address address_;
  std::string name_;
  std::string keys_;
  std::string values_;
  std::string manifests_;
  Connection control_;
  std::optional<valkey::Pause> pause_;
  long long key_count_ = 0;
  long long value_count_ = 0;

  Load load_;
  std::unique_ptr<Loader> loader_;
  bool has_carried_over_ = false;
};

}  // namespace

std::unique_ptr<Store> open_valkey(const Target& target, Access /*access*/) {
  return std::make_unique<ValkeyStore>(target);
}

}  // namespace schottky::exporter
