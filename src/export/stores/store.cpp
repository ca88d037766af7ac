// Picks the store that --to names.
#include "export/stores/store.h"

#include <cctype>
#include <filesystem>

#include "export/base/text.h"
#include "kernel/prefix.h"

namespace schottky::exporter {
namespace {

struct Scheme {
  const char* name;
  std::unique_ptr<Store> (*open)(const Target& target, Access access);
  std::unique_ptr<LiveExport> (*open_live)(const Target& target, const LiveLayout& layout);
  bool takes_path = false;
};

constexpr Scheme kSchemes[] = {
#ifdef SCHOTTKY_WITH_rocksdb
    {"rocksdb:", open_rocksdb, open_live_rocksdb, true},
#endif
#ifdef SCHOTTKY_WITH_lmdb
    {"lmdb:", open_lmdb, open_live_lmdb, true},
#endif
#ifdef SCHOTTKY_WITH_valkey
    {"valkey:", open_valkey, open_live_valkey},
    {"valkeys:", open_valkey, open_live_valkey},
    {"valkey+unix:", open_valkey, open_live_valkey},
    {"redis:", open_valkey, open_live_valkey},
    {"rediss:", open_valkey, open_live_valkey},
    {"redis+unix:", open_valkey, open_live_valkey},
    {"unix:", open_valkey, open_live_valkey},
#endif
    {"file:", open_file, nullptr, true},
};

// Each of these would make a new store in a place that nobody looks in.
void refuse_mistyped(const Target& target, const Scheme& scheme) {
  const std::string place = target.place();
  const auto is_space = [](unsigned char c) { return std::isspace(c) != 0; };
  if (is_space(place.front()) || is_space(place.back())) {
    throw Error("--to has a space or line end after its colon or at its end", "Remove it.");
  }
  if (place.starts_with("~")) {
    throw Error("the shell has not expanded the ~ in --to",
                "Write $HOME in its place, or ./~ for a name that starts with it.");
  }
  if (scheme.takes_path && place.starts_with("//") && !place.starts_with("///")) {
    throw Error("--to is ambiguous: its path could be relative or absolute",
                std::string("Write ") + scheme.name + "PATH or " + scheme.name + "/PATH.");
  }
}

// The stores on disk that can be followed are the ones that keep a directory.
void refuse_file_for_directory(const Target& target, const Scheme& scheme) {
  if (!scheme.takes_path || scheme.open_live == nullptr) return;
  if (!std::filesystem::is_regular_file(target.place())) return;
  throw Error(scheme.name + target.place() + " names a file", "Give the store's directory.");
}

const Scheme& scheme_of(const Target& target) {
  std::string known;
  for (const Scheme& scheme : kSchemes) {
    known.append(scheme.name).append(" ");
    if (!lowercase(target.url).starts_with(scheme.name)) continue;
    if (target.place().empty())
      throw Error("--to " + target.url + " needs a place after the colon");
    refuse_mistyped(target, scheme);
    refuse_file_for_directory(target, scheme);
    return scheme;
  }
  throw Error("--to names no store that this build knows",
              "It must be - or start with one of: " + known +
                  "(\"make export\" includes each store whose library is installed).");
}

}  // namespace

bool Target::uses_tls() const {
  return lowercase(url).starts_with("valkeys:") || lowercase(url).starts_with("rediss:");
}

std::unique_ptr<Store> open_store(const Target& target, Access access) {
  if (!target.ca_file.empty() && !target.uses_tls()) {
    throw Error("--cacert is for a target that uses TLS", "Start it with valkeys:// or rediss://.");
  }
  if (target.url == "-") {
    if (access == Access::kWrite) return open_standard_output();
    throw Error("standard output cannot be read back", "Export to file:PATH to check or scan it.");
  }
  return scheme_of(target).open(target, access);
}

void require_live_kind(const Target& target) {
  if (target.url != "-" && scheme_of(target).open_live != nullptr) return;
  throw Error("a file cannot be kept current", "Give --follow a RocksDB, LMDB or Valkey target.");
}

std::unique_ptr<LiveExport> open_live(const Target& target, const LiveLayout& layout) {
  return scheme_of(target).open_live(target, layout);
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
