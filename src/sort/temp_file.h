// One of the server's temporary files, without BufFile's copy through a buffer of one page.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <storage/fd.h>
}

#include "sort/record.h"

namespace schottky::sort {

// The server applies temp_tablespaces and temp_file_limit, and removes the file after an error.
class TempFile {
 public:
  TempFile();

  void append(ByteView bytes);
  void read(uint64_t offset, std::span<uint8_t> bytes) const;
  void remove() const { FileClose(file_); }
  uint64_t size() const { return size_; }

 private:
  File file_;
  uint64_t size_ = 0;
};

}  // namespace schottky::sort
