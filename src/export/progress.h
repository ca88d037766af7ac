// A progress bar on standard error, if that is a terminal.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace schottky::exporter {

class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void expect(std::uint64_t rows) { estimated_rows_ = rows; }
  void show(std::uint64_t rows);
  void clear() const;

 private:
  bool on_terminal_;
  std::uint64_t estimated_rows_ = 0;
  std::optional<std::chrono::steady_clock::time_point> first_row_;
  std::uint64_t uncounted_rows_ = 0;  // Those that had come by first_row_.
};

// The line that follows the bar. `total` counts the rows that were there before, too.
std::string outcome_of_export(std::uint64_t exported, std::uint64_t total, const std::string& store,
                              std::chrono::steady_clock::time_point started);

}  // namespace schottky::exporter
