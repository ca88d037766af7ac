// What a store provides to keep an export current.
//
// Beside each row of a followed export, outside the user's keys, the store has a locator under the
// identity of the table's row. That is how a change finds the key that the row had before.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "export/base/error.h"

namespace schottky::exporter {

// The new value of each key, or nothing to remove it.
using Edits = std::map<std::string, std::optional<std::string>>;

// Takes an export from one snapshot of its source to a later one.
struct Step {
  Edits rows;
  Edits locators;           // By identity.
  std::int64_t growth = 0;  // In rows.
  std::string previous_manifest;
  std::string manifest;
};

struct StepLimits {
  std::size_t rows = 1'000'000;
  std::size_t bytes = 128 << 20;
};

struct LiveLayout {
  std::string prefix;
  bool has_values = false;
};

using Names = std::span<const std::string_view>;
using Found = std::vector<std::optional<std::string>>;

class LiveExport {
 public:
  LiveExport() = default;
  LiveExport(const LiveExport&) = delete;
  LiveExport& operator=(const LiveExport&) = delete;
  virtual ~LiveExport() = default;

  virtual StepLimits limits() const { return {}; }

  // Each identity's locator, if it has one. Both take their names in order.
  virtual Found locate(Names identities) = 0;
  virtual bool has_any(Names keys) = 0;

  // Readers see all of the step or none, even if the process is killed. Fails unless the store
  // still has the previous manifest.
  virtual void apply(const Step& step) = 0;

  // Makes the steps so far durable. Fails unless the store still has this manifest.
  virtual void sync(const std::string& /*manifest*/) {}

  // Is called a few times a second.
  virtual void keep_alive() {}
};

inline Outage changed_meanwhile(const std::string& store) {
  return Outage(store + " was changed by another program meanwhile", "Run the command again.");
}

}  // namespace schottky::exporter
