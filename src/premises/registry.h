// The table schottky_premises: the state of each premise when keys that rest on it were stored.
//
// pg_upgrade and standbys copy it with the indexes, so a change shows. pg_dump leaves it out, and
// a restore fills it as it builds the indexes anew. It is read and written without any privilege
// check, and has no unique index, so that concurrent DDL never waits on it.
#pragma once

#include "pg/postgres.h"

namespace schottky::premises::registry {

// A list of strings, in the current memory context.
List* states_of(const char* subject);

void record(const char* subject, const char* state);
// Of every subject if given nullptr.
void forget(const char* subject);

}  // namespace schottky::premises::registry
