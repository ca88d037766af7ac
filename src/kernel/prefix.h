// The range of keys that begin with a prefix.
#pragma once

#include <optional>

#include "order.h"

namespace schottky {

// Turns `prefix`, in place, into the least byte string above all that begin with it.
// An empty or all-ff prefix has no such bound, and is left as it is.
[[nodiscard]] constexpr std::optional<Buffer> make_prefix_end(Buffer prefix) {
  while (!prefix.empty() && prefix.back() == 0xff) prefix = prefix.first(prefix.size() - 1);
  if (prefix.empty()) return std::nullopt;
  ++prefix.back();
  return prefix;
}

}  // namespace schottky
