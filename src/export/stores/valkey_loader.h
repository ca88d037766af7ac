// Fills a sorted set and a hash that vanish by themselves if this process is killed.
#pragma once

#include <optional>

#include "export/stores/valkey_connection.h"

namespace schottky::exporter::valkey {

// The name of a key that a cluster keeps in the same slot as `key`.
std::string companion(const std::string& key, const std::string& suffix);

class Loader {
 public:
  // Fails if the server could evict any key to make room, or does not say.
  explicit Loader(Address address);
  ~Loader();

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

  bool batch_is_full() const { return batch_size() >= kBatchSize; }

  // Also renews the time to live.
  void send_batch();

  // Sends the rest. From here on, `control` watches that nothing expires or is evicted.
  void finish(Connection& control);

 private:
  static constexpr std::size_t kBatchSize = 64 << 10;

  std::size_t batch_size() const { return key_batch_.text().size() + value_batch_.text().size(); }
  void start_batch();
  void measure_room();
  void reserve_room();

  Connection connection_;
  std::string keys_;
  std::string values_;
  Command key_batch_;
  Command value_batch_;
  long long key_count_ = 0;
  long long value_count_ = 0;
  std::optional<long long> room_;  // Bytes that surely fit before the server evicts, if it does.
};

}  // namespace schottky::exporter::valkey
