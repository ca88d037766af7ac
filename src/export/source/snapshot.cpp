// A read-only transaction whose snapshot fits the tables that it reads.
#include "export/source/snapshot.h"

namespace schottky::exporter {
namespace {

constexpr int kMaxAttempts = 20;

// A relation was redefined if the snapshot lacks it, or if a later transaction has replaced a
// catalog row that gives its file and name, its partitions, or its query. Indexes hold no rows of
// their own. age() widens a row's xmax to the 64 bits that pg_xact_status takes.
constexpr const char* kRedefined = R"(
WITH locked AS (
  SELECT DISTINCT relation FROM pg_locks
  WHERE pid = pg_backend_pid() AND locktype = 'relation' AND relation <> ALL ($1::oid[])
    AND pg_index_has_property(relation, 'index_scan') IS NULL
), definitions (relation, replacer) AS (
  SELECT oid, xmax FROM pg_class
  UNION ALL SELECT inhparent, xmax FROM pg_inherits
  UNION ALL SELECT ev_class, xmax FROM pg_rewrite
), redefined AS (
  SELECT relation FROM locked WHERE NOT EXISTS (SELECT FROM pg_class WHERE oid = relation)
  UNION ALL
  SELECT relation
  FROM locked JOIN definitions USING (relation), pg_snapshot_xmin(pg_current_snapshot()) AS oldest
  WHERE CASE WHEN age(replacer) <= age(oldest::xid) THEN 'committed' = pg_xact_status(
    (oldest::text::bigint + age(oldest::xid) - age(replacer))::text::xid8) END
)
SELECT (SELECT relation::regclass FROM redefined LIMIT 1), ARRAY(TABLE locked))";

Outage redefined(const std::string& relation) {
  return Outage(relation + " was rewritten or redefined while the source was being read",
                "Run the command again.");
}

}  // namespace

void Snapshot::take(const std::function<void()>& take_locks) {
  for (int attempt = 1;; ++attempt) {
    server_.begin(Isolation::kRepeatableRead);
    take_locks();
    verified_ = "{}";
    const std::string relation = find_redefined();
    if (relation.empty()) return;
    if (attempt == kMaxAttempts) throw redefined(relation);
  }
}

void Snapshot::release() {
  if (const std::string relation = find_redefined(); !relation.empty()) throw redefined(relation);
  server_.commit();
}

// Empty if there is none.
std::string Snapshot::find_redefined() {
  server_.run("SAVEPOINT user_path; SET LOCAL search_path = pg_catalog; SET LOCAL jit = off");
  const Result found = server_.query(kRedefined, {verified_});
  server_.run("ROLLBACK TO user_path");
  verified_ = found.text(0, 1);
  return found.text(0, 0);
}

}  // namespace schottky::exporter
