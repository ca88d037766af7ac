// A shape is a hash of the definitions and settings that a followed query depends on.
#pragma once

#include "pg/object_set.h"

extern "C" {
#include <utils/syscache.h>
}

namespace schottky {

// Hashes which versions of catalog rows are current, since any DDL writes a new one.
class Shape {
 public:
  uint64 hash() const { return hash_; }

  void add_text(const char* text);
  void add_setting(const char* name);
  // The roles and the search path.
  void add_session();
  // Each of these three adds what the object is made of, too.
  void add_relation(Oid relation);
  void add_type(Oid type);
  void add_function(Oid function);

 private:
  bool is_first_visit(Oid catalog, Oid object);
  void add_number(uint32 number);
  void add_version(HeapTuple row);
  bool add_object(SysCacheIdentifier cache, Oid object);
  void add_dependencies(Oid function);
  void add_json_cast(Oid type);
  void add_text_search();
  void add_all_definitions();
  bool add_if_reachable(HeapTuple row, Oid schema);

  uint64 hash_ = 0;
  pg::ObjectSet seen_;
  bool has_text_search_ = false;
  bool has_all_definitions_ = false;
};

}  // namespace schottky
