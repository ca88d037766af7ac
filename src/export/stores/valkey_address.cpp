// Where a Valkey or Redis server and its key are, as a URL gives them.
#include "export/stores/valkey_address.h"

#include <uriparser/Uri.h>

#include <cstdlib>
#include <map>

#include "export/base/text.h"

namespace schottky::exporter::valkey {
namespace {

Error invalid(const std::string& why) {
  return Error("invalid Valkey URL",
               "Write valkey[s]://[[USER]:PASSWORD@]HOST[:PORT]/NAME[?db=N], or "
               "unix:///SOCKET?key=NAME[&db=N]. Within a part, @ / ? % are %40 %2F %3F %25.",
               why);
}

// People type names such as {user}:1 as they are, though a URL may not hold those characters.
std::string escape_unusual(std::string_view url) {
  std::string escaped;
  bool in_ipv6_address = false;
  for (const char c : url) {
    if (c == '[') in_ipv6_address = escaped.ends_with("://") || escaped.ends_with('@');
    const bool is_usual = (c > ' ' && c <= '~' && std::strchr("\"#<>[\\]^`{|}", c) == nullptr);
    escaped += is_usual || in_ipv6_address ? std::string(1, c) : "%" + to_hex({&c, 1});
    if (c == ']') in_ipv6_address = false;
  }
  return escaped;
}

std::string text_of(const UriTextRangeA& range) { return {range.first, range.afterLast}; }

std::string unescaped(std::string text) {
  text.resize(uriUnescapeInPlaceA(text.data()) - text.data());
  return text;
}

struct Url {
  explicit Url(const std::string& typed) {
    const std::string text = escape_unusual(typed);
    UriUriA uri;
    if (uriParseSingleUriA(&uri, text.c_str(), nullptr) != URI_SUCCESS) {
      throw invalid("It does not have the syntax of a URL.");
    }
    const std::unique_ptr<UriUriA, decltype(&uriFreeUriMembersA)> owner(&uri, uriFreeUriMembersA);
    scheme = lowercase(text_of(uri.scheme));
    login = text_of(uri.userInfo);
    host = unescaped(text_of(uri.hostText));
    port = text_of(uri.portText);
    if (uri.pathHead != nullptr) path = text_of(uri.pathHead->text);
    for (const auto* part = uri.pathHead; part != uri.pathTail; part = part->next) {
      path += "/" + text_of(part->next->text);
    }
    // A password with a bare / or ? ends up here, and must not be shown as a name.
    if ((path + text_of(uri.query)).find('@') != std::string::npos) {
      throw invalid("It has an @ after the host.");
    }
    path = unescaped(path);
    if (uri.query.first != nullptr) read_parameters(uri.query);
  }

  void read_parameters(const UriTextRangeA& query) {
    UriQueryListA* list = nullptr;
    if (uriDissectQueryMallocExA(&list, nullptr, query.first, query.afterLast, URI_FALSE,
                                 URI_BR_DONT_TOUCH) != URI_SUCCESS) {
      throw std::bad_alloc();
    }
    const std::unique_ptr<UriQueryListA, decltype(&uriFreeQueryListA)> owner(list,
                                                                             uriFreeQueryListA);
    for (; list != nullptr; list = list->next) {
      const std::string name = list->key;
      if ((name != "db" && name != "key") || list->value == nullptr ||
          !parameters.emplace(name, list->value).second) {
        throw invalid("Only db=N and key=NAME may follow the ?, once each.");
      }
    }
  }

  std::string scheme;
  std::string login;  // Still escaped.
  std::string host;
  std::string port;
  std::string path;  // Without its first slash.
  std::map<std::string, std::string> parameters;
};

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

void read_login(const std::string& login, Address& address) {
  const std::size_t colon = login.find(':');
  address.user = unescaped(login.substr(0, colon));
  if (colon != std::string::npos) address.password = unescaped(login.substr(colon + 1));
  for (const char* variable : {"VALKEYCLI_AUTH", "REDISCLI_AUTH"}) {
    const char* password = std::getenv(variable);
    if (address.password.empty() && password != nullptr) address.password = password;
  }
  // valkey-cli reads a lone word before the @ as the password.
  if (colon == std::string::npos && address.password.empty()) address.password.swap(address.user);
}

// Other clients read a number in the path as the database.
void read_path(Url& url) {
  if (url.path.empty()) return;
  const std::string first = url.path.substr(0, url.path.find('/'));
  if (is_digits(first) && !url.parameters.contains("key")) {
    throw Error("the Valkey URL is ambiguous: /" + url.path + " could be a database or a key",
                "For that database, end the URL in /NAME?db=" + first +
                    ". For a key of that name, end it in /?key=" + url.path + ".");
  }
  if (!url.parameters.emplace(is_digits(url.path) ? "db" : "key", url.path).second) {
    throw invalid("It names the database or the key twice.");
  }
}

}  // namespace

std::string Address::server() const {
  if (is_socket()) return host;
  return (host.find(':') == std::string::npos ? host : "[" + host + "]") + ":" + port;
}

std::string Address::url() const {
  if (is_socket()) {
    return "unix://" + host + "?key=" + key + (database == "0" ? "" : "&db=" + database);
  }
  return (uses_tls ? "valkeys://" : "valkey://") + server() + "/" + key +
         (database == "0" ? "" : "?db=" + database);
}

Address parse_address(const Target& target) {
  Url url(target.url);
  Address address;
  read_login(url.login, address);
  if (url.scheme.ends_with("unix")) {
    if (!url.host.empty() || !url.port.empty()) throw invalid("A socket's path must be absolute.");
    address.host = "/" + url.path;
  } else {
    address.host = url.host;
    read_path(url);
  }
  address.port = url.port.empty() ? "6379" : url.port;
  address.uses_tls = target.uses_tls();
  address.ca_file = target.ca_file;
  address.database = url.parameters.emplace("db", "0").first->second;
  address.key = url.parameters["key"];

  if (address.host.empty()) throw invalid("It has no host.");
  if (address.key.empty()) throw invalid("It has no NAME for the sorted set.");
  if (parse_number<std::uint16_t>(address.port).value_or(0) == 0) {
    throw invalid("The port must be from 1 to 65535.");
  }
  if (!is_digits(address.database)) throw invalid("The database must be a number.");
  return address;
}

}  // namespace schottky::exporter::valkey
