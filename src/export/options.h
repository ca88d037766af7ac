// The command line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "export/server.h"

namespace schottky::exporter {

enum class Mode : std::uint8_t { kCreate, kReplace, kAppend, kCheck, kScan };

struct Options {
  Mode mode = Mode::kCreate;
  std::string source;
  std::string order_by;
  std::optional<std::string> value;
  std::string target;  // May hold a password: messages use Store::name().
  std::string prefix;
  Server::Parameters leading_values;  // What --scan looks for,
  std::string leading_bytes;          // in one form or the other.
  Login login;
};

// Returns nothing after answering --help or --version.
std::optional<Options> parse_options(int argc, char** argv);

}  // namespace schottky::exporter
