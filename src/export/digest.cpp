// Counts and hashes rows.
#include "export/digest.h"

#include <arpa/inet.h>
#include <openssl/sha.h>

#include "export/interrupt.h"
#include "export/text.h"

namespace schottky::exporter {
namespace {

// A call into OpenSSL costs more than hashing a small row.
constexpr std::size_t kChunkSize = 16 << 10;

void check(bool succeeded) {
  if (!succeeded) throw Error("OpenSSL could not compute SHA-256");
}

}  // namespace

Digest::Digest() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  check(context_ && EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) == 1);
}

void Digest::add(const Row& row) {
  for (const std::string_view part : {row.key, row.value}) {
    const std::uint32_t length = htonl(part.size());
    pending_.append(reinterpret_cast<const char*>(&length), sizeof length).append(part);
  }
  ++rows_;
  if (pending_.size() >= kChunkSize) flush();
}

void Digest::flush() {
  check(EVP_DigestUpdate(context_.get(), pending_.data(), pending_.size()) == 1);
  pending_.clear();
}

Contents Digest::finish() {
  flush();
  std::string hash(SHA256_DIGEST_LENGTH, '\0');
  auto* bytes = reinterpret_cast<unsigned char*>(hash.data());
  check(EVP_DigestFinal_ex(context_.get(), bytes, nullptr) == 1);
  return {rows_, to_hex(hash)};
}

Contents digest(Cursor& rows) {
  Digest sum;
  while (const auto row = rows.next()) {
    check_for_interrupt();
    sum.add(*row);
  }
  return sum.finish();
}

}  // namespace schottky::exporter
