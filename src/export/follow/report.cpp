#include "export/follow/report.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "export/base/output.h"

namespace schottky::exporter {
namespace {

constexpr std::chrono::seconds kLineInterval{10};

}  // namespace

Report::Report() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

void Report::say(const std::string& text) const {
  std::fprintf(stderr, "%s%s\n", on_terminal_ ? kClearLine : "", text.c_str());
}

void Report::count_step(std::uint64_t rows, std::chrono::system_clock::duration lag) {
  rows_ += rows;
  worst_lag_ = std::max(worst_lag_, std::chrono::ceil<std::chrono::milliseconds>(lag));
}

void Report::show(Lsn position) {
  const auto now = std::chrono::steady_clock::now();
  if (!on_terminal_ && (rows_ == shown_rows_ || now < next_line_)) return;
  const std::string status = "applied " + count_of_rows(rows_) + ", lag " +
                             std::to_string(worst_lag_.count()) + " ms, position " +
                             format_lsn(position);
  if (on_terminal_) {
    std::fprintf(stderr, "%s%s", kClearLine, status.c_str());
  } else {
    say(status);
  }
  shown_rows_ = rows_;
  worst_lag_ = {};
  next_line_ = now + kLineInterval;
}

}  // namespace schottky::exporter
