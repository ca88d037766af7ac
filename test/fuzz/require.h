// How a fuzz target reports a broken property.
#pragma once

#include <cstdio>
#include <cstdlib>

namespace schottky::test {

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "broken property: %s\n", what);
  std::abort();
}

}  // namespace schottky::test
