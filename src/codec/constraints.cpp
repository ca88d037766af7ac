// Holds decoded values to their typmods and domains.
#include "codec/families.h"

extern "C" {
#include <catalog/pg_collation.h>
#include <executor/executor.h>
#include <parser/parse_coerce.h>
#include <utils/lsyscache.h>
#include <utils/typcache.h>
}

namespace schottky::codec {
namespace {

class Checked : public Codec {
 public:
  explicit Checked(Codec* inner) : Codec(*inner), inner_(inner) {}

 protected:
  Datum decode_unchecked(Reader& in) { return inner_->decode(in); }

 private:
  void encode(Writer& out, Datum value) override { inner_->encode(out, value); }

  Codec* inner_;
};

// A typmod may restore what the key dropped, such as scale or padding, but not change the value.
class WithTypmod final : public Checked {
 public:
  WithTypmod(Codec* inner, const Type& type, Oid coercion)
      : Checked(inner),
        typmod_(type.typmod),
        comparison_(&lookup_type_cache(type.oid, TYPECACHE_CMP_PROC_FINFO)->cmp_proc_finfo) {
    fmgr_info(coercion, &coercion_);
  }

 private:
  Datum decode(Reader& in) override {
    const Datum value = decode_unchecked(in);
    const Datum fitted =
        FunctionCall3(&coercion_, value, Int32GetDatum(typmod_), BoolGetDatum(false));
    in.require(fitted == value || DatumGetInt32(FunctionCall2Coll(comparison_, C_COLLATION_OID,
                                                                  value, fitted)) == 0,
               "the column's length or precision would change the value");
    return fitted;
  }

  int32 typmod_;
  FmgrInfo* comparison_;
  FmgrInfo coercion_ = {};
};

// Runs the server's own cast to the domain. domain_check() would want a binary input function,
// which the isn types lack.
class WithDomain final : public Checked {
 public:
  WithDomain(Codec* inner, Oid domain) : Checked(inner), context_(CreateStandaloneExprContext()) {
    auto* value = makeNode(CaseTestExpr);
    value->typeId = getBaseType(domain);
    value->typeMod = -1;
    auto* cast = makeNode(CoerceToDomain);
    cast->arg = &value->xpr;
    cast->resulttype = domain;
    cast_ = ExecInitExpr(&cast->xpr, nullptr);
  }

 private:
  Datum decode(Reader& in) override { return check(decode_unchecked(in), false); }
  void check_null() override { check(0, true); }

  Datum check(Datum value, bool is_null) {
    context_->caseValue_datum = value;
    context_->caseValue_isNull = is_null;
    ExecEvalExprSwitchContext(cast_, context_, &is_null);
    ReScanExprContext(context_);
    return value;
  }

  ExprContext* context_;
  ExprState* cast_;
};

}  // namespace

Codec* with_typmod(Codec* codec, const Type& type) {
  Oid coercion = InvalidOid;
  // An array has handed its typmod to its elements.
  if (type.typmod < 0 || find_typmod_coercion_function(type.oid, &coercion) != COERCION_PATH_FUNC) {
    return codec;
  }
  return pg::make<WithTypmod>(codec, type, coercion);
}

Codec* with_domain(Codec* codec, Oid domain) { return pg::make<WithDomain>(codec, domain); }

}  // namespace schottky::codec
