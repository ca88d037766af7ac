// A pipelined connection to the Valkey or Redis node that holds a key.
#pragma once

#include <hiredis/hiredis.h>

#include <chrono>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "export/stores/valkey_socket.h"

namespace schottky::exporter::valkey {

constexpr const char* kNeedsRoom = "It needs room for the old and the new export together.";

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

inline std::size_t size_of(std::span<const Command> commands) {
  std::size_t size = 0;
  for (const Command& command : commands) size += command.text().size();
  return size;
}

struct FreeReply {
  void operator()(redisReply* reply) const { freeReplyObject(reply); }
};
using Reply = std::unique_ptr<redisReply, FreeReply>;

inline std::string_view text_of(const redisReply& reply) { return {reply.str, reply.len}; }

class Connection {
 public:
  // If a cluster has the key on another node, `address` is changed to that one.
  explicit Connection(Address& address);

  const std::string& name() const { return socket_->name(); }

  // Whether it is time to say something, lest the server take us for an idle client.
  bool is_ping_due();

  // Queues a command. receive() and flush() send what is queued.
  void send(const Command& command);
  void flush();

  // The oldest outstanding reply. An error reply is thrown, unless `may_fail` is set.
  Reply receive(bool may_fail = false);

  // Reads outstanding replies until only `keep` are left.
  void drain(std::size_t keep = 0);

  // Waits until all commands have run, whatever their replies.
  void discard_replies();

  // Sends a command and returns its reply, after those of all earlier ones.
  Reply call(const Command& command, bool may_fail = false);

 private:
  void connect(const Address& address);
  void log_in(const Address& address);
  Reply read_reply();
  void check_reply(const redisReply& reply) const;

  std::unique_ptr<Socket> socket_;
  std::unique_ptr<redisReader, decltype(&redisReaderFree)> reader_{nullptr, redisReaderFree};
  std::string queued_;
  std::size_t sent_ = 0;  // Of queued_.
  std::size_t outstanding_ = 0;
  std::chrono::steady_clock::time_point last_ping_ = std::chrono::steady_clock::now();
};

}  // namespace schottky::exporter::valkey
