// Records: a fixed list of fields nested in one.
#pragma once

#include <tuple>

#include "kind.h"

namespace schottky::kind {

template <Kind... Columns>
struct Tuple {
  using Value = std::tuple<Nullable<Columns>...>;

  static void write(Writer& out, const Value& value) {
    const auto write_all = [&](const Nullable<Columns>&... columns) {
      (nested::write_nullable<Columns>(out, columns), ...);
    };
    out.escaped([&] { std::apply(write_all, value); });
  }

  static Value read(Reader& in) {
    Value value;
    const auto read_all = [&](Nullable<Columns>&... columns) {
      ((columns = nested::read_nullable<Columns>(in)), ...);
    };
    in.escaped([&] { std::apply(read_all, value); });
    return value;
  }
};

}  // namespace schottky::kind
