// A read-only transaction whose snapshot fits the tables that it reads.
//
// PostgreSQL takes a snapshot when a statement starts, and only then waits for its locks. If the
// holder rewrites, truncates or swaps a table, the snapshot sees the new table as empty. LOCK TABLE
// would come in time, but cannot take every kind of relation, and needs more privileges than a
// query does. So we let the query take its locks, and then ask whether the snapshot missed
// anything.
#pragma once

#include <functional>
#include <string>

#include "export/source/server.h"

namespace schottky::exporter {

class Snapshot {
 public:
  explicit Snapshot(Server& server) : server_(server) {}

  // Begins the transaction and calls `take_locks`, which plans the queries to come. Starts over if
  // one of their relations was redefined in between.
  void take(const std::function<void()>& take_locks);

  // Ends the transaction. Fails if a relation that was locked later, as by a function that reads
  // it, was redefined.
  void release();

 private:
  std::string find_redefined();

  Server& server_;
  std::string verified_;  // An array of the OIDs of the relations that find_redefined() has seen.
};

}  // namespace schottky::exporter
