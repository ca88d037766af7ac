// Reads the rows of a sorted set and its hash, in replies of bounded size.
#include "export/stores/valkey_pages.h"

#include <algorithm>

namespace schottky::exporter::valkey {
namespace {

constexpr std::size_t kMaxPageRows = 512;
constexpr std::size_t kMaxReplySize = 256 << 10;  // Unless one row is larger.

}  // namespace

LexRange::LexRange(const std::string& prefix) : start("[" + prefix), end("+") {
  if (const auto above = end_of(prefix)) end = "(" + *above;
}

Pages::Pages(Connection& connection, std::string keys, std::optional<std::string> values,
             const std::string& prefix)
    : connection_(connection), keys_(std::move(keys)), values_(std::move(values)), range_(prefix) {}

std::optional<Row> Pages::next() {
  if (!page_ || index_ == page_->elements) read_keys();
  if (page_->elements == 0) return std::nullopt;
  if (!values_) return Row{key_at(index_++), {}};
  if (!run_ || index_ == run_start_ + run_->elements) read_values();
  value_ = run_->element[index_ - run_start_];
  return Row{key_at(index_++), text_of(*value_)};
}

// The server tells a value's size beforehand, but not a member's. So pages start small, and grow
// as far as the longest member of the last one allows.
void Pages::read_keys() {
  if (page_) range_.start.assign("(").append(key_at(index_ - 1));
  page_ = connection_.call(
      {"ZRANGEBYLEX", keys_, range_.start, range_.end, "LIMIT", "0", std::to_string(page_rows_)});
  index_ = 0;
  run_.reset();

  std::size_t longest = 1;
  for (std::size_t i = 0; i < page_->elements; ++i) {
    longest = std::max(longest, key_at(i).size());
    if (values_) connection_.send({"HSTRLEN", *values_, key_at(i)});
  }
  page_rows_ =
      std::clamp<std::size_t>(kMaxReplySize / longest, 1, std::min(2 * page_rows_, kMaxPageRows));
  value_sizes_.resize(values_ ? page_->elements : 0);
  for (std::size_t& size : value_sizes_) size = connection_.receive()->integer;
}

void Pages::read_values() {
  Command get{"HMGET", values_.value_or("")};
  std::size_t size = 0;
  for (std::size_t i = index_; i < page_->elements; ++i) {
    size += value_sizes_[i];
    if (i > index_ && size > kMaxReplySize) break;
    get.add(key_at(i));
  }
  run_ = connection_.call(get);
  run_start_ = index_;
}

}  // namespace schottky::exporter::valkey
