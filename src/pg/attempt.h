// Runs work that rests on other people's objects, and that may therefore fail.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <access/xact.h>
#include <utils/resowner.h>
}

namespace schottky::pg {

// Runs work() in a subtransaction. Returns nullptr, or the error after undoing the work. What
// work() allocates stays in the caller's memory context.
template <class Work>
const ErrorData* attempt(Work work) {
  MemoryContext context = CurrentMemoryContext;
  ResourceOwner owner = CurrentResourceOwner;
  ErrorData* volatile error = nullptr;
  BeginInternalSubTransaction(nullptr);
  MemoryContextSwitchTo(context);
  PG_TRY();
  {
    work();
    ReleaseCurrentSubTransaction();
  }
  PG_CATCH();
  {
    MemoryContextSwitchTo(context);
    error = CopyErrorData();
    FlushErrorState();
    RollbackAndReleaseCurrentSubTransaction();
  }
  PG_END_TRY();
  MemoryContextSwitchTo(context);
  CurrentResourceOwner = owner;

  // A cancel or timeout is meant for the caller. Anyone's function can raise its SQLSTATE, so it
  // is known by where it comes from.
  if (error != nullptr && error->funcname != nullptr &&
      std::string_view(error->funcname) == "ProcessInterrupts") {
    ReThrowError(error);
  }
  return error;
}

}  // namespace schottky::pg
