// Checks the rows that a sort returns, for schottky.replace_sorts = verify.
#pragma once

#include "sort/order/row_order.h"

extern "C" {
#include <executor/executor.h>
}

namespace schottky::sort {

class Verifier {
 public:
  Verifier(EState* executor, TupleDesc description, RowOrder* order)
      : order_(order), neighbour_(ExecInitExtraTupleSlot(executor, description, &TTSOpsVirtual)) {}

  // For a new sort, which must return this many rows.
  void start(size_t rows) {
    ExecClearTuple(neighbour_);
    rows_left_ = rows;
  }

  // The next row may be anywhere.
  void jump() { start(0); }

  // Takes each row that is returned, and an empty slot for either end.
  void check(TupleTableSlot* slot, bool forward) {
    if (!forward) rows_left_ = 0;
    if (TupIsNull(slot)) {
      if (rows_left_ > 0) fail("lost rows");
      return jump();
    }
    if (!TupIsNull(neighbour_) &&
        !(forward ? order_->in_order(neighbour_, slot) : order_->in_order(slot, neighbour_))) {
      fail("returned rows out of order");
    }
    ExecCopySlot(neighbour_, slot);
    rows_left_ -= rows_left_ > 0;
  }

 private:
  [[noreturn]] static void fail(const char* fault) {
    ereport(ERROR, errcode(ERRCODE_INTERNAL_ERROR), errmsg("%s %s", kNodeName, fault),
            errdetail("This is a fault in schottky, or in a comparison that contradicts itself."),
            errhint("Set schottky.replace_sorts to off, and report the query."));
  }

  RowOrder* order_;
  TupleTableSlot* neighbour_;
  size_t rows_left_ = 0;
};

}  // namespace schottky::sort
