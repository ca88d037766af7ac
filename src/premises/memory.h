// What a backend remembers of each premise that it has used.
//
// A key can outlive the statement that made it, as a constant that was folded into a cached plan,
// so the memory lasts as long as the backend. Any change to a premise discards those plans.
#pragma once

#include "premises/premise.h"

extern "C" {
#include <access/xact.h>
}

namespace schottky::premises {

struct Use {
  Premise premise;
  Mark mark;                  // the state that this backend's keys were made in
  Oid relation = InvalidOid;  // of a composite type
  bool encoded = false;       // or else only decoded
  bool in_doubt = true;       // the type may have changed since the mark was checked
  bool was_recorded = false;  // at some time, whatever the ledger says now
  bool folded = false;        // into a plan that may store the key without encoding again
  uint64 last_encoding = 0;

  // Other sessions cannot see temporary relations, so this one answers for them. Lists of OIDs.
  List* temporary_relations = NIL;
  List* stale_temporary_relations = NIL;

  // What the ledger said at one of its versions.
  struct Ledger {
    uint64 version = 0;
    bool recorded = false;
    bool has_stale_relations = false;
    TransactionId last_repair = InvalidTransactionId;
  };
  Ledger ledger{};

  struct Transaction {
    bool used = false;
    bool encoded = false;
    bool doubted = false;  // a change was announced after the transaction began to work
    bool altered = false;  // by this very transaction
    // The subtransaction that allowed a change or released the type, after which the keys that
    // were made before are no longer to be recorded.
    SubTransactionId dismissed_in = InvalidSubTransactionId;
  };
  Transaction transaction{};

  // Starts again from a state that does not continue the mark.
  void move_to(Mark changed);
};

// A list of Use.
const List* uses();
// nullptr if there is none.
Use* find_use(const Premise& premise);
Use& add_use(const Premise& premise, Mark mark);
void remove_use(Use* use);

void end_uses_of_transaction(bool committed);
void abort_uses_of_subtransaction(SubTransactionId aborted);

// Along with every key that was folded into them.
void discard_plans();

}  // namespace schottky::premises
