// Input and output of schottky_ordering and schottky_layout.
#include "fields/layout.h"

extern "C" {
#include <libpq/pqformat.h>
}

#include "fields/ordering.h"

namespace schottky {

SQL_FUNCTION(schottky_ordering_in) { return fields::parse_ordering(PG_GETARG_CSTRING(0)); }

SQL_FUNCTION(schottky_ordering_out) {
  return CStringGetDatum(fields::format_ordering(fields::orders_in(PG_GETARG_DATUM(0))));
}

// For drivers that bind every parameter in binary. The binary form is the text.
SQL_FUNCTION(schottky_ordering_recv) {
  auto* message = pg::pointer<StringInfoData>(PG_GETARG_DATUM(0));
  int size = 0;
  return fields::parse_ordering(pq_getmsgtext(message, message->len - message->cursor, &size));
}

SQL_FUNCTION(schottky_ordering_send) {
  return PointerGetDatum(
      pg::make_varlena(to_bytes(fields::format_ordering(fields::orders_in(PG_GETARG_DATUM(0))))));
}

SQL_FUNCTION(schottky_layout_in) { return fields::layout_from_text(PG_GETARG_CSTRING(0)); }

SQL_FUNCTION(schottky_layout_out) {
  return CStringGetDatum(fields::spell_layout(PG_GETARG_DATUM(0)));
}

}  // namespace schottky
