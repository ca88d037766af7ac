// The rows of the view schottky_definitions.
#include "fields/definition.h"

extern "C" {
#include <funcapi.h>
#include <utils/lsyscache.h>
#include <utils/tuplestore.h>
}

#include "fields/descriptor.h"
#include "pg/catalog.h"
#include "premises/records.h"

namespace schottky {
namespace {

// Empty if none is stale.
char* explain_stale(const List* premises) {
  StringInfo reasons = makeStringInfo();
  for (const premises::Premise* premise : pg::each<premises::Premise>(premises)) {
    if (!premises::records::is_stale(*premise)) continue;
    appendStringInfo(reasons, "%s%s", reasons->len > 0 ? " " : "", premise->explain_change());
  }
  return reasons->data;
}

}  // namespace

SQL_FUNCTION(schottky_list_definitions) {
  InitMaterializedSRF(fcinfo, 0);
  const auto* result = reinterpret_cast<ReturnSetInfo*>(fcinfo->resultinfo);

  for (const fields::Definition* definition :
       pg::each<fields::Definition>(fields::all_definitions())) {
    codec::Resolver resolver(codec::Purpose::kInspect);
    const char* fingerprint = fields::fingerprint(fields::resolve(resolver, definition->fields));
    const char* reason = explain_stale(resolver.premises());
    const bool stale = reason[0] != '\0';
    const auto function = pg::cached_row<FormData_pg_proc>(PROCOID, definition->key_function);

    Datum values[] = {CStringGetTextDatum(NameStr(function.proname)),
                      ObjectIdGetDatum(function.pronamespace),
                      ObjectIdGetDatum(function.proowner),
                      CStringGetTextDatum(fields::spell_fields(definition->fields)),
                      CStringGetTextDatum(fingerprint),
                      BoolGetDatum(stale),
                      CStringGetTextDatum(reason)};
    bool nulls[] = {false, false, false, false, false, false, !stale};
    tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
  }
  return 0;
}

}  // namespace schottky
