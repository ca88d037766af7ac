// Makes a value through its type's input function, for types whose rules only that function knows.
#pragma once

#include "codec/codec.h"

extern "C" {
#include <utils/lsyscache.h>
}

namespace schottky::codec {

class TypeInput {
 public:
  explicit TypeInput(Oid type) {
    Oid function = InvalidOid;
    getTypeInputInfo(type, &function, &parameter_);
    fmgr_info(function, &input_);
  }

  // Text that the type refuses makes the key malformed.
  Datum parse(Reader& in, char* text) {
    MemoryContext caller = CurrentMemoryContext;
    volatile Datum value = 0;
    PG_TRY();
    {
      value = InputFunctionCall(&input_, text, parameter_, -1);
    }
    PG_CATCH();
    {
      const int category = ERRCODE_TO_CATEGORY(geterrcode());
      if (category != ERRCODE_DATA_EXCEPTION && category != ERRCODE_PROGRAM_LIMIT_EXCEEDED &&
          category != ERRCODE_SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION) {
        PG_RE_THROW();
      }
      // Another error takes its place, so the transaction is still rolled back.
      MemoryContextSwitchTo(caller);
      const char* reason = CopyErrorData()->message;
      FlushErrorState();
      in.fail(reason);
    }
    PG_END_TRY();
    return value;
  }

 private:
  FmgrInfo input_ = {};
  Oid parameter_ = InvalidOid;
};

}  // namespace schottky::codec
