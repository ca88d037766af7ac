// Keeps our writes from making Valkey evict other clients' keys.
#pragma once

#include <optional>

#include "export/stores/valkey_connection.h"

namespace schottky::exporter::valkey {

class Room {
 public:
  explicit Room(Connection& connection) : connection_(connection) { measure(); }

  // Fails if the server could evict any key to make room, or does not say.
  void measure();

  // Fails unless commands of this size fit. At most `in_short_rows` of their bytes are short rows.
  void reserve(std::size_t size, std::size_t in_short_rows);

 private:
  Connection& connection_;
  std::optional<long long> bytes_;  // What surely fits before the server evicts, if it does.
};

}  // namespace schottky::exporter::valkey
