// A source whose rows can be read by the identity of the table's rows that they come from.
#pragma once

#include <set>

#include "export/base/manifest.h"
#include "export/follow/backlog.h"
#include "export/source/binary_copy.h"

namespace schottky::exporter {

// A step cannot be taken, for the reason given. An export can, or will name the row at fault.
struct NeedsExport : Error {
  using Error::Error;
};

struct OwnedRow {
  std::string key;  // The prefix is part of it.
  std::string value;
};

// What the source now has for each changed row, by its identity as the store has it.
using Changes = std::map<std::string, std::optional<OwnedRow>>;

struct Moment {
  Visibility snapshot;
  Lsn flushed;      // All that the snapshot sees committed before this.
  Lsn next_record;  // No record starts between the two.
  std::string time;
};

class TracedSource {
 public:
  // Takes the query and manifest of a Source, within its transaction. Fails, with the reason, if
  // one table's changes do not determine the rows.
  TracedSource(Server& server, std::string select, const Manifest& manifest, std::string prefix);

  const std::string& select() const { return select_; }
  std::uint32_t table() const { return table_; }
  const std::set<std::uint32_t>& leaves() const { return leaves_; }
  const std::vector<std::string>& identity() const { return identity_; }

  // SQL that gives a transaction the manifest's settings.
  const std::string& settings() const { return settings_; }

  // Starts to watch the definitions of the source and its publication, and returns their shape.
  std::string watch(const std::string& publication);

  // Fails if they have changed. A snapshot may be older than the definitions that its rows were
  // read by, so this is to be called after reading.
  void confirm_shape();

  // Of the present transaction.
  Moment moment();

  // A step is a transaction, which confirms the shape as it ends.
  Moment begin_step();
  void end_step(const std::function<void()>& meanwhile);

  // The rows that the due transactions have changed. Throws NeedsExport past either limit.
  Changes read_changes(const Backlog& backlog, const Visibility& snapshot, std::size_t max_rows,
                       std::size_t max_bytes);

  // Calls visit(identity, row) for all rows, in the order of their identities.
  void read_all(const std::function<void(std::string_view, const Row&)>& visit);

 private:
  using Field = std::optional<std::string_view>;

  void prepare(const std::string& publication);
  Moment read_moment(const std::string& statements);
  std::string read_shape(const std::string& statements,
                         const std::function<void()>& meanwhile = {});
  std::string select_rows(const std::string& identity) const;

  Server& server_;
  BinaryCopy copy_;
  std::string select_;
  std::string prefix_;
  bool has_values_;
  std::string settings_;

  std::uint32_t table_ = 0;
  std::set<std::uint32_t> leaves_;
  std::vector<std::string> identity_;
  std::string traced_;  // select_, with the columns identity_1 and so on.
  std::string match_;
  std::string packed_identity_;  // SQL for those columns in the form of Transaction::identities.

  std::string traced_shape_;
  std::string shape_;
};

}  // namespace schottky::exporter
