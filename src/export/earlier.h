// Finds the export that a store already holds under a prefix, and says whether ours fits it.
#pragma once

#include <optional>
#include <string>

#include "export/base/manifest.h"
#include "export/stores/store.h"

namespace schottky::exporter {

// Fails if another export's prefix overlaps this one.
std::optional<Manifest> find_export(Store& store, const std::string& prefix);

// Also fails if there is none.
Manifest require_export(Store& store, const std::string& prefix);

// Fails unless both have the same fingerprint and kind of values.
void require_same_layout(const Manifest& stored, const Manifest& ours);

}  // namespace schottky::exporter
