// Finds the premises of the keys that a stored expression computes, without running any of it.
#pragma once

#include "codec/resolver.h"

namespace schottky::guard {

struct Findings {
  const List* premises = NIL;         // of premises::Premise
  bool opaque = false;                // it may rest on more, as through a function kept as text
  const List* types_passed_on = NIL;  // the OIDs of the types that such functions are given

  // `wanted` is a list of Premise.
  bool rests_on_any(const List* wanted) const;
  bool may_rest_on_any(const List* wanted) const { return opaque || rests_on_any(wanted); }
  // Whether a function that cannot be read is given values that hold the type.
  bool passes_on(const premises::Premise& type) const;
};

// Follows RETURN bodies, views, and the generated columns that a query reads. Under kInspect, it
// raises an error for a type that has no key.
Findings survey(Node* expression, codec::Purpose purpose = codec::Purpose::kSurvey);

// For other people's objects, which may be broken. One that raises an error is opaque.
Findings survey_leniently(Node* expression);

}  // namespace schottky::guard
