// Runs SQL that the extension has written itself.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <executor/spi.h>
}

namespace schottky::pg {

inline void run(const char* statements) {
  SPI_connect();
  const int result = SPI_execute(statements, false, 0);
  if (result < 0) elog(ERROR, "%s: %s", SPI_result_code_string(result), statements);
  SPI_finish();
}

// The first column of the one row that a query gives, as text. NULL gives the empty string.
inline char* run_for_text(const char* query) {
  MemoryContext caller = CurrentMemoryContext;
  SPI_connect();
  if (SPI_execute(query, false, 1) != SPI_OK_SELECT || SPI_processed != 1) {
    elog(ERROR, "query gave no row: %s", query);
  }
  const char* value = SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1);
  char* copy = MemoryContextStrdup(caller, value == nullptr ? "" : value);
  SPI_finish();
  return copy;
}

}  // namespace schottky::pg
