// What the planner tells the executor about one Schottky Sort.
#pragma once

#include "pg/postgres.h"

namespace schottky::sort {

inline constexpr const char* kNodeName = "Schottky Sort";

struct Options {
  int key_column;  // from 0, in the input and in the output alike
  bool descending;
  bool nulls_first;
  bool returns_key;  // if not, nothing above reads that column and it is left NULL

  // Plans are copied and sent to workers, so they can hold only nodes.
  List* to_list() const {
    List* list = NIL;
    for (const int value : std::array<int, 4>{key_column, descending, nulls_first, returns_key}) {
      list = lappend_int(list, value);
    }
    return list;
  }

  static Options from_list(const List* list) {
    return {list_nth_int(list, 0), list_nth_int(list, 1) != 0, list_nth_int(list, 2) != 0,
            list_nth_int(list, 3) != 0};
  }
};

}  // namespace schottky::sort
