// The engine's memory and tapes, from the server.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <utils/logtape.h>
}

#include "sort/engine/host.h"

namespace schottky::sort {

// The server applies temp_tablespaces and temp_file_limit, and removes the file after an error.
class Storage final : public Host {
 public:
  explicit Storage(MemoryContext parent);

  // The most that the tapes have taken at once, in bytes.
  uint64_t disk_used() const;
  // Takes back all memory and tapes.
  void reset();

 private:
  void* allocate(size_t size) override;
  void release(void* memory) override { pfree(memory); }
  Tape* new_tape() override;
  void poll() override { CHECK_FOR_INTERRUPTS(); }

  MemoryContext context_;
  LogicalTapeSet* tapes_ = nullptr;
};

}  // namespace schottky::sort
