// Reads and writes a temporary file, and counts that for EXPLAIN and the statistics views.
#include "sort/temp_file.h"

extern "C" {
#include <commands/tablespace.h>
#include <executor/instrument.h>
#include <storage/bufmgr.h>
#include <utils/wait_event.h>
}

namespace schottky::sort {
namespace {

// A huge row is moved in pieces, with a chance to cancel between them.
constexpr size_t kLargestTransfer = size_t{1} << 20;

// Calls move(done, size), which returns how many bytes it moved, until all are.
template <class Move>
void transfer(uint64_t offset, size_t size, int64& blocks, instr_time& time, Move move) {
  instr_time start;
  INSTR_TIME_SET_ZERO(start);
  if (track_io_timing) INSTR_TIME_SET_CURRENT(start);
  for (size_t done = 0; done < size;) {
    CHECK_FOR_INTERRUPTS();
    done += move(done, static_cast<int>(std::min(size - done, kLargestTransfer)));
  }
  if (track_io_timing) {
    instr_time end;
    INSTR_TIME_SET_CURRENT(end);
    INSTR_TIME_ACCUM_DIFF(time, end, start);
  }
  const auto blocks_below = [](uint64_t end) { return (end + BLCKSZ - 1) / BLCKSZ; };
  blocks += static_cast<int64>(blocks_below(offset + size) - blocks_below(offset));
}

}  // namespace

TempFile::TempFile() {
  PrepareTempTablespaces();
  file_ = OpenTemporaryFile(false);
}

void TempFile::append(ByteView bytes) {
  // Before PostgreSQL 16, FileWrite takes a pointer to mutable char.
  char* data = const_cast<char*>(reinterpret_cast<const char*>(bytes.data()));
  transfer(size_, bytes.size(), pgBufferUsage.temp_blks_written, pgBufferUsage.temp_blk_write_time,
           [&](size_t done, int size) {
             const auto written =
                 FileWrite(file_, data + done, size, static_cast<off_t>(size_ + done),
                           WAIT_EVENT_BUFFILE_WRITE);
             if (written <= 0) {
               ereport(ERROR, errcode_for_file_access(),
                       errmsg("could not write to file \"%s\": %m", FilePathName(file_)));
             }
             return written;
           });
  size_ += bytes.size();
}

void TempFile::read(uint64_t offset, std::span<uint8_t> bytes) const {
  char* data = reinterpret_cast<char*>(bytes.data());
  transfer(offset, bytes.size(), pgBufferUsage.temp_blks_read, pgBufferUsage.temp_blk_read_time,
           [&](size_t done, int size) {
             const auto count =
                 FileRead(file_, data + done, size, static_cast<off_t>(offset + done),
                          WAIT_EVENT_BUFFILE_READ);
             if (count < 0) {
               ereport(ERROR, errcode_for_file_access(),
                       errmsg("could not read file \"%s\": %m", FilePathName(file_)));
             }
             if (count == 0) {
               ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
                       errmsg("temporary file \"%s\" ends too early", FilePathName(file_)));
             }
             return count;
           });
}

}  // namespace schottky::sort
