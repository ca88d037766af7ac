// Fills a sorted set and its hashes that vanish by themselves if this process is killed.
#include "export/stores/valkey_loader.h"

namespace schottky::exporter::valkey {
namespace {

constexpr std::size_t kRepliesInFlight = 48;
constexpr std::string_view kSecondsToLive = "60";

}  // namespace

Loader::Loader(Address address)
    : connection_(address), room_(connection_), keys_(Keys::staged(address.key)) {
  start_batch();
}

Loader::~Loader() {
  try {
    connection_.send({"UNLINK", keys_.set, keys_.values, keys_.locators});
    connection_.discard_replies();
  } catch (const std::exception&) {
    return;  // The keys will expire.
  }
}

void Loader::send_batch() {
  send(batch_);
  start_batch();
}

// In a transaction, so that no key ever exists without its time to live.
void Loader::send(std::span<const Command> commands) {
  room_.reserve(size_of(commands), kBatchSize);
  connection_.send({"MULTI"});
  for (const Command& command : commands) {
    if (command.words() > 2) connection_.send(command);
  }
  for (const std::string* key : {&keys_.set, &keys_.values, &keys_.locators}) {
    connection_.send({"EXPIRE", *key, kSecondsToLive});
  }
  connection_.send({"EXEC"});
  connection_.flush();
  connection_.drain(kRepliesInFlight);
}

void Loader::settle() {
  send_batch();
  connection_.drain();
}

void Loader::apply(const Step& step, bool has_values) {
  for (const Command& command : keys_.commands_for(step, has_values)) send({&command, 1});
  connection_.drain();
  key_count_ += step.growth;
  locator_count_ += step.growth;
  if (has_values) value_count_ += step.growth;
}

void Loader::finish(Connection& control) {
  settle();
  control.call({"WATCH", keys_.set, keys_.values, keys_.locators});
  if (control.call({"ZCARD", keys_.set})->integer != key_count_ ||
      control.call({"HLEN", keys_.values})->integer != value_count_ ||
      control.call({"HLEN", keys_.locators})->integer != locator_count_) {
    throw Error("Valkey dropped rows while they were being loaded", kNeedsRoom);
  }
}

void Loader::start_batch() {
  batch_ = {Command{"ZADD", keys_.set}, Command{"HSET", keys_.values},
            Command{"HSET", keys_.locators}};
}

}  // namespace schottky::exporter::valkey
