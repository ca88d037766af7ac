#include "export/follow/backlog.h"

#include <algorithm>
#include <utility>

namespace schottky::exporter {
namespace {

constexpr std::uint64_t kRowsExportedPerChange = 8;
constexpr std::uint64_t kMinChanges = 20'000;
constexpr std::uint64_t kMaxChanges = 1'000'000;
constexpr std::size_t kMaxBytes = 64 << 20;

}  // namespace

// The text is XMIN:XMAX:RUNNING,RUNNING and so on.
Visibility::Visibility(std::string_view snapshot) {
  const auto take = [&snapshot] {
    const std::string_view digits = snapshot.substr(0, snapshot.find_first_of(":,"));
    snapshot.remove_prefix(std::min(digits.size() + 1, snapshot.size()));
    return static_cast<Xid>(parse_number<std::uint64_t>(digits).value_or(0));
  };
  take();
  end_ = take();
  while (!snapshot.empty()) running_.push_back(take());
  std::ranges::sort(running_);
}

bool Visibility::sees(Xid xid) const {
  return static_cast<std::int32_t>(xid - end_) < 0 && !std::ranges::binary_search(running_, xid);
}

void Backlog::size_for(std::uint64_t rows) {
  max_changes_ = std::clamp(rows / kRowsExportedPerChange, kMinChanges, kMaxChanges);
}

void Backlog::begin(Transaction transaction) {
  if (!stored_ || !stored_->sees(transaction.xid)) open_ = std::move(transaction);
}

void Backlog::add(std::string_view identity) {
  if (!open_ || open_->is_too_large) return;
  Transaction& transaction = *open_;
  transaction.identities += identity;
  ++transaction.changes;
  bytes_ += identity.size();
  if (++changes_ <= max_changes_ && bytes_ <= kMaxBytes) return;
  release(transaction);
  std::string().swap(transaction.identities);
  transaction.changes = 0;
  transaction.is_too_large = true;
  ++too_large_;
}

void Backlog::commit() {
  if (open_ && (open_->changes > 0 || open_->is_too_large)) committed_.push_back(std::move(*open_));
  open_.reset();
}

bool Backlog::lacks_changes(const Visibility& snapshot) const {
  const auto is_lacking = [&](const Transaction& transaction) {
    return transaction.is_too_large && snapshot.sees(transaction.xid);
  };
  return too_large_ > 0 &&
         ((open_ && is_lacking(*open_)) || std::ranges::any_of(committed_, is_lacking));
}

std::optional<std::chrono::system_clock::time_point> Backlog::first_commit_time(
    const Visibility& snapshot) const {
  for (const Transaction& transaction : committed_) {
    if (snapshot.sees(transaction.xid)) return transaction.committed_at;
  }
  return std::nullopt;
}

void Backlog::forget(const Visibility& snapshot) {
  const auto drop = [&](const Transaction& transaction) {
    if (!snapshot.sees(transaction.xid)) return false;
    release(transaction);
    return true;
  };
  std::erase_if(committed_, drop);
  if (open_ && drop(*open_)) open_.reset();
  stored_ = snapshot;
}

Lsn Backlog::start(Lsn otherwise) const {
  if (!committed_.empty()) return std::min(committed_.front().commit, otherwise);
  return open_ ? std::min(open_->commit, otherwise) : otherwise;
}

void Backlog::release(const Transaction& transaction) {
  changes_ -= transaction.changes;
  bytes_ -= transaction.identities.size();
  if (transaction.is_too_large) --too_large_;
}

}  // namespace schottky::exporter
