// What the planner tells the executor about one Schottky Sort.
#pragma once

#include "pg/postgres.h"

namespace schottky::sort {

inline constexpr const char* kNodeName = "Schottky Sort";

struct Options {
  static constexpr int kConstant = -1;

  int key_column;  // in the output, from 0
  bool descending;
  bool nulls_first;
  bool returns_key;  // if not, nothing above reads that column and it is left NULL

  // Empty if the input has the same columns as the output. Otherwise the input lacks the key, and
  // this has the input column of each argument of the key's call, or kConstant.
  List* arguments;

  int input_column(int column) const { return column - (arguments != NIL && column > key_column); }

  // Plans are copied and sent to workers, so they can hold only nodes.
  List* to_list() const {
    List* list = NIL;
    for (const int value : std::array<int, 4>{key_column, descending, nulls_first, returns_key}) {
      list = lappend_int(list, value);
    }
    return list_concat(list, arguments);
  }

  static Options from_list(const List* list) {
    return {list_nth_int(list, 0), list_nth_int(list, 1) != 0, list_nth_int(list, 2) != 0,
            list_nth_int(list, 3) != 0, list_copy_tail(list, 4)};
  }
};

}  // namespace schottky::sort
