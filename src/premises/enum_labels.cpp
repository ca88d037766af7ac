#include "premises/enum_labels.h"

extern "C" {
#include <catalog/pg_enum.h>
#include <utils/catcache.h>
}

#include "pg/catalog.h"

namespace schottky::premises {
namespace {

EnumLabel label_in(HeapTuple row) {
  const auto& label = pg::form<FormData_pg_enum>(row);
  return {label.oid, label.enumsortorder, pstrdup(NameStr(label.enumlabel)),
          HeapTupleHeaderGetXmin(row->t_data)};
}

std::span<EnumLabel> in_order(std::span<EnumLabel> labels) {
  std::ranges::sort(labels, {}, &EnumLabel::position);
  return labels;
}

}  // namespace

std::span<EnumLabel> enum_labels(Oid type) {
  CatCList* rows = SearchSysCacheList1(ENUMTYPOIDNAME, ObjectIdGetDatum(type));
  const auto labels = pg::make_array<EnumLabel>(rows->n_members);
  for (size_t i = 0; i < labels.size(); ++i) labels[i] = label_in(&rows->members[i]->tuple);
  ReleaseSysCacheList(rows);
  return in_order(labels);
}

std::span<EnumLabel> enum_labels(Oid type, Snapshot snapshot) {
  pg::Vector<EnumLabel> labels;
  ScanKeyData key = pg::oid_key(Anum_pg_enum_enumtypid, type);
  pg::scan_catalog(
      EnumRelationId, EnumTypIdLabelIndexId, {&key, 1},
      [&](Relation, HeapTuple row) { labels.push(label_in(row)); }, snapshot);
  return in_order(labels.items());
}

}  // namespace schottky::premises
