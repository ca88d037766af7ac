// Counts and hashes rows. That is how a later run knows that it wrote all that it would replace.
#pragma once

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>
#include <cstdint>
#include <memory>
#include <string>

#include "export/base/handoff.h"

namespace schottky::exporter {

// Stored manifests depend on both. Rows are hashed as Handoff lays them out.
enum class Checksum : std::uint8_t {
  kSha256,  // Of all rows in order.
  kSum,     // Of each row's RowHash, so that a row can be taken out again.
};

struct Contents {
  std::uint64_t rows = 0;
  Checksum kind = Checksum::kSha256;
  std::string sha256;  // In hex.
  std::uint64_t sum = 0;

  bool operator==(const Contents&) const = default;
};

class Sha256 {
 public:
  Sha256();
  Sha256& add(std::string_view bytes);

  // Returns the 32 bytes, and starts over.
  std::string_view finish();

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_;
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash_{};
};

// The first eight bytes of a row's SHA-256, as a big-endian number.
class RowHash {
 public:
  std::uint64_t operator()(const Row& row);

 private:
  Sha256 sha256_;
};

class Digest {
 public:
  explicit Digest(Checksum kind);
  void add(const Row& row);
  Contents finish();

 private:
  void consume(std::string_view chunk);

  Contents contents_;
  Sha256 sha256_;
  RowHash row_hash_;
  Handoff rows_;
};

Contents digest(Cursor& rows, Checksum kind);

}  // namespace schottky::exporter
