// First, since port.h redefines names that it declares.
#include <memory>

#include "locale/weigher.h"

// ICU's headers have C++ in them, so they come before the server's include them as C.
#include "collation/glibc.h"
#ifdef USE_ICU
#include <unicode/uchar.h>
#include <unicode/ucnv.h>

#include "collation/icu.h"
#include "locale/icu_parts.h"
#endif
#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif

extern "C" {
#include <catalog/pg_collation.h>
#include <mb/pg_wchar.h>
#include <utils/memutils.h>
#include <utils/pg_locale.h>
#include <utils/varlena.h>
}

#include "pg/compat.h"

namespace schottky::locale {
namespace {

using collation::Refusal;
using collation::SortKey;

int server_compare(std::string_view left, std::string_view right, Oid collation) {
  return varstr_cmp(left.data(), static_cast<int>(left.size()), right.data(),
                    static_cast<int>(right.size()), collation);
}

template <class T, class Handle>
T* make_permanent(Handle handle) {
  return new (MemoryContextAlloc(TopMemoryContext, sizeof(T))) T(handle);
}

class Glibc final : public Weigher {
 public:
  explicit Glibc(locale_t locale) : collator_(collation::GlibcCollator::borrow(locale)) {}

  bool bytewise() const { return collator_.bytewise(); }

  SortKey sort_key(std::string_view text, Buffer out) override {
    return collator_.sort_key(text, out, [] { CHECK_FOR_INTERRUPTS(); });
  }

  std::optional<size_t> own_primaries(std::string_view character, Buffer out) override {
    if (const auto [size, refusal] = sort_key(character, out);
        refusal != Refusal::kNone || size > out.size()) {
      return std::nullopt;
    }
    size_t size = 0;
    while (out[size] != collation::detail::kEndOfLevel) {
      size += collator_.walk().level(0).code().size(&out[size]);
    }
    return size;
  }
  bool list_contractions(void (*visit)(ByteView, void*), void* context) override {
    const collation::detail::GlibcTables& tables = collator_.walk().tables();
    return tables.codeset() == "UTF-8" &&
           tables.for_each_sequence([&](ByteView text) { visit(text, context); });
  }

  Refusal self_test(Oid collation, bool deterministic) override {
    return collator_.self_test(
        [=](std::string_view left, std::string_view right) {
          return server_compare(left, right, collation);
        },
        deterministic);
  }
  uint64_t behaviour() override { return collator_.behaviour(); }

 private:
  collation::GlibcCollator collator_;
};

#ifdef USE_ICU

// A server that was upgraded under this library has collators of another ICU. A UCollator is a C++
// object, so its first word tells which library's code it belongs to.
bool is_of_same_icu(const UCollator* from_server) {
  UErrorCode status = U_ZERO_ERROR;
  UCollator* own = ucol_open("", &status);
  const bool same = own != nullptr && std::memcmp(own, from_server, sizeof(void*)) == 0;
  ucol_close(own);
  return same;
}

const UCollator* require_same_icu(const UCollator* from_server) {
  if (!is_of_same_icu(from_server)) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("schottky is linked with ICU %s, which is not the server's ICU", U_ICU_VERSION),
            errhint("Build and install the extension again for this server."));
  }
  return from_server;
}

class Icu final : public Weigher {
 public:
  explicit Icu(const UCollator* collator)
      : collator_(collation::IcuCollator::borrow(require_same_icu(collator))) {
    UErrorCode status = U_ZERO_ERROR;
    has_hazards_ = collation::detail::IcuHazards::of(collator, status).any();
    if (GetDatabaseEncoding() == PG_UTF8) return;
    // The server converts with ICU's tables, which differ in places from its own.
    const char* encoding = get_encoding_name_for_icu(GetDatabaseEncoding());
    converter_ = encoding == nullptr ? nullptr : ucnv_open(encoding, &status);
    if (converter_ == nullptr) {
      ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
              errmsg("encoding \"%s\" is not supported by ICU", GetDatabaseEncodingName()),
              errhint("Use COLLATE \"C\"."));
    }
  }

  SortKey sort_key(std::string_view text, Buffer out) override {
    static std::array<char16_t, 2048> small;
    if (text.size() <= small.size()) return sort_key(text, out, small);
    auto* large = static_cast<char16_t*>(palloc(text.size() * sizeof(char16_t)));
    const SortKey key = sort_key(text, out, {large, text.size()});
    pfree(large);
    return key;
  }

  SortKey key_start(std::string_view text, size_t size, Buffer out) override {
    if (has_hazards_ || converter_ != nullptr) return Weigher::key_start(text, size, out);
    return icu_parts::key_start(collator_.handle(), text, out.first(size));
  }

  std::optional<size_t> own_primaries(std::string_view character, Buffer out) override {
    const auto [size, refusal] = sort_key(character, out);
    if (refusal != Refusal::kNone || size > out.size()) return std::nullopt;
    return icu_parts::own_primaries(collator_.handle(), character, out.first(size));
  }

  bool list_contractions(void (*visit)(ByteView, void*), void* context) override {
    return icu_parts::list_contractions(collator_.handle(), visit, context);
  }

  Refusal self_test(Oid collation, bool deterministic) override {
    return collator_.self_test(
        [=, this](std::string_view left, std::string_view right) -> std::optional<int> {
          ProbeBuffer left_buffer;
          ProbeBuffer right_buffer;
          if (!to_server(left, left_buffer) || !to_server(right, right_buffer)) return std::nullopt;
          return server_compare(left, right, collation);
        },
        deterministic);
  }

  uint64_t behaviour() override { return collator_.behaviour(); }

 private:
  static constexpr int kProbeRoom = 64;
  using ProbeBuffer = std::array<char, kProbeRoom>;

  SortKey sort_key(std::string_view text, Buffer out, std::span<char16_t> scratch) {
    if (converter_ == nullptr) return collator_.sort_key(text, out, scratch);
    UErrorCode status = U_ZERO_ERROR;
    const size_t size = ucnv_toUChars(converter_, scratch.data(), static_cast<int>(scratch.size()),
                                      text.data(), static_cast<int>(text.size()), &status);
    if (U_FAILURE(status)) return {0, Refusal::kIcuFailure};
    return collator_.sort_key({scratch.data(), size}, out);
  }

  // Converts a probe from UTF-8. Returns false if it does not come back the same.
  bool to_server(std::string_view& probe, ProbeBuffer& buffer) {
    if (converter_ == nullptr) return true;
    ProbeBuffer back;
    UErrorCode status = U_ZERO_ERROR;
    const int size = ucnv_fromAlgorithmic(converter_, UCNV_UTF8, buffer.data(), kProbeRoom,
                                          probe.data(), static_cast<int>(probe.size()), &status);
    const size_t back_size = ucnv_toAlgorithmic(UCNV_UTF8, converter_, back.data(), kProbeRoom,
                                                buffer.data(), size, &status);
    if (U_FAILURE(status) || probe != std::string_view(back.data(), back_size)) return false;
    probe = {buffer.data(), static_cast<size_t>(size)};
    return pg_verifymbstr(probe.data(), size, true);
  }

  collation::IcuCollator collator_;
  UConverter* converter_ = nullptr;
  bool has_hazards_ = false;
};

#endif  // USE_ICU

}  // namespace

Weigher* Weigher::open(Oid collation) {
  if (pg::collates_as_c(collation, pg_newlocale_from_collation)) return nullptr;
  const pg_locale_t locale = pg_newlocale_from_collation(collation);

#ifdef USE_ICU
  if (locale != nullptr && locale->provider == COLLPROVIDER_ICU) {
    return make_permanent<Icu>(locale->info.icu.ucol);
  }
#endif
  // Before 18, a libc database's default is the process's own locale.
  auto* glibc =
      make_permanent<Glibc>(locale == nullptr ? duplocale(LC_GLOBAL_LOCALE) : locale->info.lt);
  return glibc->bytewise() ? nullptr : glibc;
}

bool Weigher::can_open([[maybe_unused]] Oid collation) {
#ifdef USE_ICU
  if (pg::collates_as_c(collation, pg_newlocale_from_collation)) return true;
  const pg_locale_t locale = pg_newlocale_from_collation(collation);
  if (locale != nullptr && locale->provider == COLLPROVIDER_ICU) {
    return is_of_same_icu(locale->info.icu.ucol) &&
           is_encoding_supported_by_icu(GetDatabaseEncoding());
  }
#endif
  return true;
}

SortKey Weigher::key_start(std::string_view text, size_t /*size*/, Buffer out) {
  constexpr size_t kLongestText = 1024;
  const SortKey key = text.size() > kLongestText ? SortKey{SIZE_MAX} : sort_key(text, out);
  return key.size > out.size() ? SortKey{0, Refusal::kSmallScratch} : key;
}

LibraryVersions library_versions() {
  LibraryVersions versions = {};
#ifdef USE_ICU
  const auto spell = [](void (*get)(UVersionInfo)) {
    UVersionInfo version;
    get(version);
    return psprintf("%d.%d", version[0], version[1]);
  };
  versions.icu = spell(u_getVersion);
  versions.icu_unicode = spell(u_getUnicodeVersion);
#endif
#ifdef __GLIBC__
  versions.glibc = gnu_get_libc_version();
#endif
  return versions;
}

}  // namespace schottky::locale
