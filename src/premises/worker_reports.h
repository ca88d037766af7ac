// Tells a parallel leader which premises its workers have encoded under, since they cannot write.
//
// The reports go through a temporary file. Shared memory would need the library to be preloaded.
#pragma once

#include "premises/premise.h"

namespace schottky::premises {

struct WorkerReport {
  Premise premise;
  Mark mark;
  int64 transaction_start;
};

// In a worker.
void report_to_leader(const Premise& premise, Mark mark);

// Those of this transaction that have not been taken yet. No worker may be running.
std::span<WorkerReport> take_worker_reports();
// After an abort. It cannot fail.
void discard_worker_reports();

}  // namespace schottky::premises
