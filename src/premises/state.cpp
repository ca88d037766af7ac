#include "premises/state.h"

extern "C" {
#include <catalog/pg_type.h>
#include <common/hashfn.h>
#include <utils/lsyscache.h>
}

#include "locale/collation.h"
#include "pg/catalog.h"
#include "pg/extension.h"

namespace schottky::premises {
namespace {

uint64 hash_of(const char* text) {
  return hash_bytes_extended(reinterpret_cast<const uint8*>(text),
                             static_cast<int>(std::strlen(text)), 0);
}

const char* spell(std::span<const EnumLabel> labels) {
  uint64 hash = 0;
  for (const EnumLabel& label : labels) hash = hash_bytes_uint32_extended(label.oid, hash);
  return psprintf("%zu labels %016llx", labels.size(), static_cast<unsigned long long>(hash));
}

// Names, typmods and most domains change no key, and neither does varchar in place of text.
const char* spell(std::span<const Column> columns) {
  StringInfo text = makeStringInfo();
  for (const auto& [number, type, collation_oid] : columns) {
    const bool collatable = OidIsValid(collation_oid);
    if (!pg::exists(TYPEOID, type) || (collatable && !pg::exists(COLLOID, collation_oid))) {
      appendStringInfo(text, "(%d dropped)", number);
      continue;
    }
    const Oid base = getBaseType(type);
    appendStringInfo(text, "(%d %u", number, base == VARCHAROID ? TEXTOID : base);
    if (const auto width = pg::width_of(type)) {
      appendStringInfo(text, " %s", pg::kWidthNames[*width]);
    }
    if (collatable && !locale::Collation::get(collation_oid).bytewise()) {
      const auto& collation = locale::Collation::get(collation_oid);
      appendStringInfo(text, " %s %d", collation.identity(), collation.deterministic() ? 1 : 0);
    }
    appendStringInfoChar(text, ')');
  }
  return text->data;
}

void add_column(pg::Vector<Column>& columns, const FormData_pg_attribute& column) {
  if (column.attnum <= 0 || column.attisdropped) return;
  columns.push({column.attnum, column.atttypid, column.attcollation});
}

std::span<const Column> columns_in(TupleDesc descriptor) {
  pg::Vector<Column> columns;
  for (int i = 0; i < descriptor->natts; ++i) add_column(columns, *TupleDescAttr(descriptor, i));
  return columns.items();
}

}  // namespace

std::span<Column> columns_of(Oid row_type, Snapshot snapshot) {
  std::array<ScanKeyData, 2> keys = {
      pg::oid_key(Anum_pg_attribute_attrelid, get_typ_typrelid(row_type))};
  ScanKeyInit(&keys[1], Anum_pg_attribute_attnum, BTGreaterStrategyNumber, F_INT2GT,
              Int16GetDatum(0));
  pg::Vector<Column> columns;
  pg::scan_catalog(
      AttributeRelationId, AttributeRelidNumIndexId, keys,
      [&](Relation, HeapTuple row) { add_column(columns, pg::form<FormData_pg_attribute>(row)); },
      snapshot);
  // With ignore_system_indexes they come in any order.
  std::ranges::sort(columns.items(), {}, &Column::number);
  return columns.items();
}

State::State(std::span<const EnumLabel> labels) : text_(spell(labels)), labels_(labels) {}
State::State(std::span<const Column> columns) : text_(spell(columns)) {}
State::State(TupleDesc columns) : State(columns_in(columns)) {}

Mark State::mark() const { return {hash_of(text_), labels_.size()}; }

const char* State::text_with(size_t label_count) const {
  return label_count < labels_.size() ? spell(labels_.first(label_count)) : text_;
}

bool State::continues(Mark earlier) const {
  return hash_of(text_with(earlier.labels)) == earlier.hash;
}

bool State::continues(const char* earlier) const {
  return std::strcmp(text_with(std::strtoul(earlier, nullptr, 10)), earlier) == 0;
}

}  // namespace schottky::premises
