#include "export/follow/traced_source.h"

#include "export/source/source.h"

namespace schottky::exporter {
namespace {

// LMDB's keys are short, so the store has an identity of this size or more as its SHA-256.
constexpr std::size_t kHashedSize = SHA256_DIGEST_LENGTH;

// Any change to a publication writes one of these catalog rows anew.
constexpr const char* kPublicationShape = R"(
SELECT pg_catalog.md5(pg_catalog.concat(p.oid, p.xmin,
  ARRAY(SELECT xmin FROM pg_catalog.pg_publication_rel
        WHERE prpubid OPERATOR(pg_catalog.=) p.oid ORDER BY oid),
  ARRAY(SELECT xmin FROM pg_catalog.pg_publication_namespace
        WHERE pnpubid OPERATOR(pg_catalog.=) p.oid ORDER BY oid),
  pg_catalog.current_setting('synchronous_standby_names') OPERATOR(pg_catalog.~) '[*]'))
FROM pg_catalog.pg_publication AS p WHERE pubname OPERATOR(pg_catalog.=) )";

std::string identity_column(std::size_t index) { return "identity_" + std::to_string(index + 1); }

std::string stored_identity(std::string_view packed) {
  return std::string(packed.size() < kHashedSize ? packed : Sha256().add(packed).finish());
}

// The text of an array of text.
class TextArray {
 public:
  void add(std::string_view element) {
    elements_ += elements_.empty() ? "\"" : ",\"";
    for (const char c : element) {
      if (c == '"' || c == '\\') elements_ += '\\';
      elements_ += c;
    }
    elements_ += '"';
  }
  std::string text() const { return "{" + elements_ + "}"; }

 private:
  std::string elements_;
};

NeedsExport null_field() { return NeedsExport("a row's key or value is NULL"); }

Outage redefined() {
  return Outage("the source or its publication has been redefined or truncated");
}

}  // namespace

TracedSource::TracedSource(Server& server, std::string select, const Manifest& manifest,
                           std::string prefix)
    : server_(server),
      copy_(server),
      select_(std::move(select)),
      prefix_(std::move(prefix)),
      has_values_(manifest.values != ValueKind::kNone),
      settings_("SET LOCAL jit = off; SET LOCAL TimeZone = " + server.literal(manifest.time_zone)) {
  for (const auto& [name, value] : manifest.settings) {
    settings_ += "; SET LOCAL " + server.identifier(name) + " = " + server.literal(value);
  }
  const Result trace = server.query(
      "SELECT pg_catalog.unnest(leaves), pg_catalog.unnest(identity), relation::pg_catalog.oid, "
      "traced, match, shape FROM " +
          server.extension("schottky_trace") + "($1)",
      {select_});
  const auto oid = [&](int row, int column) {
    return parse_number<std::uint32_t>(trace.text(row, column)).value_or(0);
  };
  for (int row = 0; row < trace.rows(); ++row) {
    if (trace.field(row, 0)) leaves_.insert(oid(row, 0));
    if (trace.field(row, 1)) identity_.push_back(trace.text(row, 1));
  }
  table_ = oid(0, 2);
  traced_ = trace.text(0, 3);
  match_ = trace.text(0, 4);
  traced_shape_ = trace.text(0, 5);

  // Unlike a cast, concat() spells a value as the stream does.
  for (std::size_t i = 0; i < identity_.size(); ++i) {
    if (i > 0) packed_identity_ += " OPERATOR(pg_catalog.||) ";
    packed_identity_ += "pg_catalog.textsend(pg_catalog.concat(traced." + identity_column(i) +
                        R"()) OPERATOR(pg_catalog.||) E'\\x00'::pg_catalog.bytea)";
  }
}

std::string TracedSource::watch(const std::string& publication) {
  prepare(publication);
  shape_ = read_shape("EXECUTE shape");
  if (!shape_.starts_with(traced_shape_ + "/")) throw redefined();
  return shape_;
}

// To plan a small step would take longer than to run it.
void TracedSource::prepare(const std::string& publication) {
  server_.keep_settings(settings_ +
                        "; SET LOCAL plan_cache_mode = force_generic_plan"
                        "; SET LOCAL idle_session_timeout = 0");
  server_.query(
      "PREPARE moment AS SELECT pg_catalog.pg_current_snapshot(), flushed, next_record, " +
      std::string(kExportTime) + " FROM " + server_.extension("schottky_flush_wal") + "()");
  server_.query("PREPARE shape AS SELECT shape, (" + std::string(kPublicationShape) +
                server_.literal(publication) + ") FROM " + server_.extension("schottky_shape") +
                "(" + server_.literal(select_) + ") AS shape");
  const std::string arrays = joined(identity_.size(), [](std::size_t i) {
    return "pg_catalog.unnest($" + std::to_string(i + 1) + "::pg_catalog.text[])";
  });
  server_.query("PREPARE changes AS " + select_rows(packed_identity_) + " JOIN ROWS FROM (" +
                arrays + ") AS wanted (" + joined(identity_.size(), identity_column) + ") ON " +
                match_);
}

void TracedSource::confirm_shape() {
  if (read_shape("EXECUTE shape") != shape_) throw redefined();
}

void TracedSource::end_step(const std::function<void()>& meanwhile) {
  if (read_shape("EXECUTE shape; COMMIT", meanwhile) != shape_) throw redefined();
}

std::string TracedSource::read_shape(const std::string& statements,
                                     const std::function<void()>& meanwhile) try {
  const Result shape = server_.run(statements, meanwhile);
  return shape.text(0, 0) + "/" + shape.text(0, 1);
} catch (const ServerError& error) {
  if (error.is_outage()) throw;
  throw redefined();
}

Moment TracedSource::moment() { return read_moment("EXECUTE moment"); }

Moment TracedSource::begin_step() {
  return read_moment("BEGIN READ ONLY, ISOLATION LEVEL REPEATABLE READ; EXECUTE moment");
}

Moment TracedSource::read_moment(const std::string& statements) {
  const Result now = server_.run(statements);
  return {Visibility(now.text(0, 0)), parse_lsn(now.text(0, 1)), parse_lsn(now.text(0, 2)),
          now.text(0, 3)};
}

Changes TracedSource::read_changes(const Backlog& backlog, const Visibility& snapshot,
                                   std::size_t max_rows, std::size_t max_bytes) {
  Changes changes;
  std::vector<TextArray> wanted(identity_.size());
  for (const Transaction& transaction : backlog.committed()) {
    if (!snapshot.sees(transaction.xid)) continue;
    for (WireReader rest(transaction.identities); !rest.rest().empty();) {
      WireReader columns = rest;
      for (std::size_t i = 0; i < wanted.size(); ++i) rest.string();
      const std::string_view packed(columns.rest().data(), rest.rest().data());
      if (!changes.try_emplace(stored_identity(packed)).second) continue;
      for (TextArray& column : wanted) column.add(columns.string());
    }
    if (changes.size() > max_rows) throw NeedsExport("more rows have changed than one step takes");
  }
  if (changes.empty()) return changes;

  Server::Parameters arrays;
  for (const TextArray& column : wanted) arrays.emplace_back(column.text());
  std::size_t bytes = 0;
  bool has_null = false;
  server_.execute("changes", arrays, [&](const Result& found) {
    const Field key = found.field(0, 1);
    const Field value = has_values_ ? found.field(0, 2) : "";
    has_null |= !key || !value;
    if (!key || !value || bytes > max_bytes) return;
    bytes += prefix_.size() + key->size() + value->size();
    // Equal identities can be spelled differently, as 1.0 and 1.00. The row has its own spelling.
    changes[stored_identity(found.field(0, 0).value_or(""))] =
        OwnedRow{std::string(prefix_).append(*key), std::string(*value)};
  });
  if (has_null) throw null_field();
  if (bytes > max_bytes) throw NeedsExport("the changed rows are larger than one step takes");
  return changes;
}

void TracedSource::read_all(const std::function<void(std::string_view, const Row&)>& visit) {
  copy_.start(select_rows("CASE WHEN pg_catalog.length(" + packed_identity_ +
                          ") OPERATOR(pg_catalog.<) " + std::to_string(kHashedSize) + " THEN " +
                          packed_identity_ + " ELSE pg_catalog.sha256(" + packed_identity_ +
                          ") END") +
              " ORDER BY 1");
  for (std::string prefixed = prefix_; copy_.next_row(); prefixed.resize(prefix_.size())) {
    const std::string_view identity = copy_.take_field().value_or("");
    const Field key = copy_.take_field();
    const Field value = has_values_ ? copy_.take_field() : "";
    if (!key || !value) throw null_field();
    visit(identity, {prefixed.append(*key), *value});
  }
}

std::string TracedSource::select_rows(const std::string& identity) const {
  return "SELECT " + identity + (has_values_ ? ", traced.key, traced.value" : ", traced.key") +
         " FROM (" + traced_ + ") AS traced";
}

}  // namespace schottky::exporter
