// A pipelined connection to the Valkey or Redis node that holds a key.
#pragma once

#include <hiredis/hiredis.h>

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

namespace schottky::exporter::valkey {

struct Address {
  std::string host;
  std::string port;
  std::string user;
  std::string password;
  std::string database;
  std::string key;
};

// `location` is //[[USER]:PASSWORD@]HOST[:PORT]/KEY[?db=N].
Address parse_address(std::string location);

// A command in the wire format, built in place: hiredis would copy and printf each argument.
class Command {
 public:
  Command(std::initializer_list<std::string_view> words = {}) {
    for (const std::string_view word : words) add(word);
  }

  Command& add(std::string_view word);
  std::size_t words() const { return words_; }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::size_t words_ = 0;
};

struct FreeReply {
  void operator()(redisReply* reply) const { freeReplyObject(reply); }
};
using Reply = std::unique_ptr<redisReply, FreeReply>;

inline std::string_view text_of(const redisReply& reply) { return {reply.str, reply.len}; }

class Connection {
 public:
  // If a cluster has the key on another node, `address` is changed to that one.
  explicit Connection(Address& address);

  // Queues a command. receive() and flush() send what is queued.
  void send(const Command& command);
  void flush();

  // The oldest outstanding reply. An error reply is thrown, unless `may_fail` is set.
  Reply receive(bool may_fail = false);

  // Reads outstanding replies until only `keep` are left.
  void drain(std::size_t keep = 0);

  // Sends a command and returns its reply, after those of all earlier ones.
  Reply call(const Command& command, bool may_fail = false);

 private:
  void connect(const Address& address);
  void check(int status) const;
  void check_reply(const redisReply& reply) const;

  std::unique_ptr<redisContext, decltype(&redisFree)> context_{nullptr, redisFree};
  std::string name_;
  std::size_t outstanding_ = 0;
};

}  // namespace schottky::exporter::valkey
