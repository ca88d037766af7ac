// Loads the library.
#include "pg/postgres.h"

#include "functions/span_planning.h"
#include "guard/install.h"
#include "sort/install.h"

extern "C" {
PG_MODULE_MAGIC;

// NOLINTNEXTLINE(bugprone-reserved-identifier): the server chose the name
PGDLLEXPORT void _PG_init() {
  schottky::install_span_planning();
  schottky::guard::install();
  schottky::sort::install();
}
}
