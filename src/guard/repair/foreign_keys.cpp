#include "guard/repair/foreign_keys.h"

extern "C" {
#include <catalog/objectaddress.h>
#include <catalog/partition.h>
#include <catalog/pg_constraint.h>
#include <catalog/pg_depend.h>
#include <catalog/pg_inherits.h>
#include <utils/lsyscache.h>
}

#include "pg/catalog.h"

namespace schottky::guard {
namespace {

// One pair of columns of a foreign key.
struct Tie {
  TableColumn referring;
  TableColumn referred;
};

TableColumn same_column_in(Oid relative, TableColumn column) {
  return {relative, get_attnum(relative, get_attname(column.table, column.number, false))};
}

// Partitions have copies of their parent's foreign keys, which are left out.
void add_ties_of_constraint(pg::Vector<Tie>& ties, Oid constraint) {
  HeapTuple row = SearchSysCache1(CONSTROID, ObjectIdGetDatum(constraint));
  if (row == nullptr) return;
  const auto& key = pg::form<FormData_pg_constraint>(row);
  if (key.contype == CONSTRAINT_FOREIGN && !OidIsValid(key.conparentid)) {
    int count = 0;
    std::array<AttrNumber, INDEX_MAX_KEYS> referring;
    std::array<AttrNumber, INDEX_MAX_KEYS> referred;
    DeconstructFkConstraintRow(row, &count, referring.data(), referred.data(), nullptr, nullptr,
                               nullptr, nullptr, nullptr);
    for (int i = 0; i < count; ++i) {
      ties.push({{key.conrelid, referring[i]}, {key.confrelid, referred[i]}});
    }
  }
  ReleaseSysCache(row);
}

std::span<Tie> ties_of_table(Oid table) {
  pg::Vector<Tie> ties;
  List* constraints = NIL;
  std::array keys = {pg::oid_key(Anum_pg_depend_refclassid, RelationRelationId),
                     pg::oid_key(Anum_pg_depend_refobjid, table)};
  pg::scan_catalog(DependRelationId, DependReferenceIndexId, keys, [&](Relation, HeapTuple row) {
    const auto& dependency = pg::form<FormData_pg_depend>(row);
    if (dependency.classid != ConstraintRelationId) return;
    constraints = list_append_unique_oid(constraints, dependency.objid);
  });
  for (const Oid constraint : pg::oids(constraints)) add_ties_of_constraint(ties, constraint);
  return ties.items();
}

class Family {
 public:
  List* around(TableColumn start) {
    add(start);
    for (const TiedColumn* member : pg::each<TiedColumn>(members_)) follow_ties(*member);
    return list_length(members_) > 1 ? members_ : NIL;
  }

 private:
  void add(TableColumn column) {
    for (const TiedColumn* member : pg::each<TiedColumn>(members_)) {
      if (member->column == column) return;
    }
    const bool generated = get_attgenerated(column.table, column.number) != '\0';
    members_ = lappend(members_, pg::make<TiedColumn>(column, generated, translation_));
  }

  void add_leaves(TableColumn column) {
    for (const Oid leaf : pg::oids(leaves_of(column.table))) add(same_column_in(leaf, column));
  }

  void follow_ties(const TiedColumn& member) {
    const auto [table, number] = member.column;
    List* relatives = get_rel_relispartition(table) ? get_partition_ancestors(table) : NIL;
    bool refers = false;
    for (const Oid relative : pg::oids(lcons_oid(table, relatives))) {
      const TableColumn column = same_column_in(relative, member.column);
      for (const auto& [referring, referred] : ties_of_table(relative)) {
        if (referring == column) add_leaves(referred);
        if (referred == column) add_leaves(referring);
        refers = refers || referring == column;
      }
    }
    // A plain column at the top may hold keys that no generated column has.
    if ((!member.generated && !refers) || get_typlen(get_atttype(table, number)) != -1) {
      const ObjectAddress address = {RelationRelationId, table, number};
      translation_->pin(getObjectDescription(&address, false));
    }
  }

  List* members_ = NIL;
  Translation* translation_ = pg::make<Translation>();
};

}  // namespace

List* family_of(TableColumn column) { return Family().around(column); }

List* leaves_of(Oid relation) {
  if (get_rel_relkind(relation) != RELKIND_PARTITIONED_TABLE) return list_make1_oid(relation);
  List* leaves = NIL;
  for (const Oid part : pg::oids(find_all_inheritors(relation, NoLock, nullptr))) {
    if (get_rel_relkind(part) == RELKIND_RELATION) leaves = lappend_oid(leaves, part);
  }
  return leaves;
}

}  // namespace schottky::guard
