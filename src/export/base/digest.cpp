// Counts rows and hashes them.
#include "export/base/digest.h"

#include <openssl/sha.h>

#include "export/base/interrupt.h"
#include "export/base/text.h"

namespace schottky::exporter {
namespace {

void check(bool succeeded) {
  if (!succeeded) throw Error("OpenSSL could not compute SHA-256");
}

}  // namespace

Digest::Digest()
    : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free), rows_([this](std::string_view chunk) {
        check(EVP_DigestUpdate(context_.get(), chunk.data(), chunk.size()) == 1);
      }) {
  check(context_ && EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) == 1);
}

void Digest::add(const Row& row) {
  rows_.add(row);
  ++count_;
}

Contents Digest::finish() {
  rows_.finish();
  std::string hash(SHA256_DIGEST_LENGTH, '\0');
  auto* bytes = reinterpret_cast<unsigned char*>(hash.data());
  check(EVP_DigestFinal_ex(context_.get(), bytes, nullptr) == 1);
  return {count_, to_hex(hash)};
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
