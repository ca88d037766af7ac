// Gets the key of an input row: from a column, or by calling the key function on its columns.
//
// Making the call here spares a scan its projection, which costs more than the encoding does.
#pragma once

#include "sort/options.h"

extern "C" {
#include <executor/tuptable.h>
#include <nodes/primnodes.h>
}

namespace schottky::sort {

class KeySource {
 public:
  KeySource(Expr* key, const Options& options);

  // The slot must be deformed. May leave garbage in the current memory context.
  NullableDatum key_of(const TupleTableSlot* slot) const {
    const Datum* values = slot->tts_values;
    const bool* nulls = slot->tts_isnull;
    if (call_ == nullptr) return {values[column_], nulls[column_]};
    for (const auto [argument, column] : bindings_) *argument = {values[column], nulls[column]};
    return {FunctionCallInvoke(call_), false};
  }

 private:
  struct Binding {
    NullableDatum* argument;
    int column;
  };

  int column_;
  FunctionCallInfo call_ = nullptr;
  std::span<Binding> bindings_;
};

}  // namespace schottky::sort
