// What following needs on the server: its settings, a publication and replication slots.
// Each call ends the session's present transaction.
#pragma once

#include <set>

#include "export/base/lsn.h"
#include "export/source/server.h"

namespace schottky::exporter {

// We may hold one partition's lock while we wait for another's. If the application takes them in
// the other order, we must let go before the server calls it a deadlock and fails the application.
constexpr const char* kShortLockWaits = "SET LOCAL lock_timeout = '500ms'";

class Catalog {
 public:
  explicit Catalog(Server& server) : server_(server) {}

  // Fails, with the remedy, if the server cannot be followed.
  void check_settings();

  // Whether the publication has every change to a table, which has its rows in `leaves`.
  bool publishes(const std::string& publication, std::uint32_t table,
                 const std::set<std::uint32_t>& leaves);

  // Replaces any publication of that name.
  void publish(const std::string& publication, std::uint32_t table);
  void drop_publication(const std::string& publication);

  // Whether it has the comment and the option by which publish() keeps it from failing writes. A
  // restore or an upgrade of the server may leave them out.
  bool is_safe(const std::string& publication);

  void require_free_slots(int count);
  bool has_slot(const std::string& slot);

  // Whether a slot's name starts with `start`, and not with `but_not`.
  bool has_slot_like(const std::string& start, const std::string& but_not);

  // Whether the slot still has all commits from `position` on. A server that was put back to a
  // copy of its files may not have come that far.
  bool slot_reaches(const std::string& slot, Lsn position);
  void copy_slot(const std::string& from, const std::string& to);

  // Returns false unless it was one that could be ours: for pgoutput, and in this database.
  bool drop_slot(const std::string& slot);

  // A new slot lacks a commit that waits for a standby, and so does a snapshot. This waits until
  // every transaction that is writing now has ended, and calls `pulse` meanwhile.
  void await_writers(const std::function<void()>& pulse);

  // Whether one more slot is free, and no long transaction would hold its making up.
  bool can_make_slot_promptly();

 private:
  bool has_free_slots(int count);
  Result query(const std::string& sql, const Server::Parameters& parameters = {});

  Server& server_;
};

}  // namespace schottky::exporter
