// The records of the premises that stored keys rest on. Each is a row of the ledger:
//
//   subject                    state      meaning
//   libc en_US.UTF-8           a hash     keys were stored under these weights
//   type 16401                 its state  an index or another dependent has had keys of this type
//   used type 16401            its state  a transaction that wrote has encoded this type
//   stale libc en_US.UTF-8     16410      this relation still holds keys of the earlier state
//   repaired                              its transaction is the last that has rebuilt keys
//
// Transactions may add the same record at once, and that does no harm.
#pragma once

#include "premises/premise.h"

namespace schottky::premises::records {

// How the records of a premise compare with a state of it.
enum class Verdict : uint8_t {
  kMissing,  // none is of exactly this state, and none contradicts it
  kPresent,
  kStale,  // stored keys were made in a state that this one does not continue
};

Verdict compare(const Premise& premise, const State& state);
bool is_stale(const Premise& premise);

// For a commit whose verdict was kMissing.
void add_use(const Premise& premise, const State& state);
// For a new dependent, which from now on accounts for the keys of a type.
void add_dependent(const Premise& premise);

bool exist(const Premise& premise);
// Whether keys of a type were stored, and no dependent ever explained where.
bool are_unaccounted(const Premise& premise);

// The caller holds the premise for a change.
void forget(const Premise& premise);
void forget_uses(const Premise& premise);
void move_to_present_state(const Premise& premise);

// Repair. Only one transaction at a time may change these.

// The subject of every premise that has a record, as a list of strings without repeats.
List* subjects();
void forget_subject(const char* subject);

// These two take and give lists of OIDs.
void add_stale_relations(const Premise& premise, const List* relations);
List* stale_relations(const Premise& premise);
void remove_stale_relation(const Premise& premise, Oid relation);

void note_repair();
// InvalidTransactionId if there was none.
TransactionId last_repair();

}  // namespace schottky::premises::records
