// Reads the rows of a sorted set and its hash, in replies of bounded size. A reply that waits for
// us counts against the server's maxmemory, so large ones would make it evict or refuse others.
#pragma once

#include <vector>

#include "export/base/row.h"
#include "export/stores/valkey_connection.h"

namespace schottky::exporter::valkey {

// The bounds of the members that start with a prefix, as ZRANGEBYLEX takes them.
struct LexRange {
  explicit LexRange(const std::string& prefix);

  std::string start;
  std::string end;
};

// Leaves no reply waiting between calls, so the connection can be used for other things too.
class Pages final : public Cursor {
 public:
  // Without a hash of `values`, all values are empty.
  Pages(Connection& connection, std::string keys, std::optional<std::string> values,
        const std::string& prefix);

  std::optional<Row> next() override;

  // Whether the hash has a field for the last row.
  bool has_value() const { return value_ != nullptr && value_->type == REDIS_REPLY_STRING; }

 private:
  std::string_view key_at(std::size_t index) const { return text_of(*page_->element[index]); }
  void read_keys();
  void read_values();

  Connection& connection_;
  std::string keys_;
  std::optional<std::string> values_;
  LexRange range_;

  std::size_t page_rows_ = 1;
  Reply page_;
  std::vector<std::size_t> value_sizes_;  // Of each row of the page.
  std::size_t index_ = 0;
  Reply run_;  // The values of the rows from run_start_ on.
  std::size_t run_start_ = 0;
  const redisReply* value_ = nullptr;
};

}  // namespace schottky::exporter::valkey
