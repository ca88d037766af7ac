// The bodies of a definition's cursor functions. A token is base64url, with no padding, of:
//
//   the key | for each enum in it, its number of labels in 2 bytes | a check in 6 bytes
//
// The check is a hash of the key, of the definition's name, of the fields' names and layout, and of
// each enum's labels up to that number. So labels may be appended, and as they are known by their
// OIDs, renamed.
#include "fields/definition.h"

extern "C" {
#include <common/base64.h>
#include <common/hashfn.h>
#include <utils/builtins.h>
#include <utils/inval.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
#include <utils/syscache.h>
}

#include "fields/descriptor.h"
#include "premises/enum_labels.h"

namespace schottky {
namespace {

constexpr int kInvalidCursor = MAKE_SQLSTATE('2', '2', 'S', '0', '1');
constexpr size_t kCountSize = 2;
constexpr size_t kCheckSize = 6;

uint64 hash(ByteView bytes, uint64 seed) {
  return hash_bytes_extended(bytes.data(), static_cast<int>(bytes.size()), seed);
}

// All that a definition's checks depend on.
struct Scheme {
  Oid key_function;
  uint64 seed;
  std::span<std::span<uint64>> enums;  // element n of each is the hash of its first n labels

  size_t trailer_size() const { return enums.size() * kCountSize + kCheckSize; }
};

// Takes the labels out of the codec, so that its fingerprint does not depend on them.
void take_enums(codec::Codec& codec, pg::Vector<Oid>& enums) {
  if (std::string_view(codec.layout) == "enum") enums.push(codec.type.oid);
  codec.labels = {};
  for (codec::Codec* part : codec.parts) take_enums(*part, enums);
}

// The scheme, and nothing else, is allocated in `home`.
Scheme* make_scheme(Oid key_function, MemoryContext home) {
  const std::span<fields::FieldExpr> defined = fields::defined_fields(key_function);
  if (defined.empty()) {
    ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
            errmsg("function %u is not the key function of a definition", key_function),
            errhint("Make the definition again with schottky_define."));
  }
  // As for encoding, stored keys must not be stale: theirs would get today's check.
  codec::Resolver resolver(codec::Purpose::kEncode);
  const std::span<codec::Field> resolved = fields::resolve(resolver, defined);
  pg::Vector<Oid> enums;
  for (const codec::Field& field : resolved) take_enums(*field.codec, enums);

  // Only the fields' names tell "likes, id" from "views, id", and only the definition's name tells
  // "lower(title), id" from "lower(author), id".
  uint64 seed = hash(to_bytes(fields::fingerprint(resolved)), 0);
  seed = hash(to_bytes(get_func_name(key_function)), seed);
  for (const fields::FieldExpr& field : defined) seed = hash(to_bytes(field.name), seed);

  Scheme* scheme = pg::in_context(home, [&] {
    return pg::make<Scheme>(key_function, seed,
                            pg::make_array<std::span<uint64>>(enums.items().size()));
  });
  for (size_t i = 0; i < scheme->enums.size(); ++i) {
    const auto labels = premises::enum_labels(enums.items()[i]);
    const auto hashes =
        pg::in_context(home, [&] { return pg::make_array<uint64>(labels.size() + 1); });
    for (size_t n = 0; n < labels.size(); ++n) {
      hashes[n + 1] = hash_bytes_uint32_extended(labels[n].oid, hashes[n]);
    }
    scheme->enums[i] = hashes;
  }
  return scheme;
}

// Reading a definition takes about as long as reading a page of rows, so a backend keeps them.
struct {
  MemoryContext context = nullptr;
  List* schemes = NIL;
  bool outdated = false;
} known;

// Valid until the next call.
const Scheme& scheme_of(Oid key_function) {
  if (known.context == nullptr) {
    known.context =
        AllocSetContextCreate(TopMemoryContext, "schottky cursors", ALLOCSET_SMALL_SIZES);
    for (const int cache : {PROCOID, ENUMOID, ATTNUM}) {
      CacheRegisterSyscacheCallback(cache, [](Datum, int, uint32) { known.outdated = true; }, 0);
    }
  }
  if (std::exchange(known.outdated, false)) {
    known.schemes = NIL;
    MemoryContextReset(known.context);
  }
  for (const Scheme* scheme : pg::each<Scheme>(known.schemes)) {
    if (scheme->key_function == key_function) return *scheme;
  }
  Scheme* scheme = make_scheme(key_function, known.context);
  known.schemes = pg::in_context(known.context, [&] { return lappend(known.schemes, scheme); });
  return *scheme;
}

// Writes the check of a token whose other bytes are in place. False if an enum never had the
// number of labels that the token gives.
bool write_check(const Scheme& scheme, Buffer token) {
  uint64 seed = scheme.seed;
  const uint8_t* count = token.last(scheme.trailer_size()).data();
  for (const std::span<uint64> hashes : scheme.enums) {
    const size_t labels = hashes.size() - 1;
    const auto appended = static_cast<uint16_t>(labels - (count[0] << 8 | count[1]));
    if (appended > labels) return false;
    seed = hash_combine64(seed, hashes[labels - appended]);
    count += kCountSize;
  }
  uint64 check = hash(token.first(token.size() - kCheckSize), seed);
  for (uint8_t& byte : token.last(kCheckSize)) {
    byte = static_cast<uint8_t>(check);
    check >>= 8;
  }
  return true;
}

// The bytes of the server's base64 functions are char in some versions, and uint8 in others.
template <class From, class To>
size_t call(int (*convert)(const From*, int, To*, int), auto from, auto to) {
  return std::max(convert(reinterpret_cast<const From*>(from.data()), static_cast<int>(from.size()),
                          reinterpret_cast<To*>(to.data()), static_cast<int>(to.size())),
                  0);
}

text* to_base64url(ByteView bytes) {
  const size_t padded_size = (bytes.size() + 2) / 3 * 4;
  auto* result = static_cast<text*>(palloc(VARHDRSZ + padded_size));
  const std::span<char> letters(VARDATA(result), padded_size);
  call(pg_b64_encode, bytes, letters);
  for (char& letter : letters) letter = letter == '+' ? '-' : letter == '/' ? '_' : letter;
  SET_VARSIZE(result, VARHDRSZ + (bytes.size() * 4 + 2) / 3);
  return result;
}

// Empty if it is not base64 at all.
Buffer from_base64url(std::string_view letters) {
  const auto padded = pg::make_array<char>((letters.size() + 3) / 4 * 4);
  std::ranges::fill(padded, '=');
  std::ranges::transform(letters, padded.begin(), [](char letter) {
    return letter == '-' ? '+' : letter == '_' ? '/' : letter;
  });
  const Buffer bytes = pg::make_array<uint8_t>(padded.size() / 4 * 3);
  return bytes.first(call(pg_b64_decode, padded, bytes));
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  text = text.substr(0, text.find_last_not_of(kSpaces) + 1);
  return text.substr(std::min(text.find_first_not_of(kSpaces), text.size()));
}

}  // namespace

SQL_FUNCTION(schottky_cursor) {
  const ByteView key = pg::bytes_of(pg::detoast(PG_GETARG_DATUM(0)));
  const Scheme& scheme = scheme_of(PG_GETARG_OID(1));
  const size_t size = key.size() + scheme.trailer_size();
  std::array<uint8_t, 256> small;
  const Buffer token =
      size <= small.size() ? Buffer(small).first(size) : pg::make_array<uint8_t>(size);
  uint8_t* count = std::ranges::copy(key, token.data()).out;
  for (const std::span<uint64> hashes : scheme.enums) {
    *count++ = static_cast<uint8_t>((hashes.size() - 1) >> 8);
    *count++ = static_cast<uint8_t>(hashes.size() - 1);
  }
  write_check(scheme, token);
  return PointerGetDatum(to_base64url(token));
}

// A token is good if checking and spelling its contents anew gives the same letters.
SQL_FUNCTION(schottky_from_cursor) {
  const std::string_view given = trimmed(to_text(pg::bytes_of(pg::detoast(PG_GETARG_DATUM(0)))));
  const Scheme& scheme = scheme_of(PG_GETARG_OID(1));
  const Buffer token = from_base64url(given);
  if (token.size() < scheme.trailer_size() || !write_check(scheme, token) ||
      to_text(pg::bytes_of(to_base64url(token))) != given) {
    ereport(ERROR, errcode(kInvalidCursor),
            errmsg("invalid cursor for definition \"%s\"", get_func_name(scheme.key_function)),
            errdetail("It is damaged, is of another order, or was made before the keys changed."),
            errhint("Start again from the first page."));
  }
  return PointerGetDatum(pg::make_varlena(token.first(token.size() - scheme.trailer_size())));
}

}  // namespace schottky
