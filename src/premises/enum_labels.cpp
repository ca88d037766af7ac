#include "premises/enum_labels.h"

extern "C" {
#include <catalog/pg_enum.h>
#include <utils/catcache.h>
}

#include "pg/catalog.h"

namespace schottky::premises {

std::span<EnumLabel> enum_labels(Oid type) {
  CatCList* rows = SearchSysCacheList1(ENUMTYPOIDNAME, ObjectIdGetDatum(type));
  const auto labels = pg::make_array<EnumLabel>(rows->n_members);
  for (size_t i = 0; i < labels.size(); ++i) {
    const auto& row = pg::form<FormData_pg_enum>(&rows->members[i]->tuple);
    labels[i] = {row.oid, row.enumsortorder, pstrdup(NameStr(row.enumlabel))};
  }
  ReleaseSysCacheList(rows);
  std::ranges::sort(labels, {}, &EnumLabel::position);
  return labels;
}

}  // namespace schottky::premises
