#include "export/follow/catalog.h"

#include <thread>

#include "export/base/interrupt.h"

namespace schottky::exporter {
namespace {

constexpr int kPublishesGeneratedColumns = 180000;
constexpr std::string_view kInsufficientPrivilege = "42501";

// A publication lists either a partitioned table or its partitions.
constexpr const char* kPublishes = R"(
WITH published AS MATERIALIZED (
  SELECT format('%I.%I', schemaname, tablename) AS name FROM pg_publication_tables
  WHERE pubname = $1 AND rowfilter IS NULL
), needed (relation, name) AS (
  SELECT pg_class.oid, format('%I.%I', nspname, relname)
  FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
  WHERE pg_class.oid = ANY ($3::oid[] || $2::oid)
), lacking AS (SELECT relation FROM needed WHERE name NOT IN (TABLE published))
SELECT FROM pg_publication
WHERE pubname = $1 AND pubinsert AND pubupdate AND pubdelete
  AND ($2::oid NOT IN (TABLE lacking) OR NOT $3::oid[] && ARRAY(TABLE lacking)))";

// The extension knows our publications by this, and keeps them from failing the table's writes.
constexpr const char* kComment = "'made by schottky-export --follow'";

constexpr const char* kPublication = "SELECT FROM pg_publication WHERE pubname = $1";

constexpr const char* kOurSlot =
    " FROM pg_replication_slots WHERE slot_name = $1 AND plugin = 'pgoutput' "
    "AND database = current_database()";

constexpr const char* kWriters =
    "SELECT NULLIF(ARRAY(SELECT transactionid::text FROM pg_locks "
    "WHERE locktype = 'transactionid' AND mode = 'ExclusiveLock' "
    "AND ($1::text[] IS NULL OR transactionid::text = ANY ($1))), '{}')";

}  // namespace

Result Catalog::query(const std::string& sql, const Server::Parameters& parameters) {
  server_.begin(Isolation::kReadCommitted, "SET LOCAL search_path = pg_catalog");
  Result result = server_.query(sql, parameters);
  server_.commit();
  return result;
}

void Catalog::check_settings() {
  const Result settings = query(
      "SELECT pg_is_in_recovery(), current_setting('wal_level'), "
      "current_setting('synchronous_standby_names'), pg_backend_pid()");
  // A pooler makes a process ID up. It would pass our settings and statements on to others.
  if (settings.text(0, 3) != std::to_string(server_.backend_pid())) {
    throw Error("--follow cannot work through a connection pooler",
                "Connect to PostgreSQL's own host and port.");
  }
  if (settings.text(0, 0) == "t") {
    throw Outage("the server is a standby, and only a primary can be followed",
                 "Connect to the primary, as with target_session_attrs=primary.");
  }
  if (settings.text(0, 1) != "logical") {
    throw Error("--follow needs wal_level = logical, and the server has " + settings.text(0, 1),
                "Run ALTER SYSTEM SET wal_level = logical, and restart the server.");
  }
  // Commits would wait for us, while we wait for them to be visible.
  if (settings.text(0, 2).find('*') != std::string::npos) {
    throw Error("the server would take the follower for a synchronous standby",
                "List the standbys by name in synchronous_standby_names, in place of *.");
  }
}

bool Catalog::publishes(const std::string& publication, std::uint32_t table,
                        const std::set<std::uint32_t>& leaves) {
  const std::vector<std::uint32_t> oids(leaves.begin(), leaves.end());
  const std::string list =
      joined(oids.size(), [&](std::size_t i) { return std::to_string(oids[i]); });
  return query(kPublishes, {publication, std::to_string(table), "{" + list + "}"}).rows() > 0;
}

void Catalog::publish(const std::string& publication, std::uint32_t table) try {
  const std::string name = query("SELECT $1::oid::regclass", {std::to_string(table)}).text();
  std::string create =
      "CREATE PUBLICATION " + server_.identifier(publication) + " FOR TABLE ONLY " + name;
  // Otherwise a generated column under REPLICA IDENTITY FULL would fail every UPDATE.
  if (server_.version() >= kPublishesGeneratedColumns) {
    create += " WITH (publish_generated_columns = stored)";
  }
  // The extension checks the partitions that are locked, in case DDL has just changed one.
  create += std::string("; ") + kShortLockWaits + "; LOCK " + name + " IN ACCESS SHARE MODE" +
            "; COMMENT ON PUBLICATION " + server_.identifier(publication) + " IS " + kComment;
  // To keep the old one locked while waiting for the table could deadlock with a migration.
  drop_publication(publication);
  server_.write(create);
} catch (ServerError& error) {
  if (error.sqlstate == kInsufficientPrivilege) {
    error.hint =
        "Making a publication takes the table's owner, with CREATE on the database. Or "
        "have them run CREATE PUBLICATION name FOR TABLE ..., and give --publication.";
  }
  throw;
}

void Catalog::drop_publication(const std::string& publication) {
  if (query(kPublication, {publication}).rows() == 0) return;
  server_.write("DROP PUBLICATION " + server_.identifier(publication));
}

bool Catalog::is_safe(const std::string& publication) {
  std::string sql =
      std::string(kPublication) + " AND obj_description(oid, 'pg_publication') = " + kComment;
  if (server_.version() >= kPublishesGeneratedColumns) sql += " AND pubgencols = 's'";
  return query(sql, {publication}).rows() > 0;
}

bool Catalog::has_free_slots(int count) {
  const Result enough = query(
      "SELECT current_setting('max_replication_slots')::int - count(*) >= $1 "
      "FROM pg_replication_slots",
      {std::to_string(count)});
  return enough.text() == "t";
}

void Catalog::require_free_slots(int count) {
  if (has_free_slots(count)) return;
  throw Outage(
      "the server has too few free replication slots: " + std::to_string(count) + " needed",
      "Drop a slot that is no longer used, or raise max_replication_slots.");
}

bool Catalog::has_slot(const std::string& slot) {
  return query("SELECT FROM pg_replication_slots WHERE slot_name = $1", {slot}).rows() > 0;
}

bool Catalog::has_slot_like(const std::string& start, const std::string& but_not) {
  return query(
             "SELECT FROM pg_replication_slots WHERE starts_with(slot_name, $1) "
             "AND NOT starts_with(slot_name, $2)",
             {start, but_not})
             .rows() > 0;
}

bool Catalog::slot_reaches(const std::string& slot, Lsn position) {
  return query(std::string("SELECT") + kOurSlot +
                   " AND wal_status <> 'lost' "
                   "AND $2::pg_lsn BETWEEN confirmed_flush_lsn AND pg_current_wal_insert_lsn()",
               {slot, format_lsn(position)})
             .rows() > 0;
}

void Catalog::copy_slot(const std::string& from, const std::string& to) {
  query("SELECT pg_copy_logical_replication_slot($1, $2, false)", {from, to});
}

bool Catalog::drop_slot(const std::string& slot) {
  return query(std::string("SELECT pg_drop_replication_slot(slot_name)") + kOurSlot, {slot})
             .rows() > 0;
}

bool Catalog::can_make_slot_promptly() {
  constexpr std::chrono::milliseconds kShortTransaction{100};
  if (!has_free_slots(1)) return false;
  const Result writers = query(kWriters, {std::nullopt});
  if (!writers.field(0, 0)) return true;
  std::this_thread::sleep_for(kShortTransaction);
  return !query(kWriters, {writers.text()}).field(0, 0);
}

void Catalog::await_writers(const std::function<void()>& pulse) {
  constexpr std::chrono::milliseconds kNap{20};
  for (Result writers = query(kWriters, {std::nullopt}); writers.field(0, 0);
       writers = query(kWriters, {writers.text()})) {
    check_for_interrupt();
    pulse();
    std::this_thread::sleep_for(kNap);
  }
}

}  // namespace schottky::exporter
