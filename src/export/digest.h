// Counts and hashes rows. That is how a later run knows that it wrote all that it would replace.
#pragma once

#include <openssl/evp.h>

#include <cstdint>
#include <memory>
#include <string>

#include "export/row.h"

namespace schottky::exporter {

struct Contents {
  std::uint64_t rows = 0;
  std::string sha256;  // In hex.

  bool operator==(const Contents&) const = default;
};

// SHA-256 of each key and value in turn, each after its length in four big-endian bytes.
class Digest {
 public:
  Digest();
  void add(const Row& row);
  Contents finish();

 private:
  void flush();

  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_;
  std::string pending_;
  std::uint64_t rows_ = 0;
};

Contents digest(Cursor& rows);

}  // namespace schottky::exporter
