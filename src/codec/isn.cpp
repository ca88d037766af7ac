// contrib's eight isn types: the stored integer, whose lowest bit marks the number as invalid.
#include "codec/families.h"

#include "codec/type_input.h"
#include "kernel/numbers.h"

namespace schottky::codec {
namespace {

class Isn final : public Codec {
 public:
  explicit Isn(Oid type) : input_(type) {}

 private:
  void encode(Writer& out, Datum value) override {
    kind::ProductNumber::write(out, {value >> 1, (value & 1) != 0});
  }

  // Each type takes thirteen digits, and checks their prefix and their check digit.
  Datum decode(Reader& in) override {
    const auto [digits, marked] = kind::ProductNumber::read(in);
    char* text = psprintf("%013llu%s", static_cast<unsigned long long>(digits), marked ? "!" : "");
    const Datum stored = input_.parse(in, text);
    in.require(stored >> 1 == digits && (stored & 1) == marked, kind::ProductNumber::kInvalid);
    return stored;
  }

  TypeInput input_;
};

}  // namespace

Codec* make_isn(Resolver&, const Type& type) { return pg::make<Isn>(type.oid); }

}  // namespace schottky::codec
