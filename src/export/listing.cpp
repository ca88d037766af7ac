// Prints keys as lines of COPY's text format, having the server decode them in batches.
#include "export/listing.h"

#include "export/base/text.h"
#include "export/earlier.h"

namespace schottky::exporter {
namespace {

constexpr std::size_t kBatchSize = 128 << 10;

}  // namespace

void Listing::add(const char* before, std::string_view key, std::string after) {
  pending_size_ += sizeof(std::string) + key.size() + after.size();
  befores_.push_back(before);
  keys_.emplace_back(key);
  afters_.push_back(std::move(after));
  if (pending_size_ >= kBatchSize) flush();
}

void Listing::flush() {
  if (!keys_.empty()) print(0, keys_.size());
  output_.flush();
  befores_.clear();
  keys_.clear();
  afters_.clear();
  pending_size_ = 0;
}

// One bad key fails its batch, and is found by halving.
void Listing::print(std::size_t first, std::size_t count) try {
  const Result rows = fields_.decode(std::span(keys_).subspan(first, count));
  for (int row = 0; row < rows.rows(); ++row) {
    std::string& line = output_.text() += befores_[first + row];
    for (int column = 0; column < rows.columns(); ++column) {
      if (column > 0) line += '\t';
      append_copy_field(line, rows.field(row, column));
    }
    line += afters_[first + row];
    output_.end_line();
  }
} catch (const ServerError& error) {
  if (!error.blames_data()) throw;
  if (count > 1) {
    print(first, count / 2);
    print(first + count / 2, count - count / 2);
  } else if (bad_keys_ == BadKeys::kShowAsHex) {
    append_copy_field(output_.text() += befores_[first], to_bytea(keys_[first]));
    output_.end_line();
  } else {
    output_.flush();
    throw undecodable_key(keys_[first], error.what());
  }
}

}  // namespace schottky::exporter
