// A pipelined connection to the Valkey or Redis node that holds a key.
#include "export/stores/valkey_connection.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <span>

#include "export/base/error.h"

namespace schottky::exporter::valkey {
namespace {

// A type marker, a count and a line end.
void append_header(std::string& out, char marker, std::size_t count) {
  std::array<char, 24> header{marker};
  char* end = std::to_chars(&header[1], &header[22], count).ptr;
  *end++ = '\r';
  *end++ = '\n';
  out.append(header.data(), end - header.data());
}

const char* hint_for(std::string_view answer) {
  if (answer.starts_with("NOAUTH")) return "Set VALKEYCLI_AUTH, or put the password in the URL.";
  if (answer.starts_with("NOPERM"))
    return "Grant it with ACL SETUSER. The manual lists all rights.";
  if (answer.starts_with("OOM")) return kNeedsRoom;
  if (answer.starts_with("WRONGTYPE")) return "The key holds other data: choose another.";
  if (answer.starts_with("ERR max number")) return "Raise its maxclients, or try again later.";
  return "";
}

// The server is starting, busy or failing over.
bool is_passing(std::string_view answer) {
  constexpr std::string_view kCodes[] = {"LOADING ",    "BUSY ",         "READONLY ", "MASTERDOWN ",
                                         "NOREPLICAS ", "CLUSTERDOWN ",  "MOVED ",    "ASK ",
                                         "TRYAGAIN ",   "ERR max number"};
  return std::ranges::any_of(kCodes, [&](auto code) { return answer.starts_with(code); });
}

}  // namespace

Command& Command::add(std::string_view word) {
  append_header(text_, '$', word.size());
  text_.append(word).append("\r\n");
  ++words_;
  return *this;
}

Connection::Connection(Address& address) {
  Reply reply;
  try {
    connect(address);
    reply = call({"EXISTS", address.key}, true);
  } catch (Disconnected& error) {
    if (!address.uses_tls) error.hint = "If the server has TLS on this port, use valkeys://.";
    throw;
  }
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
  socket_ = std::make_unique<Socket>(address);
  reader_.reset(redisReaderCreate());
  if (!reader_) throw std::bad_alloc();
  if (!address.user.empty() || !address.password.empty()) log_in(address);
  if (address.database != "0") call({"SELECT", address.database});
}

void Connection::log_in(const Address& address) {
  Command login{"AUTH"};
  if (!address.user.empty()) login.add(address.user);
  const Reply reply = call(login.add(address.password), true);
  const std::string_view answer = text_of(*reply);
  if (answer.starts_with("WRONGPASS")) {
    throw Error(name() + " did not accept the user name and password");
  }
  // This reply would repeat the password.
  if (answer.starts_with("ERR unknown command")) throw Error(name() + " has no AUTH command");
  check_reply(*reply);
}

bool Connection::is_ping_due() {
  // Well within the shortest timeout that a server can have.
  constexpr std::chrono::milliseconds kInterval{300};
  const auto now = std::chrono::steady_clock::now();
  if (now - last_ping_ < kInterval) return false;
  last_ping_ = now;
  return true;
}

void Connection::send(const Command& command) {
  append_header(queued_, '*', command.words());
  queued_ += command.text();
  ++outstanding_;
}

void Connection::flush() {
  try {
    while (sent_ < queued_.size()) sent_ += socket_->write(std::string_view(queued_).substr(sent_));
  } catch (const Disconnected&) {
    // A server that hangs up may first have said why.
    for (; outstanding_ > 0; --outstanding_) check_reply(*read_reply());
    throw;
  }
  queued_.clear();
  sent_ = 0;
}

Reply Connection::receive(bool may_fail) {
  flush();
  Reply reply = read_reply();
  --outstanding_;
  if (!may_fail) check_reply(*reply);
  return reply;
}

Reply Connection::read_reply() {
  std::array<char, 16 << 10> buffer;
  void* reply = nullptr;
  while (redisReaderGetReply(reader_.get(), &reply) == REDIS_OK) {
    if (reply != nullptr) return Reply(static_cast<redisReply*>(reply));
    redisReaderFeed(reader_.get(), buffer.data(), socket_->read(buffer));
  }
  throw Error("could not read the reply of " + name() + ": " + reader_->errstr,
              "Check the port, and whether it needs valkeys:// for TLS.");
}

void Connection::discard_replies() {
  while (outstanding_ > 0) receive(true);
}

void Connection::drain(std::size_t keep) {
  while (outstanding_ > keep) receive();
}

Reply Connection::call(const Command& command, bool may_fail) {
  send(command);
  drain(1);
  return receive(may_fail);
}

// The reply to EXEC holds those of the commands within.
void Connection::check_reply(const redisReply& reply) const {
  for (const redisReply* element : std::span(reply.element, reply.elements)) check_reply(*element);
  if (reply.type != REDIS_REPLY_ERROR) return;
  const std::string message = name() + " answered: " + std::string(text_of(reply));
  if (is_passing(text_of(reply))) throw Outage(message, hint_for(text_of(reply)));
  throw Error(message, hint_for(text_of(reply)));
}

}  // namespace schottky::exporter::valkey
