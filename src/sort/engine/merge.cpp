#include "sort/engine/merge.h"

#include <algorithm>
#include <utility>

namespace schottky::sort {
namespace {

constexpr size_t kInputOverhead = 256;  // its state, and the headers of its allocations
constexpr size_t kLeastChunkWeight = size_t{256} << 10;

}  // namespace

// Each chunk costs some comparisons for each run, so there is room to read a page ahead for each.
size_t Merge::memory_for(const Run& run) {
  return Tape::kBufferSize + 2 * run.heaviest_page + kInputOverhead;
}

Merge::Merge(Host& host, Ordering& ordering, std::span<const Run> runs, size_t budget)
    : host_(host), ordering_(ordering), inputs_(host.make_array<Input>(runs.size())) {
  size_t needed = 0;
  size_t one_page_each = 0;
  for (size_t i = 0; i < runs.size(); ++i) {
    needed += memory_for(runs[i]);
    one_page_each += runs[i].heaviest_page;
    inputs_[i] = {runs[i].tape, runs[i].pages, nullptr};
    read_page(inputs_[i]);
    if (inputs_[i].pages_left > 0) std::swap(inputs_[i], inputs_[heap_size_++]);
  }
  for (size_t parent = heap_size_ / 2; parent-- > 0;) sift_down(parent);
  const size_t spare = budget - std::min(budget, needed);
  read_ahead_ = std::min(one_page_each + spare, std::max(2 * one_page_each, kLeastChunkWeight));
  most_scratch_ = scratch_size(budget);
}

Entries Merge::next_chunk() {
  release_chunk();
  read_ahead();
  const Entries chunk = gather_chunk();
  if (chunk.empty()) {
    release_chunk();
    for (const Input& input : inputs_) host_.release(input.page);
    host_.drop(inputs_);
  } else if (inputs_.size() > 1) {
    sort_rows(chunk, index_.subspan(chunk.size()), ordering_, host_);
  }
  return chunk;
}

void Merge::read_page(Input& input) {
  input.page = Page::read(*input.tape, host_);
  if (--input.pages_left == 0) input.tape->close();
}

void Merge::read_ahead() {
  Page** last = &passed_;
  for (size_t weight = 0; heap_size_ > 0;) {
    Input& least = inputs_[0];
    weight += least.page->header.weight();
    if (weight > read_ahead_ && passed_ != nullptr) return;
    *last = least.page;
    last = &least.page->next;
    read_page(least);
    if (least.pages_left == 0) std::swap(least, inputs_[--heap_size_]);
    sift_down(0);
  }
}

Entries Merge::gather_chunk() {
  size_t most = 0;
  for (const Page* page = passed_; page != nullptr; page = page->next) most += page->unread_count;
  for (const Input& input : inputs_) most += input.page->unread_count;
  index_ = host_.make_array<Entry>(most + std::min(most, most_scratch_));

  size_t count = 0;
  const auto take = [&](Page& page, const uint8_t* limit) {
    const Entries unread = index_.subspan(count, page.unread_count);
    list_rows(page.unread, unread);
    const auto within = [&](const Entry& entry) {
      return limit == nullptr || ordering_.compare(entry.row, limit, 0) <= 0;
    };
    const bool none = unread.empty() || !within(unread.front());
    const auto rest = none ? unread.begin() : std::ranges::partition_point(unread, within);
    if (rest != unread.end()) page.unread = rest->row;
    page.unread_count = unread.end() - rest;
    count += rest - unread.begin();
  };
  for (Page* page = passed_; page != nullptr; page = page->next) take(*page, nullptr);
  for (const Input& input : inputs_) {
    const bool whole = heap_size_ == 0 || &input == &inputs_[0];
    take(*input.page, whole ? nullptr : inputs_[0].page->last_row());
  }
  return index_.first(count);
}

void Merge::release_chunk() {
  host_.drop(index_);
  while (passed_ != nullptr) host_.release(std::exchange(passed_, passed_->next));
}

void Merge::sift_down(size_t parent) {
  const auto ends_before = [&](size_t a, size_t b) {
    return ordering_.compare(inputs_[a].page->last_row(), inputs_[b].page->last_row(), 0) < 0;
  };
  for (size_t child = 2 * parent + 1; child < heap_size_; child = 2 * parent + 1) {
    if (child + 1 < heap_size_ && ends_before(child + 1, child)) ++child;
    if (!ends_before(child, parent)) return;
    std::swap(inputs_[parent], inputs_[child]);
    parent = child;
  }
}

}  // namespace schottky::sort
