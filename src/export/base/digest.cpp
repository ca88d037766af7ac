// Counts rows and hashes them.
#include "export/base/digest.h"

#include "export/base/interrupt.h"
#include "export/base/text.h"
#include "export/base/wire.h"

namespace schottky::exporter {
namespace {

void check(bool succeeded) {
  if (!succeeded) throw Error("OpenSSL could not compute SHA-256");
}

}  // namespace

Sha256::Sha256() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  check(context_ && EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) == 1);
}

Sha256& Sha256::add(std::string_view bytes) {
  check(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1);
  return *this;
}

std::string_view Sha256::finish() {
  check(EVP_DigestFinal_ex(context_.get(), hash_.data(), nullptr) == 1 &&
        EVP_DigestInit_ex2(context_.get(), nullptr, nullptr) == 1);
  return {reinterpret_cast<const char*>(hash_.data()), hash_.size()};
}

std::uint64_t RowHash::operator()(const Row& row) {
  for (const std::string_view part : {row.key, row.value}) {
    sha256_.add(big_endian(static_cast<std::uint32_t>(part.size()))).add(part);
  }
  return WireReader(sha256_.finish()).number<std::uint64_t>();
}

Digest::Digest(Checksum kind) : rows_([this](std::string_view chunk) { consume(chunk); }) {
  contents_.kind = kind;
}

void Digest::add(const Row& row) {
  rows_.add(row);
  ++contents_.rows;
}

void Digest::consume(std::string_view chunk) {
  if (contents_.kind == Checksum::kSha256) {
    sha256_.add(chunk);
    return;
  }
  std::uint64_t sum = 0;
  while (!chunk.empty()) sum += row_hash_(Handoff::take_row(chunk));
  contents_.sum += sum;
}

Contents Digest::finish() {
  rows_.finish();
  if (contents_.kind == Checksum::kSha256) contents_.sha256 = to_hex(sha256_.finish());
  return contents_;
}

Contents digest(Cursor& rows, Checksum kind) {
  Digest sum(kind);
  while (const auto row = rows.next()) {
    check_for_interrupt();
    sum.add(*row);
  }
  return sum.finish();
}

}  // namespace schottky::exporter
