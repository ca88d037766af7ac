#include "guard/repair/translation.h"

namespace schottky::guard {
namespace {

constexpr const char* kWayOut =
    "Drop the foreign key, run the refresh again, and add the foreign key back.";

std::string_view contents(Datum key) { return to_text(pg::bytes_of(pg::detoast(key))); }

}  // namespace

void Translation::require_changeable() const {
  if (pinned_by_ == nullptr) return;
  ereport(ERROR, errcode(ERRCODE_FOREIGN_KEY_VIOLATION),
          errmsg("a foreign key ties its keys to %s, which cannot be rebuilt", pinned_by_),
          errhint("%s", kWayOut));
}

void Translation::learn(Datum old_key, Datum new_key) {
  const Pair given = {contents(old_key), contents(new_key)};
  const auto copy = [](std::string_view key) {
    return to_text(pg::bytes_of(pg::make_varlena(to_bytes(key))));
  };
  MemoryContext caller = MemoryContextSwitchTo(context_);
  pairs_.push({copy(given.old_key), copy(given.new_key)});
  MemoryContextSwitchTo(caller);
}

void Translation::finish_learning() {
  const std::span<Pair> pairs = pairs_.items();
  std::ranges::sort(pairs, {}, &Pair::old_key);
  const auto parted = [](const Pair& first, const Pair& second) {
    return first.old_key == second.old_key && first.new_key != second.new_key;
  };
  if (std::ranges::adjacent_find(pairs, parted) != pairs.end()) {
    ereport(ERROR, errcode(ERRCODE_FOREIGN_KEY_VIOLATION),
            errmsg("rows that a foreign key ties together would no longer have equal keys"),
            errhint("%s", kWayOut));
  }
  pin("a column that is generated from another key");
}

Datum Translation::translate(Datum old_key) const {
  const std::span<Pair> pairs = pairs_.items();
  const std::string_view wanted = contents(old_key);
  const auto found = std::ranges::lower_bound(pairs, wanted, {}, &Pair::old_key);
  if (found == pairs.end() || found->old_key != wanted) return old_key;
  return PointerGetDatum(pg::make_varlena(to_bytes(found->new_key)));
}

}  // namespace schottky::guard
