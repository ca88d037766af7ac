// A stream to a Valkey server over TCP, TLS or a unix socket, whose waits can be interrupted.
// hiredis's own sockets wait on through signals, and most packages of it lack TLS.
#pragma once

#include <openssl/bio.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "export/stores/valkey_address.h"

namespace schottky::exporter::valkey {

struct Disconnected : Outage {
  using Outage::Outage;
};

class Socket {
 public:
  explicit Socket(const Address& address);

  // "Valkey at HOST:PORT".
  const std::string& name() const { return name_; }

  // Each waits until it can move some bytes, and returns how many it did.
  std::size_t read(std::span<char> buffer);
  std::size_t write(std::string_view bytes);

 private:
  void connect(const Address& address);
  int try_connect(const BIO_ADDRINFO* candidate);
  void start_tls(const Address& address);
  bool wait_until_ready(short events, int seconds) const;
  template <typename Step>
  int complete(Step step);

  std::string name_;
  int descriptor_ = -1;  // stream_ closes it.
  std::unique_ptr<BIO, decltype(&BIO_free_all)> stream_{nullptr, BIO_free_all};
};

}  // namespace schottky::exporter::valkey
