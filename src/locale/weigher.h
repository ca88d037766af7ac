// The collators of src/collation, over the server's own locale handles and encoding.
#pragma once

#include "pg/postgres.h"

#include "kernel/bytes.h"

#include "collation/result.h"

namespace schottky::locale {

class Weigher {
 public:
  // Returns nullptr for a collation that compares bytewise. The result is never freed.
  static Weigher* open(Oid collation);

  virtual collation::SortKey sort_key(std::string_view text, Buffer out) = 0;
  virtual collation::Refusal self_test(Oid collation, bool deterministic) = 0;
  virtual uint64_t behaviour() = 0;
};

// For descriptors. Each is nullptr where the server has no such library.
struct LibraryVersions {
  const char* icu;
  const char* icu_unicode;
  const char* glibc;
};
LibraryVersions library_versions();

}  // namespace schottky::locale
