// A stable hash of text.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <utils/builtins.h>
}

namespace schottky::pg {

// The first half of the SHA-256, in hex.
inline char* digest(std::string_view text) {
  constexpr size_t kSize = 16;
  const Datum input =
      PointerGetDatum(cstring_to_text_with_len(text.data(), static_cast<int>(text.size())));
  const varlena* hash = pointer<varlena>(DirectFunctionCall1(sha256_bytea, input));
  char* hex = make_array<char>(2 * kSize + 1).data();
  hex_encode(VARDATA(hash), kSize, hex);
  return hex;
}

}  // namespace schottky::pg
