#include "export/stores/valkey_room.h"

#include <algorithm>

#include "export/base/text.h"

namespace schottky::exporter::valkey {
namespace {

// The value of a line NAME:VALUE in a reply to INFO, or nothing but an empty string.
std::string_view info_field(std::string_view info, const std::string& name) {
  const std::size_t line = info.find("\n" + name + ":");
  if (line == std::string_view::npos) return {};
  info.remove_prefix(line + name.size() + 2);
  return info.substr(0, info.find('\r'));
}

}  // namespace

void Room::measure() {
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
  bytes_.reset();
  if (*limit == 0 || policy == "noeviction") return;
  if (!policy.starts_with("volatile")) {
    throw Error(connection_.name() + " may evict any key to make room",
                "Set its maxmemory-policy to noeviction or a volatile one.");
  }
  bytes_ = *limit - *used;
}

// Under a volatile policy, a full server would evict other clients' keys that have a time to live.
// Short rows take many times their size there, and a long one is copied a few times on its way in.
void Room::reserve(std::size_t size, std::size_t in_short_rows) {
  const std::size_t estimate = 3 * size + 13 * std::min(size, in_short_rows);
  const auto needed = static_cast<long long>(estimate);
  if (bytes_ && *bytes_ < needed) measure();
  if (!bytes_) return;
  if (*bytes_ < needed) {
    throw Error(connection_.name() + " would have to evict keys to make room", kNeedsRoom);
  }
  *bytes_ -= needed;
}

}  // namespace schottky::exporter::valkey
