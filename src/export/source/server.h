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
    return PQgetvalue(get(), row, column);
  }

 private:
  std::unique_ptr<PGresult, decltype(&PQclear)> result_;
};

class Server {
 public:
  using Parameters = std::vector<std::optional<std::string>>;

  // A password that it had to ask for is kept in `login`, for the next session.
  explicit Server(Login& login);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  // Replaces the present transaction. A new session is in one of READ COMMITTED.
  void begin(Isolation isolation);
  void commit() { run("COMMIT"); }

  // Runs one statement.
  Result query(const std::string& sql, const Parameters& parameters = {});

  // Runs statements of our own, with no user's text in them.
  void run(const std::string& statements);

  // Sends a COPY TO STDOUT, and does not wait. Then call next_copy_message() or cancel_copy().
  void start_copy(const std::string& sql);

  // Valid until the next call. Nothing once the server has confirmed that the COPY is whole.
  std::optional<std::string_view> next_copy_message();
  void cancel_copy();

  // The qualified name of one of the extension's functions or types.
  std::string extension(const char* name) const { return schema_ + "." + name; }

  const std::string& extension_version() const { return version_; }

  // Is called a few times a second while we read from the server or wait for it.
  void set_pulse(std::function<void()> pulse) { pulse_ = std::move(pulse); }

 private:
  void connect(Login& login);
  void send(const std::string& sql, const Parameters& parameters);
  void receive();
  Result next_result();
  Result finish_statement();
  void send_cancel() const;
  Error lost_connection() const;

  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_{nullptr, PQfinish};
  std::unique_ptr<char, decltype(&PQfreemem)> message_{nullptr, PQfreemem};
  std::string schema_;
  std::string version_;
  bool copy_is_starting_ = false;
  std::function<void()> pulse_;
  std::chrono::steady_clock::time_point last_pulse_;
};

}  // namespace schottky::exporter
