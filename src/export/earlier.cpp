// Finds the export that a store already holds under a prefix, and says whether ours fits it.
#include "export/earlier.h"

#include <algorithm>

#include "export/base/text.h"

namespace schottky::exporter {
namespace {

// As it would be given to --prefix.
std::string quoted(const std::string& prefix) {
  const bool plain = std::ranges::all_of(prefix, [](char c) { return c >= ' ' && c <= '~'; });
  return "\"" + (plain ? prefix : to_bytea(prefix)) + "\"";
}

std::string summary(const Descriptor& descriptor) {
  const std::string fields = joined(descriptor.fields.size(), [&](std::size_t i) {
    const Field& field = descriptor.fields[i];
    return field.type + " " + field.order;
  });
  return descriptor.fingerprint + " (" + fields + ")";
}

const char* describe(ValueKind values) {
  switch (values) {
    case ValueKind::kBytea: return "bytea values";
    case ValueKind::kText: return "text values";
    default: return "no values";
  }
}

}  // namespace

std::optional<Manifest> find_export(Store& store, const std::string& prefix) {
  for (const auto& [other, text] : store.manifests()) {
    if (other == prefix) return Manifest::parse(text);
    if (other.starts_with(prefix) || prefix.starts_with(other)) {
      throw Error("prefix " + quoted(prefix) + " overlaps the export under prefix " +
                      quoted(other) + " in " + store.name(),
                  "Give that prefix to mean that export. Exports can share a store only if none "
                  "has a --prefix that starts another's, so end each with a separator.");
    }
  }
  return std::nullopt;
}

Manifest require_export(Store& store, const std::string& prefix) {
  if (auto manifest = find_export(store, prefix)) return *manifest;
  throw Error(store.name() + " holds no export" +
              (prefix.empty() ? "" : " under prefix " + quoted(prefix)));
}

void require_same_layout(const Manifest& stored, const Manifest& ours) {
  if (stored.descriptor.fingerprint != ours.descriptor.fingerprint) {
    throw Error("the stored keys have another fingerprint",
                "Give the same --order-by, choose another --prefix, or use --replace.",
                "The store has " + summary(stored.descriptor) + ". The source has " +
                    summary(ours.descriptor) + ".");
  }
  if (stored.values != ours.values) {
    throw Error(std::string("the store has ") + describe(stored.values) + ", and the source has " +
                    describe(ours.values),
                "Give the same --value, choose another --prefix, or use --replace.");
  }
}

Error edited(const Store& store, const Manifest& stored, std::uint64_t rows_found) {
  return Error("the export in " + store.name() + " has been edited by another program, or damaged",
               "--check lists the differences from the source. --replace --force gives them up.",
               "It was written with " + count_of_rows(stored.contents.rows) + " and has " +
                   std::to_string(rows_found) +
                   (rows_found == stored.contents.rows ? ", with another checksum." : "."));
}

Error undecodable_key(std::string_view key, const std::string& why) {
  return Error("the store has a key that cannot be decoded: " + to_bytea(key),
               "--check lists all keys that the source does not have.", why);
}

ExportReader::ExportReader(Store& store, const Manifest& stored, const std::string& prefix,
                           const std::string& start, std::uint64_t limit)
    : store_(store), stored_(stored), remaining_(limit), rows_(store.scan(prefix + start)) {
  if (start.empty() && limit > stored.contents.rows) {
    digest_.emplace();
  } else {
    count_ = store.count(prefix, stored.values != ValueKind::kNone);
  }
}

std::optional<Row> ExportReader::next() {
  if (remaining_ == 0) return std::nullopt;
  --remaining_;
  const std::optional<Row> row = rows_->next();
  if (row && digest_) digest_->add(*row);
  return row;
}

void ExportReader::verify() {
  store_.confirm_reads();
  if (count_ && *count_ != stored_.contents.rows) throw edited(store_, stored_, *count_);
  if (!digest_) return;
  const Contents found = digest_->finish();
  if (found != stored_.contents) throw edited(store_, stored_, found.rows);
}

}  // namespace schottky::exporter
