// contrib's ltree: a path of labels.
#include "codec/families.h"

#include "codec/pieces.h"
#include "codec/type_input.h"
#include "kernel/strings.h"

namespace schottky::codec {
namespace {

class Ltree final : public Codec {
 public:
  explicit Ltree(Oid type) : input_(type) {}

 private:
  // As stored: a 16-bit count, then each label after its 16-bit length, all MAXALIGNed.
  void encode(Writer& out, Datum value) override {
    const uint8_t* stored = pg::bytes_of(pg::detoast(value)).data();
    uint16_t count = 0;
    simd::load(count, stored);
    const uint8_t* label = stored + MAXALIGN(VARHDRSZ + sizeof count) - VARHDRSZ;
    out.escaped([&] {
      for (int i = 0; i < count; ++i) {
        uint16_t length = 0;
        simd::load(length, label);
        if (i > 0) out.byte(kind::kLabelSeparator);
        out.raw({label + sizeof length, length});
        label += MAXALIGN(sizeof length + length);
      }
    });
  }

  // Which characters a label may have depends on the version and the locale.
  Datum decode(Reader& in) override {
    const std::string_view joined = to_text(checked_text(in, kind::Bytes::read(in)));
    in.require(joined.find('.') == std::string_view::npos, "an ltree label has a dot");
    char* path = pnstrdup(joined.data(), joined.size());
    std::replace(path, path + joined.size(), char{kind::kLabelSeparator}, '.');
    return input_.parse(in, path);
  }

  TypeInput input_;
};

}  // namespace

Codec* make_ltree(Resolver&, const Type& type) { return pg::make<Ltree>(type.oid); }

}  // namespace schottky::codec
