// A session with PostgreSQL, whose waits can be interrupted.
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

struct Login {
  std::map<std::string, std::string> settings;  // By libpq's keywords.
  Prompt prompt = Prompt::kIfNeeded;
};

struct ServerError : Error {
  ServerError(Error error, std::string code) : Error(std::move(error)), sqlstate(std::move(code)) {}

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

  // Runs one statement. After a COPY TO STDOUT, call next_copy_message() or cancel_copy().
  Result query(const std::string& sql, const Parameters& parameters = {});

  // Valid until the next call. Nothing once the server has confirmed that the COPY is whole.
  std::optional<std::string_view> next_copy_message();
  void cancel_copy();

  // The qualified name of one of the extension's functions or types.
  std::string extension(const char* name) const { return schema_ + "." + name; }

  // Is called a few times a second while we read from the server or wait for it.
  void set_pulse(std::function<void()> pulse) { pulse_ = std::move(pulse); }

 private:
  void connect(Login& login);
  void receive();
  Result next_result();
  Result finish_statement();
  void send_cancel() const;
  Error lost_connection() const;

  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_{nullptr, PQfinish};
  std::unique_ptr<char, decltype(&PQfreemem)> message_{nullptr, PQfreemem};
  std::string schema_;
  std::function<void()> pulse_;
  std::chrono::steady_clock::time_point last_pulse_;
};

}  // namespace schottky::exporter
