// A sorted stretch of a temporary file. Each record is its first stored column, then a Record.
#pragma once

#include "sort/temp_file.h"
#include "sort/tournament.h"

namespace schottky::sort {

struct Run {
  TempFile* file;
  uint64_t begin;
  uint64_t end;
  size_t widest;  // no record takes more bytes
};

inline constexpr size_t kLongestRunHeader = 3 * kLongestVarint;

class RunWriter {
 public:
  RunWriter(TempFile* file, std::span<uint8_t> buffer)
      : run_{file, file->size(), 0, 0}, buffer_(buffer), cursor_(buffer.data()) {}

  // The row must follow the key in memory.
  void put(const Clipped& record) {
    const ByteView body(record.rest.key.data(), record.rest.end());
    const size_t size = kLongestRunHeader + body.size();
    run_.widest = std::max(run_.widest, size);
    if (size > buffer_.size() - buffered()) flush();
    // Counted from kNoColumn, so that duplicates too take one byte.
    put_varint(cursor_, record.column == kNoColumn ? 0 : record.column + 1);
    cursor_ = Record::open(cursor_, record.rest.key.size(), record.rest.row.size());
    if (size > buffer_.size()) [[unlikely]] {
      flush();
      run_.file->append(body);
      return;
    }
    std::memcpy(cursor_, body.data(), body.size());
    cursor_ += body.size();
  }

  Run finish() {
    flush();
    run_.end = run_.file->size();
    return run_;
  }

 private:
  size_t buffered() const { return cursor_ - buffer_.data(); }

  void flush() {
    run_.file->append(buffer_.first(buffered()));
    cursor_ = buffer_.data();
  }

  Run run_;
  std::span<uint8_t> buffer_;
  uint8_t* cursor_;
};

class RunReader {
 public:
  // The buffer must hold the run's widest record.
  RunReader(const Run& run, std::span<uint8_t> buffer)
      : unread_(run), buffer_(buffer), cursor_(buffer.data()), end_(buffer.data()) {}

  // Returns false at the end of the run. The record lasts until the next call.
  bool get(Clipped& record) {
    if (!whole_record_buffered()) [[unlikely]] {
      refill();
      if (cursor_ == end_) return false;
    }
    record = parse();
    cursor_ = record.rest.end();
    prefetch_record(cursor_ + 64);
    return true;
  }

 private:
  Clipped parse() const {
    const uint8_t* from = cursor_;
    const size_t tag = get_varint(from);
    return {tag == 0 ? kNoColumn : tag - 1, Record::at(from)};
  }

  bool whole_record_buffered() const {
    const size_t buffered = end_ - cursor_;
    if (buffered >= unread_.widest) return true;
    if (buffered < kLongestRunHeader) return false;
    const Record rest = parse().rest;
    return rest.key.size() + rest.row.size() <= static_cast<size_t>(end_ - rest.key.data());
  }

  void refill() {
    if (unread_.begin == unread_.end) return;
    const size_t kept = end_ - cursor_;
    std::memmove(buffer_.data(), cursor_, kept);
    const size_t size = std::min<uint64_t>(buffer_.size() - kept, unread_.end - unread_.begin);
    unread_.file->read(unread_.begin, buffer_.subspan(kept, size));
    unread_.begin += size;
    cursor_ = buffer_.data();
    end_ = cursor_ + kept + size;
  }

  Run unread_;
  std::span<uint8_t> buffer_;
  const uint8_t* cursor_;
  const uint8_t* end_;
};

}  // namespace schottky::sort
