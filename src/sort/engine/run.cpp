// In a run that is kept, each page is followed by its header again, which leads back to its start.
#include "sort/engine/run.h"

#include <algorithm>
#include <utility>

namespace schottky::sort {
namespace {

std::span<uint8_t> bytes_of(PageHeader& header) {
  return {reinterpret_cast<uint8_t*>(&header), sizeof header};
}

PageHeader read_header(Tape& tape) {
  PageHeader header;
  tape.read(bytes_of(header));
  return header;
}

}  // namespace

Page* Page::read(Tape& tape, Host& host) {
  host.poll();
  const PageHeader header = read_header(tape);
  auto* page = new (host.make_array<uint8_t>(sizeof(Page) + header.size).data())
      Page{header, nullptr, nullptr, header.count};
  page->unread = page->rows();
  tape.read({page->rows(), header.size});
  return page;
}

void RunWriter::write(Entries sorted) {
  // Locals, because each byte written could alias a member.
  const std::span<uint8_t> buffer = buffer_;
  size_t used = page_.size;
  size_t count = page_.count;
  size_t last_row = page_.last_row;
  for (size_t i = 0; i < sorted.size(); ++i) {
    prefetch_ahead(sorted, i);
    const uint8_t* row = sorted[i].row;
    const size_t size = Row::at(row).end() - row;
    if (used + size + (count + 1) * sizeof(Entry) > buffer.size()) [[unlikely]] {
      write_page({used, count, last_row}, buffer.data());
      used = count = 0;
      if (size + sizeof(Entry) > buffer.size()) {
        write_page({size, 1, 0}, row);
        continue;
      }
    }
    std::memcpy(&buffer[used], row, kSlack);
    if (size > kSlack) std::memcpy(&buffer[used], row, size);
    last_row = std::exchange(used, used + size);
    ++count;
  }
  page_ = {used, count, last_row};
}

Run RunWriter::finish() {
  write_page(page_, buffer_.data());
  run_.tape->finish(kept_);
  return run_;
}

void RunWriter::write_page(PageHeader header, const uint8_t* rows) {
  if (header.count == 0) return;
  run_.tape->write(bytes_of(header));
  run_.tape->write({rows, header.size});
  if (kept_) run_.tape->write(bytes_of(header));
  ++run_.pages;
  run_.size += header.size;
  run_.heaviest_page = std::max(run_.heaviest_page, header.weight());
}

RunCursor::RunCursor(Host& host, const Run& run)
    : host_(host),
      run_(run),
      start_(run.tape->tell()),
      entries_(host.make_array<Entry>(kHeaviestPage / sizeof(Entry))) {}

Entries RunCursor::next_page() {
  return at_.pages_read == run_.pages ? Entries() : read_page(at_.pages_read + 1);
}

Entries RunCursor::previous_page() {
  if (at_.pages_read <= 1) return {};
  run_.tape->seek(at_.position);
  run_.tape->step_back(sizeof(PageHeader));
  run_.tape->step_back(read_header(*run_.tape).size + 2 * sizeof(PageHeader));
  return read_page(at_.pages_read - 1);
}

Entries RunCursor::go_to(const Mark& mark) {
  if (mark.pages_read == at_.pages_read) return entries_.first(page_->header.count);
  run_.tape->seek(mark.position);
  return read_page(mark.pages_read);
}

Entries RunCursor::read_page(uint64_t pages_read) {
  if (page_ != nullptr) host_.release(std::exchange(page_, nullptr));
  at_ = {pages_read, run_.tape->tell()};
  page_ = Page::read(*run_.tape, host_);
  read_header(*run_.tape);
  const Entries entries = entries_.first(page_->header.count);
  list_rows(page_->rows(), entries);
  return entries;
}

}  // namespace schottky::sort
