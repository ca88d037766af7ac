// The Valkey keys that hold an export's rows, and the commands that look into and edit them.
#pragma once

#include <vector>

#include "export/stores/valkey_connection.h"

namespace schottky::exporter::valkey {

// The name of a key that a cluster keeps in the same slot as `key`.
std::string companion(const std::string& key, const std::string& suffix);

// A name that no other process has.
std::string random_name();

struct Keys {
  static Keys published(const std::string& name, const std::string& prefix);
  static Keys staged(const std::string& name);

  // As in LiveExport.
  Found locate(Connection& connection, Names identities) const;
  bool has_any(Connection& connection, Names keys) const;

  // For all but the manifest.
  std::vector<Command> commands_for(const Step& step, bool has_values) const;

  std::string set;
  std::string values;
  std::string locators;
};

}  // namespace schottky::exporter::valkey
