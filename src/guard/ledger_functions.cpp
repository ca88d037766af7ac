// The SQL functions that fill the ledger, schottky_premises.
#include "guard/new_object.h"

extern "C" {
#include <funcapi.h>
#include <utils/builtins.h>
#include <utils/tuplestore.h>
}

#include "premises/ledger.h"

namespace schottky {

// The ledger's own query gives its present rows, so REFRESH MATERIALIZED VIEW loses none.
SQL_FUNCTION(schottky_list_premises) {
  namespace ledger = premises::ledger;
  InitMaterializedSRF(fcinfo, 0);
  const auto* result = reinterpret_cast<ReturnSetInfo*>(fcinfo->resultinfo);
  for (const ledger::Row* row : pg::each<ledger::Row>(ledger::rows(nullptr))) {
    Datum values[] = {CStringGetTextDatum(row->subject), CStringGetTextDatum(row->state)};
    bool nulls[] = {false, false};
    tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
  }
  return 0;
}

// Only the upgrade script has this function, for the objects that 1.0.0 did not record.
SQL_FUNCTION(schottky_record_dependents) {
  guard::record_dependents(guard::all_dependents());
  PG_RETURN_VOID();
}

}  // namespace schottky
