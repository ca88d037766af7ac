// A collation of the server, as a source of sort keys.
#pragma once

#include "pg/postgres.h"

#include "kernel/bytes.h"

#include "collation/result.h"

namespace schottky::locale {

// In bytes. ICU cannot be interrupted, and this much ordinary text takes it under a second.
inline constexpr size_t kMaxCollatedText = size_t{1} << 24;

// What differs between the libraries that give text its weights.
class Weigher;
class Primaries;

// Like the server's own collators, each lives as long as the backend.
class Collation {
 public:
  // Raises an error for InvalidOid, which is what the parser leaves after a conflict.
  static Collation& get(Oid oid);

  // Null where get() would raise an error, for a collation that the server can use.
  static Collation* find(Oid oid);

  bool bytewise() const { return weigher_ == nullptr; }
  bool deterministic() const { return deterministic_; }

  const char* provider() const { return provider_; }
  const char* locale() const { return locale_; }
  // Provider, locale and rules. Unlike the OID it survives pg_upgrade, and unlike the name, RENAME.
  const char* identity() const { return identity_; }
  // Changes whenever the keys may.
  const char* behaviour();

  // kNone if keys agree with the server's comparison on a set of probes.
  collation::Refusal refusal();
  // Raises an error unless they do.
  void require_usable();

  struct Weighed {
    ByteView key;
    collation::Refusal refusal;
  };

  // Not for a bytewise collation. The key has no zero byte, and is valid until the next call.
  Weighed weigh(ByteView text);
  // The same, with an error for a refusal.
  ByteView sort_key(ByteView text);

  // For sorting, under a usable collation that is not bytewise. Neither raises an error for a text.
  static constexpr size_t kLongestKeyStart = 256;
  // At least the first `size` bytes of a key that is not for storing, valid until the next call.
  Weighed weigh_start(ByteView text, size_t size);
  // Null if the database's encoding or the collation's tables do not allow them.
  Primaries* primaries();

 private:
  explicit Collation(Oid oid);

  static Collation* find_known(Oid oid);

  const char* way_out(ByteView text, collation::Refusal refusal);

  Oid oid_;
  bool deterministic_ = true;
  std::optional<collation::Refusal> tested_;
  Weigher* weigher_ = nullptr;
  std::optional<Primaries*> primaries_;
  const char* provider_ = nullptr;
  const char* locale_ = nullptr;
  const char* identity_ = nullptr;
  const char* behaviour_ = nullptr;
};

}  // namespace schottky::locale
