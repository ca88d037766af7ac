// The checks of a call site that is about to encode or decode under a premise.
#pragma once

#include "premises/premise.h"

namespace schottky::premises {

enum class Direction : uint8_t { kEncode, kDecode };

// `state` is that of the very labels, columns or weights that the caller is going to use.
//
// Raises 40001 if the transaction has seen another state, or if its snapshot shows keys of another.
// To encode it also raises 55000 if stored keys are stale, and remembers the premise for commit.h.
void use(const Premise& premise, const State& state, Direction direction);

bool was_used(const Premise& premise);

// How many call sites have started to encode under a premise.
uint64 count_encodings();
// Those since that count were folded into a plan that later transactions may store keys with.
void note_folded_since(uint64 count);

// Makes what parallel workers have encoded count as the leader's own.
void adopt_uses_of_workers();

// For a type that this transaction has altered, and may therefore see in two states.
void note_own_change(const Premise& premise, const State& before);
// The keys that this backend has made so far are no longer to be recorded. Raises an error if an
// open cursor may hold some.
void dismiss(const Premise& premise);
// In this transaction, and with no key made since.
bool was_dismissed(const Premise& premise);

[[noreturn]] void refuse_concurrent_change(const Premise& premise);
[[noreturn]] void refuse_stale(const Premise& premise);

}  // namespace schottky::premises
