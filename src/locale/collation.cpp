#include "locale/collation.h"

extern "C" {
#include <catalog/pg_collation.h>
#include <catalog/pg_database.h>
#include <mb/pg_wchar.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
}

#include "locale/primaries.h"
#include "locale/weigher.h"
#include "pg/catalog.h"
#include "pg/compat.h"

namespace schottky::locale {
namespace {

using collation::Refusal;
using collation::SortKey;

List* known = NIL;
std::array<uint8_t, 8192> small_key;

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

Collation* Collation::find_known(Oid oid) {
  for (Collation* collation : pg::each<Collation>(known)) {
    if (collation->oid_ == oid) return collation;
  }
  return nullptr;
}

Collation* Collation::find(Oid oid) {
  if (Collation* collation = find_known(oid)) return collation;
  return OidIsValid(oid) && Weigher::can_open(oid) ? &get(oid) : nullptr;
}

Collation& Collation::get(Oid oid) {
  if (Collation* collation = find_known(oid)) return *collation;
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

Refusal Collation::refusal() {
  if (bytewise()) return Refusal::kNone;
  if (!tested_) tested_ = weigher_->self_test(oid_, deterministic_);
  return *tested_;
}

void Collation::require_usable() {
  if (refusal() == Refusal::kNone) return;
  ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
          errmsg("collation \"%s\" has no exact keys: %s", get_collation_name(oid_),
                 explain(refusal())),
          errhint("Use COLLATE \"C\", or COLLATE \"und-x-icu\" if the server has ICU."));
}

Collation::Weighed Collation::weigh(ByteView text) {
  // Enough for most text in one pass: neither library can go on where it ran out of room.
  constexpr size_t kUsualGrowth = 3;

  if (text.size() > kMaxCollatedText) return {{}, Refusal::kTooLong};
  Buffer buffer = small_key;
  for (size_t needed = kUsualGrowth * text.size();;) {
    // One array or record may hold any number of slow strings.
    CHECK_FOR_INTERRUPTS();
    if (needed > buffer.size()) {
      buffer = {static_cast<uint8_t*>(palloc_extended(needed, MCXT_ALLOC_HUGE)), needed};
    }
    const auto [size, refusal] = weigher_->sort_key(to_text(text), buffer);
    if (refusal != Refusal::kNone) return {{}, refusal};
    if (size <= buffer.size()) return {buffer.first(size), refusal};
    if (buffer.data() != small_key.data()) pfree(buffer.data());
    needed = size;
  }
}

Collation::Weighed Collation::weigh_start(ByteView text, size_t size) {
  const SortKey key = weigher_->key_start(to_text(text), size, small_key);
  return {{small_key.data(), key.size}, key.refusal};
}

Primaries* Collation::primaries() {
  if (!primaries_) primaries_ = Primaries::open(*weigher_);
  return *primaries_;
}

ByteView Collation::sort_key(ByteView text) {
  const auto [key, refusal] = weigh(text);
  if (refusal == Refusal::kNone) [[likely]] {
    return key;
  }
  if (refusal == Refusal::kTooLong) {
    ereport(
        ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
        errmsg("text is longer than the limit of %zu bytes for a collated key", kMaxCollatedText),
        errhint("Use COLLATE \"C\", or a prefix of the text."));
  }
  const char* hint = way_out(text, refusal);
  ereport(ERROR,
          errcode(refusal == Refusal::kTooManyMarks ? ERRCODE_PROGRAM_LIMIT_EXCEEDED
                                                    : ERRCODE_FEATURE_NOT_SUPPORTED),
          errmsg("a string has no exact key under collation \"%s\": %s", get_collation_name(oid_),
                 explain(refusal)),
          errhint("%s", hint));
}

// "C" takes every string. "und-x-icu" has none of the settings under which ICU contradicts itself,
// and a string meets those refusals only after it has passed the limits.
const char* Collation::way_out(ByteView text, Refusal refusal) {
  if (refusal == Refusal::kUnorderedMarks && GetDatabaseEncoding() == PG_UTF8) {
    // The composed form may still be unordered, and the string may have a second fault.
    const Datum decomposed =
        DirectFunctionCall2(unicode_normalize_func, PointerGetDatum(pg::make_varlena(text)),
                            CStringGetTextDatum("NFD"));
    if (weigh(pg::bytes_of(pg::detoast(decomposed))).refusal == Refusal::kNone) {
      return "Pass normalize(the_text, NFD), or use COLLATE \"und-x-icu\".";
    }
  }
  switch (refusal) {
    case Refusal::kMarkAfterVariable:
    case Refusal::kMergeSeparator:
    case Refusal::kLooseMark:
    case Refusal::kUnorderedMarks:
    case Refusal::kNonAsciiDigit: return "Use COLLATE \"und-x-icu\", or remove such characters.";
    default: return "Use COLLATE \"C\", or remove such characters.";
  }
}

}  // namespace schottky::locale
