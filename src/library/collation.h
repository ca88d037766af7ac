// A descriptor's collation, opened from this machine's ICU or glibc when text is first encoded.
#pragma once

#include <memory>
#include <mutex>

#include "encoding.h"
#include "json.h"

namespace schottky::library {

class Collation {
 public:
  // `rules` is a string or a null.
  Collation(const Json& described, Json rules, Encoding encoding);
  ~Collation();

  bool bytewise() const { return bytewise_; }
  bool deterministic() const { return deterministic_; }

  // Not for a bytewise collation. The text is in the database's encoding, and the key is valid
  // until this thread's next call. Throws unless the local collation behaves as described.
  ByteView sort_key(ByteView text) const;

 private:
  class Local;

  Json described_;
  Json rules_;
  Encoding encoding_;
  bool bytewise_;
  bool deterministic_;
  mutable std::once_flag opened_;
  mutable std::unique_ptr<const Local> local_;
};

}  // namespace schottky::library
