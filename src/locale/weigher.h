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

  // Whether open() would succeed, for a collation that the server can use.
  static bool can_open(Oid collation);

  virtual collation::SortKey sort_key(std::string_view text, Buffer out) = 0;
  // Like sort_key(), but the key may stop after `size` bytes and need not be the one that is
  // stored. The default refuses a text that is too long to be worth weighing whole.
  virtual collation::SortKey key_start(std::string_view text, size_t size, Buffer out);

  // These two take and give UTF-8. The first-level weights of a text are those of its characters in
  // turn, as long as each has some of its own and no two of them are neighbours in a contraction.
  virtual std::optional<size_t> own_primaries(std::string_view character, Buffer out) = 0;
  // Returns false if they cannot be listed.
  virtual bool list_contractions(void (*visit)(ByteView text, void* context), void* context) = 0;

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
