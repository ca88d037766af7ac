// Reads the messages of PostgreSQL's pgoutput plugin, in protocol version 1, into a backlog.
#pragma once

#include <map>
#include <set>

#include "export/base/wire.h"
#include "export/follow/backlog.h"

namespace schottky::exporter {

// The stream cannot be used from here on, even after connecting anew.
struct BrokenStream : Outage {
  using Outage::Outage;
};

class PgOutput {
 public:
  // Keeps the columns `identity` of each changed row of the tables with these OIDs.
  PgOutput(Backlog& backlog, std::set<std::uint32_t> tables, std::vector<std::string> identity);

  // Returns where the commit record ends if the message is a commit, and otherwise 0.
  Lsn read(WireReader message);

 private:
  // For each column of a table's messages, its place in the identity, if it has one.
  using Places = std::vector<std::optional<std::size_t>>;

  void read_begin(WireReader& message);
  void read_relation(WireReader& message);
  void read_change(WireReader& message);
  void read_tuple(WireReader& message, const Places& places);

  Backlog& backlog_;
  std::set<std::uint32_t> tables_;
  std::vector<std::string> identity_;
  std::map<std::uint32_t, Places> places_;
  std::vector<std::optional<std::string_view>> values_;  // Of the change that is being read.
  std::string packed_;
};

}  // namespace schottky::exporter
