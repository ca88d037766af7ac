// The rows to export: one snapshot, sorted by the server and read through binary COPY.
#include "export/source/source.h"

#include <cstdlib>
#include <cstring>

#include "export/base/text.h"

namespace schottky::exporter {
namespace {

constexpr Oid kByteaOid = 17;
constexpr std::size_t kMaxShownLength = 120;

// These have no neutral value: lc_monetary even says where an amount's decimal point is.
constexpr const char* kRecordedSettings[] = {"lc_monetary", "lc_numeric", "lc_time",
                                             "default_text_search_config"};

std::string abbreviated(std::string_view text) {
  if (text.size() <= kMaxShownLength) return std::string(text);
  std::size_t end = kMaxShownLength;
  while ((text[end] & 0xc0) == 0x80) --end;  // Not within a UTF-8 character.
  return std::string(text.substr(0, end)) + "...";
}

}  // namespace

Source::Source(Server& server, const Selection& selection, const Manifest* earlier)
    : server_(server),
      snapshot_(server),
      copy_(server),
      has_ready_key_(!selection.key.empty()),
      prefix_size_(selection.prefix.size()),
      key_(selection.prefix),
      previous_key_(selection.prefix) {
  if (has_ready_key_) server.require_updated_extension("--key");
  snapshot_.take([&] {
    manifest_ = {};
    share_settings(earlier);
    describe(selection);
    find_collations();
    if (selection.value) find_value_kind();

    // The first can use an index on the key or the key sort; the second, an index on the fields.
    // Those of a ready key may be out of the query's reach.
    plan_ = plan_for("q.key");
    if (has_ready_key_) return;
    const Plan by_fields =
        plan_for(manifest_.descriptor.order_by(manifest_.descriptor.fields.size()));
    if (by_fields.cost < plan_.cost) plan_ = by_fields;
  });
}

void Source::share_settings(const Manifest* earlier) {
  const auto settle = [&](const char* name, const std::optional<std::string>& recorded) {
    return server_
        .query(
            "SELECT pg_catalog.set_config($1, COALESCE($2, pg_catalog.current_setting($1)), true)",
            {name, recorded})
        .text();
  };
  manifest_.time_zone =
      settle("TimeZone", earlier != nullptr ? std::optional(earlier->time_zone) : std::nullopt);
  for (const char* name : kRecordedSettings) {
    const bool is_recorded = earlier != nullptr && earlier->settings.contains(name);
    manifest_.settings[name] =
        settle(name, is_recorded ? std::optional(earlier->settings.at(name)) : std::nullopt);
  }
}

void Source::describe(const Selection& selection) {
  const Result described = server_.query(
      "SELECT " + server_.extension(has_ready_key_ ? "schottky_key_query" : "schottky_query") +
          "($1, $2, $3), " +
          server_.extension(has_ready_key_ ? "schottky_describe_key" : "schottky_describe") +
          "($1, $2), " + kExportTime,
      {selection.source, has_ready_key_ ? selection.key : selection.order_by, selection.value});
  from_ = " FROM (" + described.text(0, 0) + ") AS q";
  manifest_.descriptor = Descriptor::parse(described.text(0, 1));
  manifest_.exported_at = described.text(0, 2);
}

// From a row of NULLs. The cast keeps a collation, and lets the call pass where there is none.
void Source::find_collations() {
  const std::string names = joined(manifest_.descriptor.fields.size(), [](std::size_t i) {
    return "(SELECT pg_catalog.pg_collation_for(" + column_name(i) +
           "::pg_catalog.text) FROM pg_catalog.pg_type WHERE typcollation OPERATOR(pg_catalog.<>) "
           "0 "
           "AND oid OPERATOR(pg_catalog.=) pg_catalog.pg_typeof(" +
           column_name(i) + "))";
  });
  const Result found =
      server_.query("SELECT " + names + " FROM (SELECT) AS one LEFT JOIN (SELECT *" + from_ +
                    " LIMIT 0) AS q ON true");
  for (int i = 0; i < found.columns(); ++i) manifest_.collations.push_back(found.text(0, i));
}

// The server reports a domain as its base type.
void Source::find_value_kind() {
  const Result none = server_.query("SELECT q.value" + from_ + " LIMIT 0");
  manifest_.values = PQftype(none.get(), 0) == kByteaOid ? ValueKind::kBytea : ValueKind::kText;
}

std::string Source::select() const {
  std::string select = "SELECT q.key";
  if (manifest_.values != ValueKind::kNone) select += ", q.value";
  if (manifest_.values == ValueKind::kText) select += "::pg_catalog.text";
  return select + from_;
}

Source::Plan Source::plan_for(const std::string& order_by) const {
  Plan plan{select() + " ORDER BY " + order_by};
  const std::string top_node = server_.query("EXPLAIN " + plan.select).text();
  const char* costs = top_node.c_str() + top_node.rfind("..") + 2;
  char* end = nullptr;
  plan.cost = std::strtod(costs, &end);
  plan.rows = std::strtoull(end + std::strlen(" rows="), nullptr, 10);
  return plan;
}

void Source::start(std::size_t max_key_size) {
  max_key_size_ = max_key_size;
  server_.query("SAVEPOINT before_copy");
  copy_.start(plan_.select);
}

std::optional<Row> Source::next() {
  if (!copy_.next_row()) return std::nullopt;
  const auto key = copy_.take_field();
  if (!key) throw Error("a row's key is NULL", "Leave such rows out of --source.");
  key_.swap(previous_key_);
  key_.resize(prefix_size_);
  key_.append(*key);
  check_key();
  at_first_row_ = false;

  if (manifest_.values == ValueKind::kNone) return Row{key_, {}};
  const auto value = copy_.take_field();
  if (!value) {
    refuse_row("a row's value is NULL, which a store cannot tell from an empty one",
               "Say what to store, as in coalesce(..., ''), or leave such rows out of --source.");
  }
  return Row{key_, *value};
}

void Source::check_key() {
  if (key_.size() > max_key_size_) {
    refuse_row("a key has " + std::to_string(key_.size()) + " bytes, and the store allows " +
                   std::to_string(max_key_size_),
               "Order by shorter fields, such as left(name, 40) and then an id, or use another "
               "store.");
  }
  if (at_first_row_ || key_ > previous_key_) return;
  if (key_ == previous_key_) {
    refuse_row("two rows have the same key",
               "Add a unique column, such as the primary key, as the key's last field.");
  }
  refuse_row("the server sent a row out of key order",
             "A field may be volatile, or an index damaged: see schottky_verify and amcheck.");
}

// Reading every row's fields for the sake of this message would slow each export.
void Source::refuse_row(const std::string& message, const std::string& hint) {
  const std::string key = to_bytea(std::string_view(key_).substr(prefix_size_));
  const std::string columns = joined(manifest_.descriptor.fields.size(), column_name);
  std::string detail = "The key is " + abbreviated(key) + ".";
  try {
    server_.cancel_copy();
    server_.query("ROLLBACK TO before_copy");
    const Result found = server_.query(
        "SELECT " + columns + from_ + " WHERE q.key OPERATOR(pg_catalog.=) $1 LIMIT 1", {key});
    // The fields of a ready key are all NULL if a view or subquery hides them.
    bool is_known = found.rows() > 0 && !has_ready_key_;
    for (int i = 0; found.rows() > 0 && i < found.columns(); ++i)
      is_known |= found.field(0, i).has_value();
    if (is_known) {
      const std::string values = joined(found.columns(), [&](std::size_t i) {
        return abbreviated(found.field(0, static_cast<int>(i)).value_or("null"));
      });
      detail = "The row has (" + values + "). " + detail;
    }
  } catch (const Error& error) {
    detail += std::string(" Its row could not be read: ") + error.what();
  }
  throw Error(message, hint, detail);
}

}  // namespace schottky::exporter
