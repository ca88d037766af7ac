// Reads rows of the system catalogs.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <access/genam.h>
#include <access/htup_details.h>
#include <access/table.h>
#include <catalog/pg_proc.h>
#include <utils/builtins.h>
#include <utils/fmgroids.h>
#include <utils/rel.h>
#include <utils/syscache.h>
}

namespace schottky::pg {

template <class Form>
const Form& form(HeapTuple row) {
  return *reinterpret_cast<const Form*>(GETSTRUCT(row));
}

// Calls visit(relation, row) for each row that matches. `index` may be InvalidOid.
template <class Visit>
void scan_catalog(Oid catalog, Oid index, std::span<ScanKeyData> keys, Visit visit,
                  Snapshot snapshot = nullptr) {
  Relation relation = table_open(catalog, AccessShareLock);
  SysScanDesc scan = systable_beginscan(relation, index, OidIsValid(index), snapshot,
                                        static_cast<int>(keys.size()), keys.data());
  while (HeapTuple row = systable_getnext(scan)) visit(relation, row);
  systable_endscan(scan);
  table_close(relation, AccessShareLock);
}

// A text column of a row that is being scanned, or nullptr for NULL.
inline char* text_in(Relation relation, HeapTuple row, AttrNumber column) {
  bool is_null = false;
  const Datum value = heap_getattr(row, column, RelationGetDescr(relation), &is_null);
  return is_null ? nullptr : TextDatumGetCString(value);
}

inline ScanKeyData oid_key(AttrNumber column, Oid value) {
  ScanKeyData key;
  ScanKeyInit(&key, column, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(value));
  return key;
}

// Release the row with ReleaseSysCache.
inline HeapTuple find_cached(SysCacheIdentifier cache, Oid key) {
  HeapTuple row = SearchSysCache1(cache, ObjectIdGetDatum(key));
  if (row == nullptr) elog(ERROR, "cache lookup failed for object %u in cache %d", key, cache);
  return row;
}

// A copy of a row's fixed-size columns.
template <class Form>
Form cached_row(SysCacheIdentifier cache, Oid key) {
  HeapTuple row = find_cached(cache, key);
  Form copy{};
  std::memcpy(&copy, GETSTRUCT(row),
              std::min<size_t>(sizeof copy, row->t_len - row->t_data->t_hoff));
  ReleaseSysCache(row);
  return copy;
}

// A text column of a row, or nullptr for NULL.
inline char* cached_text(SysCacheIdentifier cache, Oid key, AttrNumber column) {
  HeapTuple row = find_cached(cache, key);
  bool is_null = false;
  const Datum value = SysCacheGetAttr(cache, row, column, &is_null);
  char* copy = is_null ? nullptr : TextDatumGetCString(value);
  ReleaseSysCache(row);
  return copy;
}

// A pg_node_tree column of a row from the cache, which it releases. nullptr for NULL or for no row.
inline Node* tree_in_cached(HeapTuple row, SysCacheIdentifier cache, AttrNumber column) {
  if (row == nullptr) return nullptr;
  bool is_null = false;
  const Datum value = SysCacheGetAttr(cache, row, column, &is_null);
  const char* tree = is_null ? nullptr : TextDatumGetCString(value);
  ReleaseSysCache(row);
  return tree == nullptr ? nullptr : static_cast<Node*>(stringToNode(tree));
}

inline Node* cached_tree(SysCacheIdentifier cache, Oid key, AttrNumber column) {
  return tree_in_cached(SearchSysCache1(cache, ObjectIdGetDatum(key)), cache, column);
}

inline bool exists(SysCacheIdentifier cache, Oid key) {
  return SearchSysCacheExists1(cache, ObjectIdGetDatum(key));
}

// InvalidOid if there is none.
inline Oid find_function(const char* name, Oid schema, std::span<const Oid> argument_types) {
  oidvector* types = buildoidvector(argument_types.data(), static_cast<int>(argument_types.size()));
  return GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(name),
                         PointerGetDatum(types), ObjectIdGetDatum(schema));
}

}  // namespace schottky::pg
