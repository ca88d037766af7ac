#include "guard/publications.h"

#include "pg/catalog.h"

extern "C" {
#include <catalog/dependency.h>
#include <catalog/pg_inherits.h>
#include <catalog/pg_publication.h>
#include <catalog/pg_publication_rel.h>
#include <commands/comment.h>
#include <miscadmin.h>
#include <utils/lsyscache.h>
}

#include "pg/locks.h"
#include "pg/replica_identity.h"

namespace schottky::guard {
namespace {

// schottky-export writes this comment. A name would not do, since users may choose a similar one.
constexpr std::string_view kFollowersComment = "made by schottky-export --follow";

// A list of OIDs.
List* publications_of_followers() {
  List* found = NIL;
  pg::scan_catalog(PublicationRelationId, InvalidOid, {}, [&](Relation, HeapTuple row) {
    const Oid publication = pg::form<FormData_pg_publication>(row).oid;
    const char* comment = GetComment(publication, PublicationRelationId, 0);
    if (comment != nullptr && comment == kFollowersComment) found = lappend_oid(found, publication);
  });
  return found;
}

// A list of OIDs. With no lock, find_all_inheritors would fail if one were dropped meanwhile.
List* partitions_of(Oid table) {
  List* partitions = NIL;
  std::array keys{pg::oid_key(Anum_pg_inherits_inhparent, table)};
  pg::scan_catalog(InheritsRelationId, InheritsParentIndexId, keys, [&](Relation, HeapTuple row) {
    const auto& link = pg::form<FormData_pg_inherits>(row);
    if (!link.inhdetachpending) partitions = lappend_oid(partitions, link.inhrelid);
  });
  return partitions;
}

bool refuses_writes(Oid relation) {
  check_stack_depth();
  const char kind = get_rel_relkind(relation);
  if (kind == RELKIND_PARTITIONED_TABLE) {
    return std::ranges::any_of(pg::oids(partitions_of(relation)), refuses_writes);
  }
  if (kind != RELKIND_RELATION || !pg::is_in_use(relation)) return false;
  Relation table = table_open(relation, NoLock);
  const bool refuses = !pg::has_publishable_identity(table);
  table_close(table, NoLock);
  return refuses;
}

void unpublish(Oid publication, Oid table) {
  // Its follower may be dropping it just now.
  LockDatabaseObject(PublicationRelationId, publication, 0, AccessExclusiveLock);
  const Oid membership = GetSysCacheOid2(PUBLICATIONRELMAP, Anum_pg_publication_rel_oid,
                                         ObjectIdGetDatum(table), ObjectIdGetDatum(publication));
  if (!OidIsValid(membership)) return;
  ereport(NOTICE,
          errmsg("removing table \"%s\" from publication \"%s\"", get_rel_name(table),
                 get_publication_name(publication, false)),
          errdetail("With no usable replica identity, a published table cannot be updated."),
          errhint("schottky-export --follow can follow it again once it has one."));
  const ObjectAddress address = {PublicationRelRelationId, membership, 0};
  performDeletion(&address, DROP_RESTRICT, PERFORM_DELETION_INTERNAL);
}

}  // namespace

void unpublish_unwritable_tables() {
  for (const Oid publication : pg::oids(publications_of_followers())) {
    for (const Oid table : pg::oids(GetPublicationRelations(publication, PUBLICATION_PART_ROOT))) {
      if (refuses_writes(table)) unpublish(publication, table);
    }
  }
}

}  // namespace schottky::guard
