// The fingerprint that the server gives a descriptor's contents.
#pragma once

#include "descriptor.h"

namespace schottky::library {

// `fields` must have been made from `descriptor`, which checks its members.
std::string fingerprint_of(const Json& descriptor, std::span<const Field> fields);

}  // namespace schottky::library
