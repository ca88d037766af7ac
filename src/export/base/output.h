// Buffered writing to a file descriptor, with every failure reported.
#pragma once

#include <unistd.h>

#include <string>
#include <string_view>
#include <utility>

#include "export/base/interrupt.h"

namespace schottky::exporter {

// Takes a terminal back to an empty line.
constexpr const char* kClearLine = "\r\x1b[K";

class Output {
 public:
  Output() : Output(STDOUT_FILENO, "standard output") {}
  Output(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

  // Text appended here goes out with a later end_line() or flush().
  std::string& text() { return text_; }

  void end_line() {
    text_ += '\n';
    if (text_.size() >= kBufferSize) flush();
  }

  void flush() {
    write(text_);
    text_.clear();
  }

  // Bypasses the buffer.
  void write(std::string_view bytes) const {
    while (!bytes.empty()) {
      check_for_interrupt();
      const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
      if (written >= 0) {
        bytes.remove_prefix(written);
      } else if (errno == EPIPE) {
        stop_signal = SIGPIPE;
      } else if (errno != EINTR) {
        throw system_failure("write to", name_);
      }
    }
  }

 private:
  static constexpr std::size_t kBufferSize = 64 << 10;

  int descriptor_;
  std::string name_;
  std::string text_;
};

}  // namespace schottky::exporter
