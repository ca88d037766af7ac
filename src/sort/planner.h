// Offers Schottky Sort to the planner.
#pragma once

namespace schottky::sort {

// Registers the node, its planner hook and schottky.enable_sort. Call it once, on loading.
void install();

}  // namespace schottky::sort
