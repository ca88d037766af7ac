// Lets an index scan take its range from a bounds function that stands in FROM.
#pragma once

namespace schottky {

void install_span_planning();

}  // namespace schottky
