// Counts and hashes rows. That is how a later run knows that it wrote all that it would replace.
#pragma once

#include <openssl/evp.h>

#include <cstdint>
#include <memory>
#include <string>

#include "export/base/handoff.h"

namespace schottky::exporter {

struct Contents {
  std::uint64_t rows = 0;
  std::string sha256;  // In hex.

  bool operator==(const Contents&) const = default;
};

// The SHA-256 of the rows as Handoff lays them out. Stored manifests depend on that layout.
class Digest {
 public:
  Digest();
  void add(const Row& row);
  Contents finish();

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_;
  std::uint64_t count_ = 0;
  Handoff rows_;
};

Contents digest(Cursor& rows);

}  // namespace schottky::exporter
