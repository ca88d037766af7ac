// Finds the columns that foreign keys tie to a generated key, and that must change along with it.
#pragma once

#include "guard/repair/translation.h"

extern "C" {
#include <access/attnum.h>
}

namespace schottky::guard {

// Of a table that holds rows: a partitioned table stands for its partitions.
struct TableColumn {
  Oid table;
  AttrNumber number;

  bool operator==(const TableColumn&) const = default;
};

struct TiedColumn {
  TableColumn column;
  bool generated;
  Translation* translation;  // shared by its family
};

// The column and all that are tied to it, as a list of TiedColumn. NIL if it is tied to none.
List* family_of(TableColumn column);

// The relation itself, or the partitions below it that hold rows, as a list of OIDs.
List* leaves_of(Oid relation);

}  // namespace schottky::guard
