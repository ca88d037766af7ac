// Splits connection strings and URLs with libpq's parser, without ever quoting them in an error.
#include "export/base/url.h"

#include <libpq-fe.h>

#include <memory>

#include "export/base/error.h"

namespace schottky::exporter {
namespace {

// libpq ends a URL's password at the first @ or /, and would then print the rest as a host or port.
bool has_ambiguous_password(const std::string& text) {
  const std::size_t scheme_end = text.find("://");
  if (scheme_end == std::string::npos || text.find('=') < scheme_end) return false;
  const std::size_t end = text.find_first_of("@/", scheme_end + 3);
  if (end == std::string::npos) return false;
  return text.find('@', end + 1) < text.find('=', text.find('?', end));
}

}  // namespace

std::map<std::string, std::string> parse_connection_string(const std::string& text) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> parsed(
      PQconninfoParse(text.c_str(), nullptr), PQconninfoFree);
  if (!parsed || has_ambiguous_password(text)) {
    throw Error("invalid connection string (not shown, since it may hold a password)",
                "Check its keywords and quotes. In a URL's user, password and path, write "
                "@ / ? % and a space as %40 %2F %3F %25 %20.");
  }
  std::map<std::string, std::string> settings;
  for (const PQconninfoOption* option = parsed.get(); option->keyword != nullptr; ++option) {
    if (option->val != nullptr) settings[option->keyword] = option->val;
  }
  return settings;
}

}  // namespace schottky::exporter
