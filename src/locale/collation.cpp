#include "locale/collation.h"

extern "C" {
#include <catalog/pg_collation.h>
#include <catalog/pg_database.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
}

#include "locale/weigher.h"
#include "pg/catalog.h"
#include "pg/compat.h"

namespace schottky::locale {
namespace {

using collation::Refusal;

const char* permanent(const char* text) { return MemoryContextStrdup(TopMemoryContext, text); }

}  // namespace

Collation::Collation(Oid oid) : oid_(oid) {
  const bool is_default = oid == DEFAULT_COLLATION_OID;
  const pg::LocaleColumns& columns = is_default ? pg::kLocaleOfDatabase : pg::kLocaleOfCollation;
  const auto setting = [&](AttrNumber column) {
    return is_default ? pg::cached_text(DATABASEOID, MyDatabaseId, column)
                      : pg::cached_text(COLLOID, oid, column);
  };

  const auto row = pg::cached_row<FormData_pg_collation>(COLLOID, oid);
  const char provider =
      is_default ? pg::cached_row<FormData_pg_database>(DATABASEOID, MyDatabaseId).datlocprovider
                 : row.collprovider;
  const char* rules = columns.rules == 0 ? nullptr : setting(columns.rules);

  deterministic_ = row.collisdeterministic;
  provider_ = collprovider_name(provider);
  locale_ = permanent(
      setting(provider == COLLPROVIDER_LIBC ? columns.libc_locale : columns.other_locale));
  identity_ = permanent(rules == nullptr ? psprintf("%s %s", provider_, locale_)
                                         : psprintf("%s %s %s", provider_, locale_, rules));
  weigher_ = Weigher::open(oid);
}

Collation& Collation::get(Oid oid) {
  static List* known = NIL;
  for (Collation* collation : pg::each<Collation>(known)) {
    if (collation->oid_ == oid) return *collation;
  }
  if (!OidIsValid(oid)) {
    ereport(ERROR, errcode(ERRCODE_INDETERMINATE_COLLATION),
            errmsg("could not determine which collation to use for a key"),
            errhint("Wrap each collatable value in schottky_asc or schottky_desc, or add a COLLATE "
                    "clause."));
  }
  const Collation opened(oid);
  known =
      pg::in_context(TopMemoryContext, [&] { return lcons(pg::make<Collation>(opened), known); });
  return *static_cast<Collation*>(linitial(known));
}

const char* Collation::behaviour() {
  if (bytewise()) return "bytewise";
  if (behaviour_ == nullptr) {
    behaviour_ =
        permanent(psprintf("%016llx", static_cast<unsigned long long>(weigher_->behaviour())));
  }
  return behaviour_;
}

void Collation::require_usable() {
  if (bytewise() || tested_) return;
  const Refusal refusal = weigher_->self_test(oid_, deterministic_);
  if (refusal != Refusal::kNone) {
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("collation \"%s\" has no exact keys: %s", get_collation_name(oid_),
                   explain(refusal)),
            errhint("Use COLLATE \"C\" or an ICU collation with ordinary settings."));
  }
  tested_ = true;
}

ByteView Collation::sort_key(ByteView text) {
  // Enough for most text in one pass: neither library can go on where it ran out of room.
  constexpr size_t kUsualGrowth = 3;
  static std::array<uint8_t, 8192> small;

  if (text.size() > kMaxCollatedText) {
    ereport(
        ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
        errmsg("text is longer than the limit of %zu bytes for a collated key", kMaxCollatedText),
        errhint("Use COLLATE \"C\", or a prefix of the text."));
  }
  Buffer buffer = small;
  for (size_t needed = kUsualGrowth * text.size();;) {
    if (needed > buffer.size()) {
      buffer = {static_cast<uint8_t*>(palloc_extended(needed, MCXT_ALLOC_HUGE)), needed};
    }
    const auto [size, refusal] = weigher_->sort_key(to_text(text), buffer);
    if (refusal != Refusal::kNone) {
      ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
              errmsg("a string has no exact key under collation \"%s\": %s",
                     get_collation_name(oid_), explain(refusal)),
              errhint("Normalize or clean the text, or use a collation such as \"C\" or "
                      "\"und-x-icu\"."));
    }
    if (size <= buffer.size()) return buffer.first(size);
    if (buffer.data() != small.data()) pfree(buffer.data());
    needed = size;
  }
}

}  // namespace schottky::locale
