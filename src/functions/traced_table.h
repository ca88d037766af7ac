// The one table whose changed rows tell which rows of a query have changed.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <nodes/parsenodes.h>
}

namespace schottky {

struct TracedTable {
  Oid relation;
  List* leaves;    // The OIDs of the tables that hold its rows: itself, or its partitions.
  List* identity;  // The names of the columns that tell its rows apart in a replication stream.
  uint64 shape;    // A hash of all that can change the query's rows with no row being written.
};

// Takes a query whose views and policies are expanded. Fails, with the reason, unless each of its
// rows follows from one row of one table, and publishing that table would fail none of its writes.
TracedTable trace_table(Query* expanded);

// The range table index of the only item in FROM, for a query that trace_table has accepted.
int sole_source(const Query* query);

}  // namespace schottky
