// Finds the export that a store already holds under a prefix, and says whether ours fits it.
#include "export/earlier.h"

#include <algorithm>

#include "export/base/text.h"
#include "export/stores/file.h"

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

// Returns the contents under the prefix, which must be none or just what the manifest records.
Contents check_contents(Store& store, const Options& options,
                        const std::optional<Manifest>& earlier) try {
  const auto rows = store.scan(options.prefix);
  if (!earlier) {
    if (const auto row = rows->next()) {
      throw Error(store.name() + " holds keys that schottky-export did not write",
                  "Choose another target, or a --prefix that no key there starts with.",
                  "The first is " + to_bytea(row->key) + ".");
    }
    return Digest(Checksum::kSha256).finish();
  }
  const Contents found = digest(*rows, earlier->contents.kind);
  // Replacing rows that are all gone loses nothing, but appending would pass the loss off as whole.
  const bool may_differ = options.is_forced || (found.rows == 0 && options.mode == Mode::kReplace);
  if (found != earlier->contents && !may_differ) {
    store.confirm_reads();
    throw edited(store, *earlier, found.rows);
  }
  return found;
} catch (const DamagedLine&) {
  // Among lines out of order, nobody can tell where a prefix ends and another owner's rows begin.
  if (!options.is_forced || !earlier || !options.prefix.empty()) throw;
  return earlier->contents;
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

void check_mode(const Store& store, const std::optional<Manifest>& earlier, const Manifest& ours,
                Mode mode) {
  if (!earlier || mode == Mode::kReplace) return;
  require_same_layout(*earlier, ours);
  if (mode == Mode::kAppend) return;
  throw Error(
      store.name() + " already holds an export",
      "Use --replace to replace it, or --append to add rows with new keys.",
      "It has " + count_of_rows(earlier->contents.rows) + ", from " + earlier->exported_at + ".");
}

void refuse_second_encoding(const std::optional<Manifest>& earlier, const Manifest& ours) {
  if (earlier && earlier->descriptor.fingerprint == ours.descriptor.fingerprint) return;
  const auto& fields = ours.descriptor.fields;
  const auto key = std::ranges::find_if(fields, &Field::is_key);
  if (key == fields.end()) return;
  throw Error("field " + std::to_string(key - fields.begin() + 1) +
                  " of --order-by is a key already, and would be encoded twice",
              "Order by the fields that it is made of, or give it as --key EXPRESSION to export "
              "its own bytes. Keys can be joined with ||.");
}

Load plan_load(Store& store, const Options& options, const std::optional<Manifest>& earlier,
               const Manifest& ours) {
  return {.prefix = options.prefix,
          .previous = check_contents(store, options, earlier),
          .had_values = earlier && earlier->values != ValueKind::kNone,
          .has_values = ours.values != ValueKind::kNone,
          .was_followed = earlier && earlier->following,
          .is_forced = options.is_forced && earlier,
          .max_manifest_size = ours.max_size()};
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
    digest_.emplace(stored.contents.kind);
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
