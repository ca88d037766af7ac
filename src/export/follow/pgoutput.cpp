#include "export/follow/pgoutput.h"

#include <algorithm>
#include <utility>

namespace schottky::exporter {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::sys_days kPostgresEpoch = 2000y / std::chrono::January / 1;

}  // namespace

PgOutput::PgOutput(Backlog& backlog, std::set<std::uint32_t> tables,
                   std::vector<std::string> identity)
    : backlog_(backlog), tables_(std::move(tables)), identity_(std::move(identity)) {}

// A TRUNCATE or a new partition needs no notice here, since it changes the source's shape.
Lsn PgOutput::read(WireReader message) {
  switch (message.byte()) {
    case 'B': read_begin(message); break;
    case 'R': read_relation(message); break;
    case 'I':
    case 'U':
    case 'D': read_change(message); break;
    case 'C':
      backlog_.commit();
      message.bytes(1 + sizeof(Lsn));  // Flags, and where the record starts.
      return message.number<Lsn>();
    default: break;
  }
  return 0;
}

void PgOutput::read_begin(WireReader& message) {
  Transaction transaction;
  transaction.commit = message.number<Lsn>();
  transaction.committed_at =
      kPostgresEpoch + std::chrono::microseconds(message.number<std::uint64_t>());
  transaction.xid = message.number<Xid>();
  backlog_.begin(std::move(transaction));
}

void PgOutput::read_relation(WireReader& message) {
  const auto table = message.number<std::uint32_t>();
  if (!tables_.contains(table)) return;
  message.string();  // Its schema,
  message.string();  // name
  message.byte();    // and kind of replica identity.
  Places& places = places_[table] = Places(message.number<std::uint16_t>());
  for (auto& place : places) {
    message.byte();  // Flags.
    const auto found = std::ranges::find(identity_, message.string());
    if (found != identity_.end()) place = found - identity_.begin();
    message.bytes(2 * sizeof(std::uint32_t));  // The type and its modifier.
  }
}

// An update has the old row first if its identity changed, or is stored out of line.
void PgOutput::read_change(WireReader& message) {
  if (!backlog_.wants_changes()) return;
  const auto table = places_.find(message.number<std::uint32_t>());
  if (table == places_.end()) return;
  values_.assign(identity_.size(), std::nullopt);
  while (!message.rest().empty()) {
    message.byte();  // Whether it is the old or the new row.
    read_tuple(message, table->second);
    packed_.clear();
    for (const auto& value : values_) {
      if (!value) throw BrokenStream("the replication stream lacks a column of the primary key");
      packed_.append(*value).push_back('\0');
    }
    backlog_.add(packed_);
  }
}

// A column that is NULL or unchanged has no text.
void PgOutput::read_tuple(WireReader& message, const Places& places) {
  const std::size_t columns = message.number<std::uint16_t>();
  for (std::size_t column = 0; column < columns; ++column) {
    if (message.byte() != 't') continue;
    const std::string_view text = message.bytes(message.number<std::uint32_t>());
    if (const auto place = places.at(column)) values_[*place] = text;
  }
}

}  // namespace schottky::exporter
