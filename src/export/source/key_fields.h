// Has the server turn keys into values, and values into keys, as a manifest says.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "export/base/manifest.h"
#include "export/source/server.h"

namespace schottky::exporter {

class KeyFields {
 public:
  // Fails if a type has changed so that the server would misread the keys.
  KeyFields(Server& server, const Manifest& manifest);

  // The bytes that all keys with these leading fields start with.
  std::string encode_leading(const Server::Parameters& values) const;

  // A row of text for each key. A field that cannot be restored is its bytes.
  Result decode(std::span<const std::string> keys) const;

 private:
  std::string declaration(std::size_t index) const;
  Field field_now(std::size_t index) const;

  Server& server_;
  const Manifest& manifest_;
  const std::vector<Field>& fields_;
  std::string decoding_query_;
};

}  // namespace schottky::exporter
