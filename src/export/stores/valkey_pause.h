// Makes the followers of a sorted set wait, since Valkey has no snapshot to read many pages from.
// Each holder is a member of another sorted set, with the time at which its pause lapses as score.
#pragma once

#include "export/stores/valkey_keys.h"

namespace schottky::exporter::valkey {

class Pause {
 public:
  // A user who may not write gets no pause, and notices any step through WATCH.
  explicit Pause(Address address);
  ~Pause();

  // A pause lapses within seconds, so that a reader who is stuck or killed holds nobody up.
  void renew();

  static std::string key_for(const std::string& set) { return companion(set, "pauses"); }
  static bool is_held(Connection& connection, const std::string& key);

 private:
  Connection connection_;
  std::string key_;
  std::string holder_ = random_name();
};

}  // namespace schottky::exporter::valkey
