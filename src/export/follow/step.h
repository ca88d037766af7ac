// Works out the edits that bring a store's rows up to date.
#pragma once

#include "export/follow/traced_source.h"
#include "export/stores/live.h"

namespace schottky::exporter {

// A locator is the row's hash in eight big-endian bytes, and then its key. So a row can be taken
// out of the checksum without its value being read.
std::string make_locator(std::uint64_t hash, std::string_view key);

// Lacks only the manifests, and updates `contents` for them. Throws NeedsExport if a key would be
// too long or would have two rows.
Step plan_step(Changes changes, LiveExport& store, std::size_t max_key_size, Contents& contents);

}  // namespace schottky::exporter
