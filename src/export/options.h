// The command line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "export/source/source.h"

namespace schottky::exporter {

enum class Mode : std::uint8_t { kCreate, kReplace, kAppend, kCheck, kScan };

struct Options : Selection {
  Mode mode = Mode::kCreate;
  std::string target;                 // May hold a password: messages use Store::name().
  Server::Parameters leading_values;  // What --scan looks for,
  std::string leading_bytes;          // in one form or the other.
  Login login;
};

// Returns nothing after answering --help or --version.
std::optional<Options> parse_options(int argc, char** argv);

}  // namespace schottky::exporter
