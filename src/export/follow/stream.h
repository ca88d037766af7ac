// A logical replication connection.
#pragma once

#include "export/follow/pgoutput.h"
#include "export/source/server.h"

namespace schottky::exporter {

class Stream {
 public:
  explicit Stream(Login login);

  const std::string& system() const { return system_; }
  const std::string& timeline() const { return timeline_; }
  const std::string& database() const { return database_; }

  // The slot lasts as long as this connection. Returns the position from which it has every
  // commit. Waits for the transactions that are open, and calls `pulse` meanwhile.
  Lsn create_slot(const std::string& name, std::function<void()> pulse);

  // `settings` is SQL that sets those under which rows are to be spelled.
  void start(const std::string& slot, const std::string& publication, const std::string& settings,
             Lsn position, PgOutput output);

  // Passes on what has arrived, and waits this long if nothing has. Returns whether anything had.
  bool read(std::chrono::milliseconds patience);

  // Every transaction that committed before this has been passed on.
  Lsn received() const { return received_; }

  // Lets the server discard the WAL before `position`.
  void confirm(Lsn position);

  // Has the server say how far it has got.
  void ask() { send_status(true); }

 private:
  bool read_received();
  void send_status(bool wants_reply);

  std::unique_ptr<Server> server_;
  std::string system_;
  std::string timeline_;
  std::string database_;
  std::optional<PgOutput> output_;
  Lsn received_ = 0;
  Lsn confirmed_ = 0;
};

}  // namespace schottky::exporter
