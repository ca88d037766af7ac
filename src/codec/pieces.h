// Checks the text that a key holds.
#pragma once

#include "codec/codec.h"

extern "C" {
#include <mb/pg_wchar.h>
}

#include "kernel/pieces.h"

namespace schottky::codec {

inline ByteView checked_text(Reader& in, ByteView text) {
  // The server's own check is fast on long strings, but slow to start.
  const bool valid = (text.size() <= 32 && is_plain_ascii(text)) ||
                     pg_verifymbstr(to_text(text).data(), static_cast<int>(text.size()), true);
  in.require(valid, "text is not valid in the database's encoding");
  return text;
}

}  // namespace schottky::codec
