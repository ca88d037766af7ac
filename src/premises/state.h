// What a premise is like at one moment. The ledger keeps these texts, so their form is fixed.
#pragma once

#include "premises/enum_labels.h"

extern "C" {
#include <access/tupdesc.h>
}

namespace schottky::premises {

// A state in a fixed size, for a backend to remember or to send.
struct Mark {
  uint64 hash;
  uint64 labels;  // how many of an enum's labels it covers
};

struct Column {
  AttrNumber number;
  Oid type;
  Oid collation;

  bool operator==(const Column&) const = default;
};

// Without the dropped ones. This takes no lock on the relation.
std::span<Column> columns_of(Oid row_type, Snapshot snapshot);

class State {
 public:
  // The behaviour of a library.
  explicit State(const char* text) : text_(text) {}
  explicit State(std::span<const EnumLabel> labels);
  explicit State(std::span<const Column> columns);
  explicit State(TupleDesc columns);

  const char* text() const { return text_; }
  Mark mark() const;
  std::span<const EnumLabel> labels() const { return labels_; }

  // Whether every key that was made in the earlier state has the same bytes in this one: it is the
  // same state, or the same but for labels added at the end.
  bool continues(Mark earlier) const;
  bool continues(const char* earlier) const;

 private:
  const char* text_with(size_t label_count) const;

  const char* text_;
  std::span<const EnumLabel> labels_;
};

}  // namespace schottky::premises
