// A pipelined connection to the Valkey or Redis node that holds a key.
#include "export/stores/valkey_connection.h"

#include <array>
#include <charconv>
#include <cstdlib>
#include <span>

#include "export/base/error.h"
#include "export/base/url.h"

namespace schottky::exporter::valkey {
namespace {

constexpr timeval kConnectTimeout = {10, 0};
constexpr timeval kReplyTimeout = {60, 0};

// A type marker, a count and a line end.
void append_header(std::string& out, char marker, std::size_t count) {
  std::array<char, 24> header{marker};
  char* end = std::to_chars(&header[1], &header[22], count).ptr;
  *end++ = '\r';
  *end++ = '\n';
  out.append(header.data(), end - header.data());
}

bool is_number(const std::string& text) {
  return !text.empty() && text.size() <= 5 &&
         text.find_first_not_of("0123456789") == std::string::npos;
}

}  // namespace

Address parse_address(std::string location) {
  Address address;
  address.database = "0";
  if (const std::size_t query = location.rfind("?db="); query != std::string::npos) {
    address.database = location.substr(query + 4);
    location.resize(query);
  }
  auto parts = parse_connection_string("postgresql:" + location, "Valkey URL");
  const auto take = [&parts](const char* keyword, const char* otherwise = nullptr) {
    auto part = parts.extract(keyword);
    return part ? part.mapped() : std::string(otherwise == nullptr ? "" : otherwise);
  };
  const char* password = std::getenv("VALKEYCLI_AUTH");
  address.password =
      take("password", password == nullptr ? std::getenv("REDISCLI_AUTH") : password);
  address.user = take("user");
  address.host = take("host");
  address.port = take("port", "6379");
  address.key = take("dbname");
  // valkey-cli reads a lone word before the @ as the password.
  if (address.password.empty()) address.password.swap(address.user);

  if (address.host.empty() || address.key.empty() || !parts.empty() || !is_number(address.port) ||
      !is_number(address.database)) {
    throw Error("invalid Valkey URL",
                "It has the form valkey://[[USER]:PASSWORD@]HOST[:PORT]/KEY[?db=N].");
  }
  return address;
}

Command& Command::add(std::string_view word) {
  append_header(text_, '$', word.size());
  text_.append(word).append("\r\n");
  ++words_;
  return *this;
}

Connection::Connection(Address& address) {
  connect(address);
  const Reply reply = call({"EXISTS", address.key}, true);
  const std::string_view answer = text_of(*reply);
  if (!answer.starts_with("MOVED ")) {
    check_reply(*reply);
    return;
  }
  // MOVED SLOT HOST:PORT, where an empty host is the one we asked.
  const std::string_view node = answer.substr(answer.rfind(' ') + 1);
  const std::size_t colon = node.rfind(':');
  if (colon > 0) address.host = node.substr(0, colon);
  address.port = node.substr(colon + 1);
  connect(address);
}

void Connection::connect(const Address& address) {
  name_ = "Valkey at " + address.host + ":" + address.port;
  context_.reset(
      redisConnectWithTimeout(address.host.c_str(), std::stoi(address.port), kConnectTimeout));
  if (!context_) throw std::bad_alloc();
  if (context_->err != 0) throw Error("could not connect to " + name_ + ": " + context_->errstr);
  check(redisSetTimeout(context_.get(), kReplyTimeout));

  if (!address.password.empty()) {
    Command login{"AUTH"};
    if (!address.user.empty()) login.add(address.user);
    // The reply is not shown: a server without AUTH would repeat the arguments.
    if (call(login.add(address.password), true)->type == REDIS_REPLY_ERROR) {
      throw Error(name_ + " did not accept the user name and password");
    }
  }
  if (address.database != "0") call({"SELECT", address.database});
}

void Connection::send(const Command& command) {
  std::string header;
  append_header(header, '*', command.words());
  check(redisAppendFormattedCommand(context_.get(), header.data(), header.size()));
  check(redisAppendFormattedCommand(context_.get(), command.text().data(), command.text().size()));
  ++outstanding_;
}

void Connection::flush() {
  for (int done = 0; done == 0;) check(redisBufferWrite(context_.get(), &done));
}

Reply Connection::receive(bool may_fail) {
  void* received = nullptr;
  check(redisGetReply(context_.get(), &received));
  --outstanding_;
  Reply reply(static_cast<redisReply*>(received));
  if (!may_fail) check_reply(*reply);
  return reply;
}

void Connection::drain(std::size_t keep) {
  while (outstanding_ > keep) receive();
}

Reply Connection::call(const Command& command, bool may_fail) {
  send(command);
  drain(1);
  return receive(may_fail);
}

void Connection::check(int status) const {
  if (status != REDIS_OK) throw Error("lost the connection to " + name_ + ": " + context_->errstr);
}

// The reply to EXEC holds those of the commands within.
void Connection::check_reply(const redisReply& reply) const {
  for (const redisReply* element : std::span(reply.element, reply.elements)) check_reply(*element);
  if (reply.type != REDIS_REPLY_ERROR) return;
  const std::string message(text_of(reply));
  const char* hint = "";
  if (message.starts_with("NOAUTH")) hint = "Set VALKEYCLI_AUTH, or put the password in the URL.";
  if (message.starts_with("OOM")) hint = "It needs room for the old and the new export together.";
  if (message.starts_with("WRONGTYPE")) hint = "The key holds other data: choose another.";
  throw Error(name_ + " answered: " + message, hint);
}

}  // namespace schottky::exporter::valkey
