// Peers for the SQL benchmarks that SQL cannot call by itself.
#include "pg/postgres.h"

extern "C" {
#include <access/htup_details.h>
#include <funcapi.h>
#include <port/pg_bswap.h>
#include <utils/lsyscache.h>
#include <utils/typcache.h>

PG_MODULE_MAGIC;
}

using namespace schottky;

// The least that any function which returns a key must do.
SQL_FUNCTION(empty_call) {
  (void)fcinfo;
  return PointerGetDatum(pg::make_varlena({}));
}

// The key (bigint, timestamptz DESC, "C" text), as one would write it by hand for just those types.
SQL_FUNCTION(hand_written) {
  const NullableDatum* arguments = fcinfo->args;
  std::span<const uint8_t> name;
  if (!arguments[2].isnull) name = pg::bytes_of(pg::detoast(arguments[2].value));
  auto* key = static_cast<char*>(palloc(VARHDRSZ + 9 + 9 + 3 + name.size()));
  char* to = key + VARHDRSZ;

  const auto put_number = [&](NullableDatum number, bool descending) {
    *to++ = static_cast<char>(number.isnull != descending);
    if (number.isnull) return;
    const uint64 biased = number.value ^ uint64{1} << 63;
    const uint64 bytes = pg_hton64(descending ? ~biased : biased);
    to = std::copy_n(reinterpret_cast<const char*>(&bytes), sizeof bytes, to);
  };
  put_number(arguments[0], false);
  put_number(arguments[1], true);
  *to++ = static_cast<char>(arguments[2].isnull);
  if (!arguments[2].isnull) {
    std::memcpy(to, name.data(), name.size());
    to = std::fill_n(to + name.size(), 2, 0);
  }

  SET_VARSIZE(key, to - key);
  return PointerGetDatum(key);
}

// A type's binary receive function, with the result in a one-column row as a decoder's is.
SQL_FUNCTION(receive_row) {
  struct Receiver {
    TupleDesc columns;
    FmgrInfo function;
    Oid parameter;
  };
  Receiver& receiver = pg::call_site_state(fcinfo, [&] {
    auto* made = pg::make<Receiver>();
    made->columns = lookup_rowtype_tupdesc_copy(get_fn_expr_argtype(fcinfo->flinfo, 0), -1);
    Oid function = InvalidOid;
    getTypeBinaryInputInfo(TupleDescAttr(made->columns, 0)->atttypid, &function, &made->parameter);
    fmgr_info(function, &made->function);
    return made;
  });
  if (PG_ARGISNULL(1)) PG_RETURN_NULL();

  // Receive functions may write to their input, and read the byte after it.
  const auto bytes = pg::bytes_of(pg::detoast(PG_GETARG_DATUM(1)));
  const auto size = static_cast<int>(bytes.size());
  StringInfoData message = {static_cast<char*>(palloc(size + 1)), size, size + 1, 0};
  *std::ranges::copy(bytes, message.data).out = '\0';
  Datum value = ReceiveFunctionCall(&receiver.function, &message, receiver.parameter, -1);
  bool is_null = false;
  return HeapTupleGetDatum(heap_form_tuple(receiver.columns, &value, &is_null));
}
