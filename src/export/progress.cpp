// A progress bar on standard error, if that is a terminal.
#include "export/progress.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>

// Debian does not package it. The figures are then shown without the bar.
#if __has_include(<indicators/progress_bar.hpp>)
#include <indicators/progress_bar.hpp>
#endif

#include "export/base/output.h"
#include "export/base/text.h"

namespace schottky::exporter {
namespace {

void draw(std::uint64_t percent, const std::string& figures) {
  std::cerr << kClearLine;
#ifdef INDICATORS_PROGRESS_BAR
  namespace option = indicators::option;
  indicators::ProgressBar(option::BarWidth{20}, option::ShowPercentage{true},
                          option::PostfixText{figures}, option::Stream{std::cerr})
      .set_progress(percent);
#else
  std::cerr << percent << "% " << figures;
#endif
}

}  // namespace

Progress::Progress() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

void Progress::show(std::uint64_t rows) {
  if (!on_terminal_) return;
  if (rows == 0) {
    draw(0, "waiting for the server");
    return;
  }
  // The time that the server took to sort says nothing about the rest.
  const auto now = std::chrono::steady_clock::now();
  std::string figures = count_of_rows(rows);
  if (!first_row_) {
    first_row_ = now;
    uncounted_rows_ = rows;
  } else if (rows > uncounted_rows_) {
    const std::chrono::duration<double> elapsed = now - *first_row_;
    const double rate = static_cast<double>(rows - uncounted_rows_) / elapsed.count();
    figures += ", " + std::to_string(std::llround(rate)) + "/s";
    if (rows < estimated_rows_) {
      const double seconds = static_cast<double>(estimated_rows_ - rows) / rate;
      figures += ", about " + std::to_string(std::llround(std::ceil(seconds))) + " s left";
    }
  }
  draw(100 * rows / std::max(estimated_rows_, rows + 1), figures);
}

void Progress::clear() const {
  if (on_terminal_) std::cerr << kClearLine;
}

std::string outcome_of_export(std::uint64_t exported, std::uint64_t total, const std::string& store,
                              std::chrono::steady_clock::time_point started) {
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started;
  std::ostringstream outcome;
  outcome << "exported " << count_of_rows(exported) << " to " << store;
  if (total > exported) outcome << ", making " << total << ",";
  outcome << " in " << std::fixed << std::setprecision(1) << elapsed.count() << " s";
  return outcome.str();
}

}  // namespace schottky::exporter
