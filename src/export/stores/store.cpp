// Picks the store that --to names.
#include "export/stores/store.h"

#include <strings.h>

#include "kernel/prefix.h"

namespace schottky::exporter {
namespace {

struct Scheme {
  const char* name;
  std::unique_ptr<Store> (*open)(const std::string& location, Access access);
};

constexpr Scheme kSchemes[] = {
#ifdef SCHOTTKY_WITH_rocksdb
    {"rocksdb:", open_rocksdb},
#endif
#ifdef SCHOTTKY_WITH_lmdb
    {"lmdb:", open_lmdb},
#endif
#ifdef SCHOTTKY_WITH_valkey
    {"valkey:", open_valkey},   {"redis:", open_valkey},
#endif
    {"file:", open_file},
};

}  // namespace

std::unique_ptr<Store> open_store(const std::string& target, Access access) {
  if (target == "-") {
    if (access == Access::kWrite) return open_standard_output();
    throw Error("standard output cannot be read back", "Export to file:PATH to check or scan it.");
  }
  std::string known;
  for (const Scheme& scheme : kSchemes) {
    known.append(scheme.name).append(" ");
    const std::size_t length = std::strlen(scheme.name);
    if (strncasecmp(target.c_str(), scheme.name, length) != 0) continue;
    if (target.size() == length) throw Error("--to " + target + " needs a place after the colon");
    return scheme.open(target.substr(length), access);
  }
  throw Error("--to names no store that this build knows",
              "It must be - or start with one of: " + known +
                  "(\"make export\" includes each store whose library is installed).");
}

Manifests read_manifests(Cursor& rows) {
  Manifests manifests;
  while (const auto row = rows.next()) {
    manifests.emplace(row->key.substr(std::strlen(kManifestKey)), row->value);
  }
  return manifests;
}

std::optional<std::string> end_of(std::string prefix) {
  const auto end = make_prefix_end({reinterpret_cast<uint8_t*>(prefix.data()), prefix.size()});
  if (!end) return std::nullopt;
  return prefix.substr(0, end->size());
}

}  // namespace schottky::exporter
