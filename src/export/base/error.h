// The exporter's one exception, in the three parts that PostgreSQL's tools print.
#pragma once

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <string>
#include <utility>

namespace schottky::exporter {

struct Error : std::runtime_error {
  explicit Error(const std::string& message, std::string way_out = {}, std::string facts = {})
      : std::runtime_error(message), hint(std::move(way_out)), detail(std::move(facts)) {}

  std::string hint;
  std::string detail;
};

// A failure that may pass by itself: a lost connection, or another program in the way.
struct Outage : Error {
  using Error::Error;
};

// The error of a system call that failed to do `action` to `path`.
inline Error system_failure(const char* action, const std::string& path, int code = errno) {
  return Error(std::string("could not ") + action + " \"" + path + "\": " + std::strerror(code));
}

}  // namespace schottky::exporter
