// A run is a tape of sorted rows. They are written and read in pages: a header, then whole rows.
#pragma once

#include "sort/engine/host.h"

namespace schottky::sort {

// A page holds rows up to this weight, or one that is heavier. Its weight is the memory that it
// takes to sort: the rows and their entries.
inline constexpr size_t kHeaviestPage = 8192;

struct PageHeader {
  uint64_t size : 40;
  uint64_t count : 11;
  uint64_t last_row : 13;  // its offset

  size_t weight() const { return size + count * sizeof(Entry); }
};

struct Run {
  Tape* tape;
  uint64_t pages;
  uint64_t size;
  size_t heaviest_page;
};

// A page in memory, followed by its rows.
struct Page {
  PageHeader header;
  Page* next;  // in its holder's list
  const uint8_t* unread;
  size_t unread_count;

  static Page* read(Tape& tape, Host& host);

  uint8_t* rows() { return reinterpret_cast<uint8_t*>(this + 1); }
  const uint8_t* last_row() { return rows() + header.last_row; }
};

class RunWriter {
 public:
  // A run that is `kept` can be read more than once and in both directions, and is never merged.
  RunWriter(Host& host, std::span<uint8_t> buffer, bool kept)
      : run_{host.new_tape(), 0, 0, 0}, buffer_(buffer), kept_(kept) {}

  void write(Entries sorted);
  // The row written last, or null if it was too large to hold on to.
  const uint8_t* last_row() const { return page_.count == 0 ? nullptr : &buffer_[page_.last_row]; }
  Run finish();

 private:
  void write_page(PageHeader header, const uint8_t* rows);

  Run run_;
  std::span<uint8_t> buffer_;  // as large as a page may be heavy
  bool kept_;
  PageHeader page_ = {};
};

// Moves about in a run that is kept.
class RunCursor {
 public:
  struct Mark {
    uint64_t pages_read;
    Tape::Position position;  // of the last of them
  };

  RunCursor(Host& host, const Run& run);

  // Each gives the rows of the page that it moves to. At either end it gives none and stays put.
  Entries next_page();
  Entries previous_page();
  Entries go_to(const Mark& mark);
  Entries first_page() { return go_to({1, start_}); }

  Mark mark() const { return at_; }

 private:
  Entries read_page(uint64_t pages_read);

  Host& host_;
  Run run_;
  Tape::Position start_;
  Mark at_ = {};
  Page* page_ = nullptr;
  Entries entries_;
};

}  // namespace schottky::sort
