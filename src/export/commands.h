// The program's jobs. Each makes its own connections, and returns the exit status.
#pragma once

#include "export/options.h"

namespace schottky::exporter {

int run_export(Options& options);
int run_follow(Options& options);
int run_drop_slot(Options& options);
int run_check(Options& options);
int run_scan(Options& options);
int run_json_scan(Options& options);

}  // namespace schottky::exporter
