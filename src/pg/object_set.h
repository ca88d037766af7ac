// The objects that a walk over the catalogs has reached, so that it visits each of them once.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <catalog/objectaddress.h>
#include <utils/hsearch.h>
}

namespace schottky::pg {

// It lasts as long as the memory context that it was made in.
class ObjectSet {
 public:
  ObjectSet() {
    HASHCTL layout = {};
    layout.keysize = layout.entrysize = sizeof(ObjectAddress);
    layout.hcxt = CurrentMemoryContext;
    table_ = hash_create("schottky objects", 64, &layout, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
  }

  // Returns the set's own copy, or nullptr if it had the object already.
  ObjectAddress* add(const ObjectAddress& object) {
    bool is_known = false;
    void* entry = hash_search(table_, &object, HASH_ENTER, &is_known);
    return is_known ? nullptr : static_cast<ObjectAddress*>(entry);
  }

 private:
  HTAB* table_;
};

}  // namespace schottky::pg
