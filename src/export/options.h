// The command line.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "export/source/source.h"
#include "export/stores/store.h"

namespace schottky::exporter {

enum class Mode : std::uint8_t { kCreate, kReplace, kAppend, kCheck, kScan, kDropSlot };

constexpr std::uint64_t kNoLimit = std::numeric_limits<std::uint64_t>::max();

struct Options : Selection {
  Mode mode = Mode::kCreate;
  bool is_forced = false;
  bool as_json = false;
  bool follows = false;
  std::string slot;         // Empty for a temporary one,
  std::string publication;  // and for one of our own.
  Target target;
  Server::Parameters leading_values;  // What --scan looks for,
  std::string leading_bytes;          // in one form or the other.
  std::uint64_t limit = kNoLimit;
  Login login;
};

// Returns nothing after answering --help or --version.
std::optional<Options> parse_options(int argc, char** argv);

}  // namespace schottky::exporter
