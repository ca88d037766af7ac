// Puts Schottky Sort in the place of the server's Sort.
#pragma once

namespace schottky::sort {

// Registers the node, its hooks and its settings. Call it once, on loading.
void install();

}  // namespace schottky::sort
