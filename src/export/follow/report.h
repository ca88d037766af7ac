// What a follower says on standard error: a status line on a terminal, and otherwise log lines.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "export/base/lsn.h"

namespace schottky::exporter {

class Report {
 public:
  Report();

  // A line of its own.
  void say(const std::string& text) const;

  // `lag` is from the step's first commit until the store had it.
  void count_step(std::uint64_t rows, std::chrono::system_clock::duration lag);

  // Is called every second. A log gets a line every ten, if rows were applied.
  void show(Lsn position);

  std::uint64_t rows() const { return rows_; }

 private:
  bool on_terminal_;
  std::uint64_t rows_ = 0;
  std::uint64_t shown_rows_ = 0;
  std::chrono::milliseconds worst_lag_{0};  // Since it was last shown.
  std::chrono::steady_clock::time_point next_line_;
};

}  // namespace schottky::exporter
