// A stream to a Valkey server over TCP, TLS or a unix socket, whose waits can be interrupted.
#include "export/stores/valkey_socket.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <chrono>

#include "export/base/interrupt.h"

namespace schottky::exporter::valkey {
namespace {

constexpr int kConnectSeconds = 10;
constexpr int kReplySeconds = 60;
constexpr std::size_t kMaxWrite = 1 << 20;

// The first cause that OpenSSL has noted, or else the system's.
std::string last_failure() {
  const int system_code = errno;
  const char* remark = "";
  const unsigned long code = ERR_peek_error_data(&remark, nullptr);
  const char* reason = ERR_reason_error_string(code);
  if (ERR_SYSTEM_ERROR(code)) return std::strerror(ERR_GET_REASON(code));
  if (code != 0) return *remark != '\0' || reason == nullptr ? remark : reason;
  return system_code == 0 ? "the server closed it" : std::strerror(system_code);
}

}  // namespace

Socket::Socket(const Address& address) : name_("Valkey at " + address.server()) {
  connect(address);
  if (address.uses_tls) start_tls(address);
}

// Repeats a call on the stream for as long as it would block.
template <typename Step>
int Socket::complete(Step step) {
  while (true) {
    ERR_clear_error();
    errno = 0;
    if (const int result = static_cast<int>(step()); result > 0) return result;
    if (!BIO_should_retry(stream_.get())) {
      throw Disconnected("lost the connection to " + name_ + ": " + last_failure());
    }
    if (!wait_until_ready(BIO_should_read(stream_.get()) ? POLLIN : POLLOUT, kReplySeconds)) {
      throw Outage(name_ + " has not answered for " + std::to_string(kReplySeconds) + " seconds");
    }
  }
}

std::size_t Socket::read(std::span<char> buffer) {
  return complete(
      [&] { return BIO_read(stream_.get(), buffer.data(), static_cast<int>(buffer.size())); });
}

std::size_t Socket::write(std::string_view bytes) {
  const int size = static_cast<int>(std::min(bytes.size(), kMaxWrite));
  return complete([&] { return BIO_write(stream_.get(), bytes.data(), size); });
}

void Socket::connect(const Address& address) {
  BIO_ADDRINFO* found = nullptr;
  if (BIO_lookup(address.host.c_str(), address.port.c_str(), BIO_LOOKUP_CLIENT,
                 address.is_socket() ? AF_UNIX : AF_UNSPEC, SOCK_STREAM, &found) == 0) {
    throw Outage("could not find " + name_ + ": " + last_failure());
  }
  const std::unique_ptr<BIO_ADDRINFO, decltype(&BIO_ADDRINFO_free)> owner(found, BIO_ADDRINFO_free);
  int code = 0;
  for (const auto* candidate = found; candidate != nullptr;
       candidate = BIO_ADDRINFO_next(candidate)) {
    code = try_connect(candidate);
    if (code == 0) return;
  }
  throw Outage("could not connect to " + name_ + ": " + std::strerror(code));
}

// Returns 0 or an errno.
int Socket::try_connect(const BIO_ADDRINFO* candidate) {
  const int family = BIO_ADDRINFO_family(candidate);
  descriptor_ = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (descriptor_ < 0) return errno;
  stream_.reset(BIO_new_socket(descriptor_, BIO_CLOSE));
  if (!stream_) throw std::bad_alloc();
  const int options = BIO_SOCK_NONBLOCK | (family == AF_UNIX ? 0 : BIO_SOCK_NODELAY);
  if (BIO_connect(descriptor_, BIO_ADDRINFO_address(candidate), options) == 1) return 0;
  if (errno != EINPROGRESS) return errno;
  return wait_until_ready(POLLOUT, kConnectSeconds) ? BIO_sock_error(descriptor_) : ETIMEDOUT;
}

void Socket::start_tls(const Address& address) {
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(SSL_CTX_new(TLS_client_method()),
                                                                  SSL_CTX_free);
  if (!context) throw Error("could not set up TLS: " + last_failure());
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_mode(context.get(), SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  if (address.ca_file.empty()) {
    SSL_CTX_set_default_verify_paths(context.get());
  } else if (SSL_CTX_load_verify_file(context.get(), address.ca_file.c_str()) != 1) {
    throw Error("could not read certificates from \"" + address.ca_file + "\": " + last_failure());
  }

  BIO* encrypted = BIO_new_ssl(context.get(), 1);
  if (encrypted == nullptr) throw std::bad_alloc();
  stream_.reset(BIO_push(encrypted, stream_.release()));
  SSL* session = nullptr;
  BIO_get_ssl(encrypted, &session);
  // The handshake may carry the server's name, but not an IP address.
  const char* host = address.host.c_str();
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host) != 1 &&
      (SSL_set1_host(session, host) != 1 || SSL_set_tlsext_host_name(session, host) != 1)) {
    throw Error("could not set up TLS: " + last_failure());
  }
  try {
    complete([&] { return BIO_do_handshake(encrypted); });
  } catch (Error& error) {
    if (const long verdict = SSL_get_verify_result(session); verdict != X509_V_OK) {
      throw Error("the certificate of " + name_ +
                      " is not trusted: " + X509_verify_cert_error_string(verdict),
                  "Name the host as the certificate does, and its authority with --cacert.");
    }
    if (stop_signal == 0) error.hint = "If the server has no TLS on this port, use valkey://.";
    throw;
  }
}

// After a request to stop, a server that answers promptly is still heard, so that we can clean up.
bool Socket::wait_until_ready(short events, int seconds) const {
  constexpr int kGraceMilliseconds = 250;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(seconds);
  pollfd socket = {descriptor_, events, 0};
  while (poll(&socket, 1, kGraceMilliseconds) <= 0) {
    check_for_interrupt();
    if (std::chrono::steady_clock::now() > deadline) return false;
  }
  return true;
}

}  // namespace schottky::exporter::valkey
