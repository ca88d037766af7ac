// Hands rows to another thread in chunks, so that reading from the server does not wait for it.
#pragma once

#include <arpa/inet.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <future>
#include <utility>
#include <vector>

#include "export/base/row.h"

namespace schottky::exporter {

// A chunk holds keys and values in turn, each after its length in four big-endian bytes.
// What `consume` throws comes out of a later add() or finish(). Destruction waits for it.
class Handoff {
 public:
  explicit Handoff(std::function<void(std::string_view chunk)> consume)
      : consume_(std::move(consume)) {}

  void add(const Row& row) {
    const std::size_t size = 2 * sizeof(Length) + row.key.size() + row.value.size();
    if (filled_ + size > filling_.size()) {
      hand_over();
      filling_.resize(std::max(size, kChunkSize));
    }
    char* out = filling_.data() + filled_;
    for (const std::string_view part : {row.key, row.value}) {
      const Length length = htonl(part.size());
      std::memcpy(out, &length, sizeof length);
      out = std::ranges::copy(part, out + sizeof length).out;
    }
    filled_ += size;
  }

  // Returns when all rows have been consumed.
  void finish() {
    hand_over();
    consumed_.get();
  }

  static Row take_row(std::string_view& chunk) {
    const auto take = [&chunk] {
      Length length = 0;
      chunk.copy(reinterpret_cast<char*>(&length), sizeof length);
      const std::string_view part = chunk.substr(sizeof length, ntohl(length));
      chunk.remove_prefix(sizeof length + part.size());
      return part;
    };
    return {take(), take()};
  }

 private:
  using Length = std::uint32_t;
  static constexpr std::size_t kChunkSize = 2 << 20;

  void hand_over() {
    if (consumed_.valid()) consumed_.get();
    consuming_.swap(filling_);
    consumed_ = std::async(std::launch::async, consume_,
                           std::string_view(consuming_.data(), std::exchange(filled_, 0)));
  }

  std::function<void(std::string_view)> consume_;
  std::vector<char> filling_;
  std::size_t filled_ = 0;
  std::vector<char> consuming_;
  std::future<void> consumed_;
};

}  // namespace schottky::exporter
