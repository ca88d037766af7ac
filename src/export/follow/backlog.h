// The transactions that the replication stream has delivered, and the store does not have yet.
//
// The stream and a snapshot disagree at the edges: a commit is decoded before queries see it, and
// for long if it waits for a standby. So a transaction is due only once a snapshot sees it.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "export/base/lsn.h"

namespace schottky::exporter {

// The stream has only the low half of a transaction's ID, which is enough for recent ones.
using Xid = std::uint32_t;

class Visibility {
 public:
  // Takes the text of a pg_snapshot.
  explicit Visibility(std::string_view snapshot);

  // For a transaction that has committed.
  bool sees(Xid xid) const;

 private:
  Xid end_ = 0;
  std::vector<Xid> running_;
};

struct Transaction {
  Xid xid = 0;
  Lsn commit = 0;  // Where its commit record starts.
  std::chrono::system_clock::time_point committed_at;
  std::string identities;  // The text of each changed row's identity columns, each ended by a zero.
  std::size_t changes = 0;
  bool is_too_large = false;  // If so, its identities are not kept.
};

class Backlog {
 public:
  // Holds no more changes than are quicker to apply than an export of this many rows.
  void size_for(std::uint64_t rows);

  void begin(Transaction transaction);
  void add(std::string_view identity);
  void commit();

  bool wants_changes() const { return open_ && !open_->is_too_large; }
  bool has_work() const { return !committed_.empty() || too_large_ > 0; }
  const std::vector<Transaction>& committed() const { return committed_; }

  // Whether the snapshot sees a transaction whose changes were not kept.
  bool lacks_changes(const Visibility& snapshot) const;

  // Of those that the snapshot sees.
  std::optional<std::chrono::system_clock::time_point> first_commit_time(
      const Visibility& snapshot) const;

  // The store now has all that the snapshot sees, including what is still to arrive.
  void forget(const Visibility& snapshot);

  // Where the first transaction that it holds committed, or else `otherwise`, if that is earlier.
  Lsn start(Lsn otherwise) const;

 private:
  void release(const Transaction& transaction);

  std::vector<Transaction> committed_;
  std::optional<Transaction> open_;  // Nothing while a transaction is being skipped.
  std::optional<Visibility> stored_;
  std::size_t max_changes_ = 0;
  std::size_t changes_ = 0;
  std::size_t bytes_ = 0;
  std::size_t too_large_ = 0;
};

}  // namespace schottky::exporter
