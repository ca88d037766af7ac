#include "export/stores/valkey_pause.h"

#include "export/base/text.h"

namespace schottky::exporter::valkey {
namespace {

constexpr long long kSecondsToLapse = 4;

// In seconds, by the one clock that all parties share. Nothing if we may not ask.
std::optional<long long> server_time(Connection& connection, bool may_fail) {
  const Reply time = connection.call({"TIME"}, may_fail);
  if (time->elements == 0) return std::nullopt;
  return parse_number<long long>(text_of(*time->element[0]));
}

}  // namespace

Pause::Pause(Address address) : connection_(address), key_(key_for(address.key)) { renew(); }

Pause::~Pause() {
  try {
    connection_.send({"ZREM", key_, holder_});
    connection_.discard_replies();
  } catch (const std::exception&) {
    return;  // It will lapse.
  }
}

void Pause::renew() {
  const auto now = server_time(connection_, true);
  if (!now) return;
  connection_.send({"ZADD", key_, std::to_string(*now + kSecondsToLapse), holder_});
  connection_.send({"EXPIRE", key_, std::to_string(kSecondsToLapse)});
  connection_.discard_replies();
}

bool Pause::is_held(Connection& connection, const std::string& key) {
  const std::string now = std::to_string(server_time(connection, false).value_or(0));
  return connection.call({"ZCOUNT", key, "(" + now, "+inf"})->integer > 0;
}

}  // namespace schottky::exporter::valkey
