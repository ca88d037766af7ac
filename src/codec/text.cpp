// text, varchar, bpchar, name and citext, under any collation.
#include "codec/families.h"

extern "C" {
#include <catalog/pg_collation.h>
}

#include "codec/pieces.h"
#include "kernel/strings.h"
#include "locale/case_folding.h"
#include "locale/collation.h"

namespace schottky::codec {
namespace {

// Each form says which characters of a datum take part in comparison, and makes a datum of them.
struct Text {
  static ByteView compared(Datum value) { return pg::bytes_of(pg::detoast(value)); }
  static Datum restore(Reader&, ByteView text) { return PointerGetDatum(pg::make_varlena(text)); }
};

struct BlankPadded {
  static ByteView compared(Datum value) {
    const ByteView text = Text::compared(value);
    return text.first(to_text(text).find_last_not_of(' ') + 1);
  }
  static Datum restore(Reader& in, ByteView text) {
    in.require(!to_text(text).ends_with(' '), "a bpchar ends with a space");
    return Text::restore(in, text);
  }
};

struct Identifier {
  static ByteView compared(Datum value) { return to_bytes(DatumGetCString(value)); }
  static Datum restore(Reader& in, ByteView text) {
    in.require(text.size() < NAMEDATALEN, "a name is too long");
    auto* name = pg::make<NameData>();
    std::ranges::copy(to_text(text), name->data);
    return NameGetDatum(name);
  }
};

struct CaseInsensitive {
  static ByteView compared(Datum value) { return locale::fold_case(Text::compared(value)); }
  static Datum restore(Reader& in, ByteView text) {
    in.require(std::ranges::equal(locale::fold_case(text), text), "a citext is not in lower case");
    return Text::restore(in, text);
  }
};

template <class Form>
class Bytewise final : public Codec {
  void encode(Writer& out, Datum value) override { kind::Bytes::write(out, Form::compared(value)); }
  Datum decode(Reader& in) override {
    return Form::restore(in, checked_text(in, kind::Bytes::read(in)));
  }
};

template <class Form>
class Collated final : public Codec {
  [[gnu::flatten]] void encode(Writer& out, Datum value) override {
    const ByteView text = Form::compared(value);
    const ByteView key = collation->sort_key(text);
    if (!collation->deterministic()) return kind::CollationKey::write(out, key);
    kind::CollatedString::write(out, {key, to_text(text)});
  }
  Datum decode(Reader& in) override {
    return Form::restore(in, checked_text(in, to_bytes(kind::CollatedString::read(in).text)));
  }
};

template <class Form>
Codec* make_string(Resolver& resolver, Oid collation_oid) {
  Collation& collation = resolver.collation(collation_oid);
  Codec* codec = collation.bytewise() ? static_cast<Codec*>(pg::make<Bytewise<Form>>())
                                      : pg::make<Collated<Form>>();
  codec->collation = &collation;
  if (std::is_same_v<Form, Text> && collation.bytewise()) codec->flat = Flat::bytes();
  if (!collation.deterministic()) {
    codec->undecodable = "Under a nondeterministic collation, different strings share one key.";
  }
  return codec;
}

}  // namespace

Codec* make_text(Resolver& resolver, const Type& type) {
  return make_string<Text>(resolver, type.collation);
}

Codec* make_bpchar(Resolver& resolver, const Type& type) {
  return make_string<BlankPadded>(resolver, type.collation);
}

Codec* make_name(Resolver& resolver, const Type& type) {
  return make_string<Identifier>(resolver, type.collation);
}

Codec* make_text_pattern(Resolver& resolver, const Type&) {
  return make_string<Text>(resolver, C_COLLATION_OID);
}

Codec* make_bpchar_pattern(Resolver& resolver, const Type&) {
  return make_string<BlankPadded>(resolver, C_COLLATION_OID);
}

Codec* make_citext(Resolver& resolver, const Type& type) {
  Codec* codec = make_string<CaseInsensitive>(resolver, type.collation);
  if (!codec->collation->deterministic()) {
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("type citext has no key under a nondeterministic collation"),
            errdetail("Its B-tree comparison then ties values that its = operator tells apart."),
            errhint("Cast the value to text, or use a deterministic collation."));
  }
  resolver.rely_on({Premise::Kind::kCaseFolding, InvalidOid});
  codec->folds_case = true;
  return codec;
}

}  // namespace schottky::codec
