// Changes the server's settings for a while.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <utils/guc.h>
}

namespace schottky::pg {

struct Setting {
  const char* name;
  const char* value;
};

// For SQL that we write: every other name in it is qualified.
inline constexpr Setting kCatalogSearchPath = {"search_path", "pg_catalog, pg_temp"};

// Whatever work() itself sets is undone as well. After an error, the rollback does that.
template <class Work>
void with_settings(std::initializer_list<Setting> settings, Work work) {
  const int level = NewGUCNestLevel();
  for (const auto& [name, value] : settings) {
    set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
  }
  work();
  AtEOXact_GUC(false, level);
}

}  // namespace schottky::pg
