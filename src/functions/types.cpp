// Input and output of schottky_ordering and schottky_layout.
#include "plan/field_spec.h"

extern "C" {
#include <libpq/pqformat.h>
}

#include "plan/ordering.h"
#include "plan/parse.h"

namespace schottky {

SQL_FUNCTION(schottky_ordering_in) { return plan::parse_ordering(PG_GETARG_CSTRING(0)); }

SQL_FUNCTION(schottky_ordering_out) {
  return CStringGetDatum(plan::format_ordering(plan::orders_in(PG_GETARG_DATUM(0))));
}

// For drivers that bind every parameter in binary. The binary form is the text.
SQL_FUNCTION(schottky_ordering_recv) {
  auto* message = pg::pointer<StringInfoData>(PG_GETARG_DATUM(0));
  int size = 0;
  return plan::parse_ordering(pq_getmsgtext(message, message->len - message->cursor, &size));
}

SQL_FUNCTION(schottky_ordering_send) {
  return PointerGetDatum(
      pg::make_varlena(to_bytes(plan::format_ordering(plan::orders_in(PG_GETARG_DATUM(0))))));
}

SQL_FUNCTION(schottky_layout_in) {
  const auto declarations = plan::parse_declarations(PG_GETARG_CSTRING(0), false);
  const auto fields = pg::make_array<plan::FieldExpr>(declarations.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    const auto& [name, type, order] = declarations[i];
    fields[i].spec = plan::FieldSpec::of(type.oid, type.collation, order);
  }
  return plan::make_layout(fields);
}

SQL_FUNCTION(schottky_layout_out) {
  StringInfo text = makeStringInfo();
  for (const plan::FieldSpec& spec : plan::specs_in(PG_GETARG_DATUM(0))) {
    appendStringInfo(text, "%s%s", text->len > 0 ? ", " : "",
                     plan::spell_field({spec.type, -1, spec.collation}, spec.order));
  }
  return CStringGetDatum(text->data);
}

}  // namespace schottky
