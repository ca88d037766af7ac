// Reads a query's rows through COPY's binary format.
#pragma once

#include <cstdint>
#include <utility>

#include "export/base/wire.h"
#include "export/source/server.h"

namespace schottky::exporter {

class BinaryCopy {
 public:
  explicit BinaryCopy(Server& server) : server_(server) {}

  // Sets the server to work, and does not wait.
  void start(const std::string& select) {
    server_.start_copy("COPY (" + select + ") TO STDOUT (FORMAT binary)");
    at_start_ = true;
  }

  // The server sends each row as one message, the file's header with the first.
  bool next_row() {
    constexpr std::size_t kSignatureAndFlags = 15;
    row_ = WireReader(server_.next_copy_message().value_or(""));
    if (std::exchange(at_start_, false)) {
      row_.bytes(kSignatureAndFlags);
      row_.bytes(row_.number<std::uint32_t>());
    }
    // The count of fields is -1 after the last row.
    if (row_.number<std::uint16_t>() != UINT16_MAX) return true;
    if (server_.next_copy_message()) throw Error("the server sent data after the last row");
    return false;
  }

  // Valid until the next row. Nothing for NULL.
  std::optional<std::string_view> take_field() {
    const auto length = row_.number<std::uint32_t>();
    if (length == UINT32_MAX) return std::nullopt;
    return row_.bytes(length);
  }

 private:
  Server& server_;
  WireReader row_;
  bool at_start_ = true;
};

}  // namespace schottky::exporter
