// Turns a sort by schottky_key(a, b) into a sort by a and b, which is the same order.
//
// Most rows are then placed, or turned away by a LIMIT, on a part of their first field, and the key
// is made only for rows that are returned, if anything reads it.
#pragma once

#include "sort/options.h"

namespace schottky::sort {

// Whether the plan or any of its inputs computes a key.
bool computes_key(Plan* plan);

struct SplitKey {
  std::span<const SortKey> fields;
  Expr* call;  // over the new columns, as INDEX_VAR
};

// If the input's last step is to compute this column by a key call, and the fields can be sorted
// in its place, takes the column out of the input and adds those of the fields that it lacks.
std::optional<SplitKey> split_key(Plan* input, const SortKey& key);

}  // namespace schottky::sort
