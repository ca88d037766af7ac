#include "guard/install.h"

namespace schottky::guard {

void install() {}

}  // namespace schottky::guard
