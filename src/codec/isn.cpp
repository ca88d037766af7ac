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
  void encode(Writer& out, Datum value) override { kind::Int64::write(out, DatumGetInt64(value)); }

  // Each type takes thirteen digits, and checks their prefix and their check digit.
  Datum decode(Reader& in) override {
    constexpr uint64_t kLargest = 9'999'999'999'999;
    constexpr const char* kInvalid = "a product number is invalid";
    const auto stored = static_cast<uint64_t>(kind::Int64::read(in));
    in.require(stored >> 1 <= kLargest, kInvalid);
    char* text = psprintf("%013llu%s", static_cast<unsigned long long>(stored >> 1),
                          (stored & 1) != 0 ? "!" : "");
    in.require(input_.parse(in, text) == stored, kInvalid);
    return stored;
  }

  TypeInput input_;
};

}  // namespace

Codec* make_isn(Resolver&, const Type& type) { return pg::make<Isn>(type.oid); }

}  // namespace schottky::codec
