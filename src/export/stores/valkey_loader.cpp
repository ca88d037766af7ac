// Fills a sorted set and a hash that vanish by themselves if this process is killed.
#include "export/stores/valkey_loader.h"

#include <algorithm>
#include <random>

#include "export/base/text.h"

namespace schottky::exporter::valkey {
namespace {

constexpr std::size_t kRepliesInFlight = 48;
constexpr std::string_view kSecondsToLive = "60";

// The value of a line NAME:VALUE in a reply to INFO, or nothing but an empty string.
std::string_view info_field(std::string_view info, const std::string& name) {
  const std::size_t line = info.find("\n" + name + ":");
  if (line == std::string_view::npos) return {};
  info.remove_prefix(line + name.size() + 2);
  return info.substr(0, info.find('\r'));
}

}  // namespace

std::string companion(const std::string& key, const std::string& suffix) {
  const std::size_t open = key.find('{');
  const std::size_t close = key.find('}', open);
  if (close != std::string::npos && close > open + 1) return key + ":" + suffix;
  if (key.find('}') == std::string::npos) return "{" + key + "}:" + suffix;
  throw Error("a Valkey key cannot have \"}\" without a hash tag", "Choose another key.");
}

Loader::Loader(Address address) : connection_(address) {
  std::random_device random;
  keys_ = companion(address.key, "staging:" + std::to_string(random()) + std::to_string(random()));
  values_ = keys_ + ":values";
  measure_room();
  start_batch();
}

Loader::~Loader() {
  try {
    connection_.send({"UNLINK", keys_, values_});
    connection_.discard_replies();
  } catch (const std::exception&) {
    return;  // The keys will expire.
  }
}

// In a transaction, so that neither key ever exists without its time to live.
void Loader::send_batch() {
  reserve_room();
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

void Loader::finish(Connection& control) {
  send_batch();
  connection_.drain();
  control.call({"WATCH", keys_, values_});
  if (control.call({"ZCARD", keys_})->integer != key_count_ ||
      control.call({"HLEN", values_})->integer != value_count_) {
    throw Error("Valkey dropped rows while they were being loaded", kNeedsRoom);
  }
}

void Loader::start_batch() {
  key_batch_ = {"ZADD", keys_};
  value_batch_ = {"HSET", values_};
}

void Loader::measure_room() {
  const Reply reply = connection_.call({"INFO", "memory"}, true);
  const std::string_view info = text_of(*reply);
  const std::string_view policy = info_field(info, "maxmemory_policy");
  const auto limit = parse_number<long long>(info_field(info, "maxmemory"));
  const auto used = parse_number<long long>(info_field(info, "used_memory"));
  if (policy.empty() || !limit || !used) {
    throw Error("cannot tell whether " + connection_.name() + " would evict keys to make room",
                "Let the user run INFO, as with ACL SETUSER name +info.",
                reply->type == REDIS_REPLY_ERROR
                    ? "It answered: " + std::string(info)
                    : "INFO memory does not give its limit and policy.");
  }
  room_.reset();
  if (*limit == 0 || policy == "noeviction") return;
  if (!policy.starts_with("volatile")) {
    throw Error(connection_.name() + " may evict any key to make room",
                "Set its maxmemory-policy to noeviction or a volatile one.");
  }
  room_ = *limit - *used;
}

// Under a volatile policy, a full server would evict other clients' keys that have a time to live.
// Short rows take many times their size there, and a long one is copied a few times on its way in.
void Loader::reserve_room() {
  const auto needed =
      static_cast<long long>(3 * batch_size() + 13 * std::min(batch_size(), kBatchSize));
  if (room_ && *room_ < needed) measure_room();
  if (!room_) return;
  if (*room_ < needed) {
    throw Error(connection_.name() + " would have to evict keys to make room", kNeedsRoom);
  }
  *room_ -= needed;
}

}  // namespace schottky::exporter::valkey
