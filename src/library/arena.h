// Memory for what values point to, freed all at once.
#pragma once

#include <algorithm>
#include <array>
#include <memory_resource>

#include "error.h"
#include "value.h"

namespace schottky::library {

// In bytes, as for jsonb. It matters because a short key can stand for a very long spelling.
inline constexpr size_t kMaxSize = size_t{1} << 28;

inline void require_within_limit(size_t size) {
  if (size > kMaxSize) throw Error(Fault::kLimit, "the values need more than 256 MB");
}

class Arena {
 public:
  template <class T>
  std::span<T> allocate(size_t count) {
    require_within_limit(used_ += count * sizeof(T));
    if (count == 0) return {};
    return {new (memory_.allocate(count * sizeof(T), alignof(T))) T[count], count};
  }

  template <std::ranges::contiguous_range Items>
  auto copy(const Items& source) {
    const auto kept = allocate<std::ranges::range_value_t<Items>>(source.size());
    std::ranges::copy(source, kept.begin());
    return kept;
  }

  std::string_view text(std::string_view source) { return {copy(source).data(), source.size()}; }
  List list(std::span<const Value> source) { return {copy(source).data(), source.size()}; }

  void clear() {
    if (used_ != 0) memory_.release();
    used_ = 0;
  }

 private:
  size_t used_ = 0;
  std::array<std::byte, 1024> first_;
  std::pmr::monotonic_buffer_resource memory_{first_.data(), first_.size()};
};

}  // namespace schottky::library
