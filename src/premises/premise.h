// Things outside a value that the bytes of its key rest on, and that can change under stored keys.
#pragma once

#include "premises/state.h"

namespace schottky::premises {

struct Premise {
  enum class Kind : uint8_t {
    kCollation,    // its weights
    kCaseFolding,  // how the database lower-cases citext; it has no OID
    kEnum,         // the ranks of its labels
    kComposite,    // its columns
  };

  Kind kind;
  Oid oid;

  // Each is empty where keys rest on nothing, as under "C" or for an integer.
  static std::optional<Premise> of_collation(Oid collation);
  static std::optional<Premise> of_type(Oid type);
  // Empty if the database no longer has what the subject names.
  static std::optional<Premise> of_subject(const char* subject);

  bool operator==(const Premise&) const = default;
  // `premises` is a list of Premise. Collations with the same subject count as one.
  bool is_among(const List* premises) const;
  bool is_type() const { return kind == Kind::kEnum || kind == Kind::kComposite; }
  bool exists() const;
  // Such a type ends with its session, and no command tells the guard.
  bool is_temporary() const;

  // A name for it that pg_upgrade and RENAME leave alone.
  const char* subject() const;
  // As it is now. This waits for no lock, and does not trust the backend's caches.
  State state() const;
  // Such as: enum type mood
  const char* describe() const;
  // A sentence on what has changed, for a premise that is stale.
  const char* explain_change() const;

  // One lock puts the transactions that store keys in order with those that change the premise.
  // Each lasts until the transaction ends, and brings the backend's caches up to date.
  void hold() const;
  bool try_to_hold() const;
  void hold_for_change() const;
};

}  // namespace schottky::premises
