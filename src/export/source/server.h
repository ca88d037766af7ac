// A session with PostgreSQL, whose waits can be interrupted. All work is done in a read-only
// transaction and all settings end with it, since a pooler may pass the session on to others.
#pragma once

#include <libpq-fe.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "export/base/error.h"

namespace schottky::exporter {

enum class Prompt : std::uint8_t { kIfNeeded, kNever, kAlways };

enum class Isolation : std::uint8_t { kReadCommitted, kRepeatableRead };

struct Login {
  std::map<std::string, std::string> settings;  // By libpq's keywords.
  Prompt prompt = Prompt::kIfNeeded;
};

struct ServerError : Error {
  ServerError(Error error, std::string code) : Error(std::move(error)), sqlstate(std::move(code)) {}

  // A data exception, a violated domain or a limit: the data's fault, not the session's.
  bool blames_data() const {
    return sqlstate.starts_with("22") || sqlstate.starts_with("23") || sqlstate.starts_with("54");
  }

  // A lost connection, a shutdown, a lack of resources, a deadlock, or something in use.
  bool is_outage() const {
    return sqlstate.empty() || sqlstate.starts_with("08") || sqlstate.starts_with("57") ||
           sqlstate.starts_with("53") || sqlstate.starts_with("40") || is_lock_timeout() ||
           sqlstate == "55006";
  }

  bool is_lock_timeout() const { return sqlstate == "55P03"; }

  std::string sqlstate;
};

class Result {
 public:
  explicit Result(PGresult* result) : result_(result, PQclear) {}

  const PGresult* get() const { return result_.get(); }
  int rows() const { return PQntuples(get()); }
  int columns() const { return PQnfields(get()); }
  std::string text(int row = 0, int column = 0) const { return PQgetvalue(get(), row, column); }

  // Nothing for NULL.
  std::optional<std::string_view> field(int row, int column) const {
    if (PQgetisnull(get(), row, column) != 0) return std::nullopt;
    return std::string_view(PQgetvalue(get(), row, column), PQgetlength(get(), row, column));
  }

 private:
  std::unique_ptr<PGresult, decltype(&PQclear)> result_;
};

class Server {
 public:
  using Parameters = std::vector<std::optional<std::string>>;
  using RowVisitor = std::function<void(const Result&)>;

  // A password that it had to ask for is kept in `login`, for the next session.
  explicit Server(Login& login);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  // Replaces the present transaction. A new session is in one of READ COMMITTED.
  // `settings` are SET LOCAL statements to run after our own.
  void begin(Isolation isolation, const std::string& settings = {});
  void commit() { run("COMMIT"); }
  void roll_back();

  // Ends the present transaction, and makes our own settings and these SET LOCAL statements last
  // for the session. That is only for a session that no pooler passes on.
  void keep_settings(const std::string& settings);
  int backend_pid() const { return PQbackendPID(connection_.get()); }

  // Ends the present transaction, and runs statements in one of their own that may write.
  void write(const std::string& statements);

  // Runs one statement.
  Result query(const std::string& sql, const Parameters& parameters = {});

  // Runs a prepared statement, and passes on each row as it arrives, in binary.
  void execute(const char* name, const Parameters& parameters, const RowVisitor& visit);

  // Runs statements of our own, and returns the last query's rows. A user's text must be quoted.
  // `meanwhile` is called while the server works, and must not use this session.
  Result run(const std::string& statements, const std::function<void()>& meanwhile = {});
  std::string literal(std::string_view text) const;
  std::string identifier(std::string_view name) const;

  // Sends a COPY TO STDOUT, and does not wait. Then call next_copy_message() or cancel_copy().
  void start_copy(const std::string& sql);

  // Valid until the next call. Nothing once the server has confirmed that the COPY is whole.
  std::optional<std::string_view> next_copy_message();
  void cancel_copy();

  // For a replication stream, which run() starts: a message if one has been received, valid until
  // the next call, and a message back.
  std::optional<std::string_view> poll_stream();
  void send_to_stream(std::string_view message);

  // Takes in what the server has sent, waiting at most this long for something.
  void receive(std::chrono::milliseconds patience);

  // The qualified name of one of the extension's functions or types.
  std::string extension(const char* name) const { return schema_ + "." + name; }

  // Fails if the database has only the first version of the extension.
  void require_updated_extension(const std::string& option) const;

  int version() const { return PQserverVersion(connection_.get()); }

  // Is called a few times a second while we read from the server or wait for it.
  void set_pulse(std::function<void()> pulse) { pulse_ = std::move(pulse); }

 private:
  void connect(Login& login);
  void send(const std::string& sql, const Parameters& parameters);
  int take_copy_data();
  Result next_result();
  Result finish_statement(const RowVisitor& visit = {});
  void send_cancel() const;
  Outage lost_connection() const;

  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_{nullptr, PQfinish};
  std::unique_ptr<char, decltype(&PQfreemem)> message_{nullptr, PQfreemem};
  std::string schema_;
  std::string version_;
  bool copy_is_starting_ = false;
  std::function<void()> pulse_;
  std::chrono::steady_clock::time_point last_pulse_;
};

// Gives a session a pulse for as long as this lives.
class Pulse {
 public:
  Pulse(Server& server, std::function<void()> pulse) : server_(server) {
    server.set_pulse(std::move(pulse));
  }
  Pulse(const Pulse&) = delete;
  Pulse& operator=(const Pulse&) = delete;
  ~Pulse() { server_.set_pulse({}); }

 private:
  Server& server_;
};

}  // namespace schottky::exporter
