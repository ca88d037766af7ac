// The one failure of a file that --force can overcome.
#pragma once

#include "export/base/error.h"

namespace schottky::exporter {

// A line that is not hex or is out of order.
struct DamagedLine : Error {
  using Error::Error;
};

}  // namespace schottky::exporter
