// Fills a sorted set and its hashes, which vanish by themselves if this process is killed.
#pragma once

#include <array>

#include "export/stores/valkey_keys.h"
#include "export/stores/valkey_room.h"

namespace schottky::exporter::valkey {

class Loader {
 public:
  // Fails if the server could evict any key to make room, or does not say.
  explicit Loader(Address address);
  ~Loader();

  const Keys& keys() const { return keys_; }
  bool has_keys() const { return key_count_ > 0; }
  bool has_values() const { return value_count_ > 0; }
  bool has_locators() const { return locator_count_ > 0; }

  void add_key(std::string_view key) {
    batch_[kKeys].add("0").add(key);
    ++key_count_;
  }

  void add_value(std::string_view key, std::string_view value) {
    batch_[kValues].add(key).add(value);
    ++value_count_;
  }

  void add_locator(const Row& locator) {
    batch_[kLocators].add(locator.key).add(locator.value);
    ++locator_count_;
  }

  bool batch_is_full() const { return size_of(batch_) >= kBatchSize; }

  // Also renews the time to live.
  void send_batch();

  // Waits until the server has all that was added.
  void settle();

  // Edits rows that have settled.
  void apply(const Step& step, bool has_values);

  // Sends the rest. From here on, `control` watches that nothing expires or is evicted.
  void finish(Connection& control);

 private:
  static constexpr std::size_t kBatchSize = 64 << 10;
  enum Part : std::uint8_t { kKeys, kValues, kLocators, kParts };

  void start_batch();
  void send(std::span<const Command> commands);

  Connection connection_;
  Room room_;
  Keys keys_;
  std::array<Command, kParts> batch_;
  long long key_count_ = 0;
  long long value_count_ = 0;
  long long locator_count_ = 0;
};

}  // namespace schottky::exporter::valkey
