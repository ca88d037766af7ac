#include "premises/premise.h"

extern "C" {
#include <catalog/namespace.h>
#include <catalog/pg_type.h>
#include <common/hashfn.h>
#include <mb/pg_wchar.h>
#include <storage/lock.h>
#include <utils/inval.h>
#include <utils/lsyscache.h>
#include <utils/snapmgr.h>
}

#include "locale/case_folding.h"
#include "locale/collation.h"
#include "pg/catalog.h"
#include "pg/compat.h"

namespace schottky::premises {
namespace {

using locale::Collation;

constexpr const char* kCaseFoldingSubject = "lower case";
constexpr std::string_view kTypeLead = "type ";

// Opening every collation would take seconds, so only those of the subject's locale are opened.
std::optional<Premise> collation_of_subject(std::string_view subject) {
  List* candidates = list_make1_oid(DEFAULT_COLLATION_OID);
  pg::scan_catalog(CollationRelationId, InvalidOid, {}, [&](Relation catalog, HeapTuple row) {
    const auto& collation = pg::form<FormData_pg_collation>(row);
    if (collation.collencoding != -1 && collation.collencoding != GetDatabaseEncoding()) return;
    const auto& [libc_column, other_column, rules] = pg::kLocaleOfCollation;
    const char* name = pg::text_in(
        catalog, row, collation.collprovider == COLLPROVIDER_LIBC ? libc_column : other_column);
    if (name == nullptr) return;
    const char* lead = psprintf("%s %s", collprovider_name(collation.collprovider), name);
    if (subject == lead || subject.starts_with(psprintf("%s ", lead))) {
      candidates = lappend_oid(candidates, collation.oid);
    }
  });
  for (const Oid candidate : pg::oids(candidates)) {
    if (subject == Collation::get(candidate).identity()) return Premise::of_collation(candidate);
  }
  return std::nullopt;
}

// The server locks whole objects, with a sub-ID of 0, so this tag is ours alone.
bool lock(const Premise& premise, LOCKMODE mode, bool wait) {
  LOCKTAG tag;
  if (premise.is_type()) {
    SET_LOCKTAG_OBJECT(tag, MyDatabaseId, TypeRelationId, premise.oid, 1);
  } else {
    const char* subject = premise.subject();
    SET_LOCKTAG_OBJECT(tag, MyDatabaseId, CollationRelationId,
                       string_hash(subject, std::strlen(subject) + 1), 1);
  }
  if (LockAcquire(&tag, mode, false, !wait) == LOCKACQUIRE_NOT_AVAIL) return false;
  AcceptInvalidationMessages();
  return true;
}

}  // namespace

// C.UTF-8 has weights in glibc 2.28 and none from 2.35, so bytewise today is not bytewise for good.
std::optional<Premise> Premise::of_collation(Oid collation) {
  const Collation& opened = Collation::get(collation);
  const std::string_view name = opened.locale();
  const bool from_libc =
      std::string_view(opened.provider()) == "libc" && name != "C" && name != "POSIX";
  if (opened.bytewise() && !from_libc) return std::nullopt;
  return Premise{Kind::kCollation, collation};
}

std::optional<Premise> Premise::of_type(Oid type) {
  switch (get_typtype(type)) {
    case TYPTYPE_ENUM: return Premise{Kind::kEnum, type};
    case TYPTYPE_COMPOSITE: return Premise{Kind::kComposite, type};
    default: return std::nullopt;
  }
}

std::optional<Premise> Premise::of_subject(const char* subject) {
  const std::string_view text = subject;
  if (text == kCaseFoldingSubject) return Premise{Kind::kCaseFolding, InvalidOid};
  if (text.starts_with(kTypeLead)) return of_type(atooid(subject + kTypeLead.size()));
  return collation_of_subject(text);
}

bool Premise::is_among(const List* premises) const {
  for (const Premise* other : pg::each<Premise>(premises)) {
    if (*other == *this) return true;
    const bool both_collations = kind == Kind::kCollation && other->kind == kind;
    if (both_collations && std::strcmp(subject(), other->subject()) == 0) return true;
  }
  return false;
}

bool Premise::exists() const { return !is_type() || pg::exists(TYPEOID, oid); }

bool Premise::is_temporary() const {
  return is_type() &&
         isAnyTempNamespace(pg::cached_row<FormData_pg_type>(TYPEOID, oid).typnamespace);
}

const char* Premise::subject() const {
  switch (kind) {
    case Kind::kCollation: return Collation::get(oid).identity();
    case Kind::kCaseFolding: return kCaseFoldingSubject;
    default: return psprintf("%s%u", kTypeLead.data(), oid);
  }
}

State Premise::state() const {
  if (is_type()) InvalidateCatalogSnapshot();
  switch (kind) {
    case Kind::kCollation: return State(Collation::get(oid).behaviour());
    case Kind::kCaseFolding: return State(locale::case_folding_behaviour());
    case Kind::kEnum: return State(enum_labels(oid, nullptr));
    default: return State(columns_of(oid, nullptr));
  }
}

const char* Premise::describe() const {
  switch (kind) {
    case Kind::kCollation: {
      const char* name = get_collation_name(oid);
      return psprintf("collation \"%s\" (%s)", name == nullptr ? "" : name, subject());
    }
    case Kind::kCaseFolding: return "the lower-casing of citext";
    default:
      return psprintf("%stype %s", kind == Kind::kEnum ? "enum " : "",
                      format_type_extended(oid, -1, FORMAT_TYPE_ALLOW_INVALID));
  }
}

const char* Premise::explain_change() const {
  switch (kind) {
    case Kind::kCollation: return psprintf("The weights of %s have changed.", describe());
    case Kind::kCaseFolding: return "The database's rules for lower-casing citext have changed.";
    case Kind::kEnum: return psprintf("Labels of %s have moved.", describe());
    default: return psprintf("The columns of %s have changed.", describe());
  }
}

void Premise::hold() const { lock(*this, ShareLock, true); }
bool Premise::try_to_hold() const { return lock(*this, ShareLock, false); }
void Premise::hold_for_change() const { lock(*this, ExclusiveLock, true); }

}  // namespace schottky::premises
