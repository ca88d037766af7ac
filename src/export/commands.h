// The program's three jobs. Each returns the exit status.
#pragma once

#include <string>

#include "export/base/manifest.h"
#include "export/options.h"
#include "export/source/server.h"
#include "export/stores/store.h"

namespace schottky::exporter {

int run_export(Server& server, Store& store, const Options& options);
int run_check(Server& server, Store& store, Options& options);
int run_scan(Server& server, Store& store, const Options& options);

}  // namespace schottky::exporter
