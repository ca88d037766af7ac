// Where a Valkey or Redis server and its key are, as a URL gives them.
#pragma once

#include <string>

#include "export/stores/store.h"

namespace schottky::exporter::valkey {

struct Address {
  bool is_socket() const { return host.starts_with('/'); }

  // HOST:PORT, or the socket's path.
  std::string server() const;
  // The URL without credentials.
  std::string url() const;

  std::string host;  // A name, an IP address, or the path of a unix socket.
  std::string port;
  bool uses_tls = false;
  std::string ca_file;  // Empty for the system's authorities.
  std::string user;
  std::string password;
  std::string database;
  std::string key;
};

// No error quotes the URL, which may hold a password.
Address parse_address(const Target& target);

}  // namespace schottky::exporter::valkey
