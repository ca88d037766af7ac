// Timing for the kernel's benchmarks.
#pragma once

#include <algorithm>
#include <chrono>

namespace schottky::bench {

// Makes the compiler assume that the value, and all memory, is read.
template <class T>
void keep(const T& value) {
  asm volatile("" : : "g"(&value) : "memory");
}

// The best of several runs of work(), in nanoseconds for each of its `count` items.
template <class Work>
double best_time(size_t count, Work work) {
  std::chrono::duration<double, std::nano> best = std::chrono::hours(1);
  for (int round = 0; round < 9; ++round) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  return best.count() / static_cast<double>(count);
}

}  // namespace schottky::bench
