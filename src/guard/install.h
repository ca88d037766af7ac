// Sets the guard's hooks when the library is loaded.
#pragma once

namespace schottky::guard {

void install();

}  // namespace schottky::guard
