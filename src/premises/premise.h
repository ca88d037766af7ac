// Things outside a value that the bytes of its key rest on, and that can change under stored keys.
#pragma once

#include "pg/postgres.h"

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

  bool operator==(const Premise&) const = default;
  // `premises` is a list of Premise.
  bool is_among(const List* premises) const;
  bool is_type() const { return kind == Kind::kEnum || kind == Kind::kComposite; }

  // What the registry knows it by, and what the registry keeps of it.
  const char* subject() const;
  const char* state() const;

  // Whether stored keys were made under another state than the present one.
  bool is_stale() const;
  // A sentence on what has changed, for a premise that is stale.
  const char* explain_change() const;

  // Raises an error if it is stale. From now on, a change to it also discards this backend's
  // cached plans, into which keys may have been folded.
  void require_current() const;

  // Keeps other sessions from changing the type until the transaction ends.
  void hold() const;
};

// An index is built before its premises are recorded, and no change may slip in between.
void note_command_start();
void note_transaction_end();
void hold_during_command(const Premise& premise);

}  // namespace schottky::premises
