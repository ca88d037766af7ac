// What differs between PostgreSQL 15 and 18. No other file tests the server's version.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <access/nbtree.h>
#include <access/tableam.h>
#include <catalog/pg_collation.h>
#include <catalog/pg_database.h>
#include <catalog/pg_proc.h>
#include <commands/explain.h>
#include <executor/executor.h>
#include <nodes/nodeFuncs.h>
#include <nodes/pathnodes.h>
#include <utils/acl.h>
#include <utils/lsyscache.h>
#include <utils/rangetypes.h>
#include <utils/snapmgr.h>
#if PG_VERSION_NUM >= 170000
#include <common/unicode_version.h>
#endif
#if PG_VERSION_NUM >= 180000
#include <commands/explain_format.h>
#include <commands/explain_state.h>
#else
bool lc_collate_is_c(Oid collation);
#endif
}

namespace schottky::pg {

// Where a catalog keeps a collation's settings. 0 stands for a column that it lacks.
struct LocaleColumns {
  AttrNumber libc_locale;
  AttrNumber other_locale;
  AttrNumber rules;
};

#if PG_VERSION_NUM >= 170000
inline constexpr LocaleColumns kLocaleOfCollation = {
    Anum_pg_collation_collcollate, Anum_pg_collation_colllocale, Anum_pg_collation_collicurules};
inline constexpr LocaleColumns kLocaleOfDatabase = {
    Anum_pg_database_datcollate, Anum_pg_database_datlocale, Anum_pg_database_daticurules};
inline constexpr const char* kUnicodeVersion = PG_UNICODE_VERSION;
#elif PG_VERSION_NUM >= 160000
inline constexpr LocaleColumns kLocaleOfCollation = {
    Anum_pg_collation_collcollate, Anum_pg_collation_colliculocale, Anum_pg_collation_collicurules};
inline constexpr LocaleColumns kLocaleOfDatabase = {
    Anum_pg_database_datcollate, Anum_pg_database_daticulocale, Anum_pg_database_daticurules};
inline constexpr const char* kUnicodeVersion = nullptr;
#else
inline constexpr LocaleColumns kLocaleOfCollation = {Anum_pg_collation_collcollate,
                                                     Anum_pg_collation_colliculocale, 0};
inline constexpr LocaleColumns kLocaleOfDatabase = {Anum_pg_database_datcollate,
                                                    Anum_pg_database_daticulocale, 0};
inline constexpr const char* kUnicodeVersion = nullptr;
#endif

// Takes pg_newlocale_from_collation, whose header would bring in ICU's.
template <class Locale>
bool collates_as_c(Oid collation, [[maybe_unused]] Locale (*open)(Oid)) {
#if PG_VERSION_NUM >= 180000
  return open(collation)->collate_is_c;
#else
  return lc_collate_is_c(collation);
#endif
}

// A callback, as the server's tree walkers take it.
template <class Visited>
auto walker(bool (*callback)(Visited*, void*)) {
#if PG_VERSION_NUM >= 160000
  return callback;
#else
  return reinterpret_cast<bool (*)()>(reinterpret_cast<pg_funcptr_t>(callback));
#endif
}

inline auto mutator(Node* (*callback)(Node*, void*)) {
#if PG_VERSION_NUM >= 160000
  return callback;
#else
  return reinterpret_cast<Node* (*)()>(reinterpret_cast<pg_funcptr_t>(callback));
#endif
}

// The expressions behind the columns of a join or of a GROUP BY. NIL for other entries.
inline const List* computed_columns(const RangeTblEntry* entry) {
#if PG_VERSION_NUM >= 180000
  if (entry->rtekind == RTE_GROUP) return entry->groupexprs;
#endif
  return entry->rtekind == RTE_JOIN ? entry->joinaliasvars : NIL;
}

inline RangeType* make_range(TypeCacheEntry* type, RangeBound* lower, RangeBound* upper) {
#if PG_VERSION_NUM >= 160000
  return ::make_range(type, lower, upper, false, nullptr);
#else
  return ::make_range(type, lower, upper, false);
#endif
}

inline void run_to_end(QueryDesc* query) {
#if PG_VERSION_NUM >= 180000
  ExecutorRun(query, ForwardScanDirection, 0);
#else
  ExecutorRun(query, ForwardScanDirection, 0, true);
#endif
}

// Under the active snapshot. It makes no index entries.
inline void update_row(Relation table, ItemPointer place, TupleTableSlot* row) {
#if PG_VERSION_NUM >= 160000
  TU_UpdateIndexes indexes = TU_None;
#else
  bool indexes = false;
#endif
  simple_table_tuple_update(table, place, row, GetActiveSnapshot(), &indexes);
}

inline AclResult check_execute_privilege(Oid function) {
#if PG_VERSION_NUM >= 160000
  return object_aclcheck(ProcedureRelationId, function, GetUserId(), ACL_EXECUTE);
#else
  return pg_proc_aclcheck(function, GetUserId(), ACL_EXECUTE);
#endif
}

// The B-tree comparison function behind a valid ordering operator.
inline Oid comparison_behind(Oid ordering_operator) {
  Oid family = InvalidOid;
  Oid type = InvalidOid;
#if PG_VERSION_NUM >= 180000
  CompareType direction;
#else
  int16 direction;
#endif
  if (!get_ordering_op_properties(ordering_operator, &family, &type, &direction)) return InvalidOid;
  return get_opfamily_proc(family, type, type, BTORDER_PROC);
}

// Whether EXPLAIN writes a column with the name of its table.
inline bool qualifies_columns(const ExplainState* explain) {
#if PG_VERSION_NUM >= 180000
  return explain->rtable_size > 1 || explain->verbose;
#else
  return list_length(explain->rtable) > 1 || explain->verbose;
#endif
}

}  // namespace schottky::pg
