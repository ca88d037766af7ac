// A session with PostgreSQL, whose waits can be interrupted.
#include "export/source/server.h"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <future>
#include <thread>
#include <utility>

#include "export/base/interrupt.h"

namespace schottky::exporter {
namespace {

constexpr std::chrono::milliseconds kPulseInterval{100};
constexpr std::chrono::milliseconds kCancelGrace{500};

// As in pg_dump: no timeout ends a long export, and text has PostgreSQL's default forms, which lose
// no digits. That goes for the constants in the query that the server spells for us, too.
constexpr const char* kSettings = R"(
SET LOCAL statement_timeout = 0;
SET LOCAL idle_in_transaction_session_timeout = 0;
SELECT pg_catalog.set_config('transaction_timeout', '0', true)
  WHERE pg_catalog.current_setting('transaction_timeout', true) IS NOT NULL;
SET LOCAL DateStyle = ISO;
SET LOCAL IntervalStyle = postgres;
SET LOCAL extra_float_digits = 3;
SET LOCAL bytea_output = hex;
SET LOCAL xmlbinary = base64;
SET LOCAL quote_all_identifiers = off)";

constexpr const char* kKeepSettings = R"(
SELECT pg_catalog.set_config(name, setting, false) FROM pg_catalog.pg_settings
WHERE source OPERATOR(pg_catalog.=) 'session' AND name OPERATOR(pg_catalog.!~) '^transaction_[ird]';
COMMIT)";

std::vector<const char*> pointers_to(const Server::Parameters& parameters) {
  std::vector<const char*> values;
  values.reserve(parameters.size());
  for (const auto& value : parameters) values.push_back(value ? value->c_str() : nullptr);
  return values;
}

std::string trimmed(std::string message) {
  while (message.ends_with('\n')) message.pop_back();
  return message;
}

ServerError error_of(const PGresult* result) {
  const auto part = [result](int code) {
    const char* text = PQresultErrorField(result, code);
    return std::string(text == nullptr ? "" : text);
  };
  std::string message = part(PG_DIAG_MESSAGE_PRIMARY);
  if (message.empty()) message = trimmed(PQresultErrorMessage(result));  // From libpq itself.
  return {Error(message, part(PG_DIAG_MESSAGE_HINT), part(PG_DIAG_MESSAGE_DETAIL)),
          part(PG_DIAG_SQLSTATE)};
}

std::string take_quoted(char* quoted) {
  const std::unique_ptr<char, decltype(&PQfreemem)> owner(quoted, PQfreemem);
  if (!owner) throw Error("a name or value is not valid UTF-8");
  return quoted;
}

void ask_for_password(Login& login) {
  const char* password = getpass("Password: ");
  if (password != nullptr) login.settings["password"] = password;
  login.prompt = Prompt::kNever;
}

}  // namespace

Server::Server(Login& login) {
  login.settings["client_encoding"] = "UTF8";
  login.settings.emplace("fallback_application_name", "schottky-export");
  if (login.prompt == Prompt::kAlways) ask_for_password(login);
  connect(login);
  if (PQconnectionNeedsPassword(connection_.get()) != 0 && login.prompt == Prompt::kIfNeeded) {
    ask_for_password(login);
    connect(login);
  }
  if (PQstatus(connection_.get()) != CONNECTION_OK) {
    throw Outage(trimmed(PQerrorMessage(connection_.get())));
  }

  begin(Isolation::kReadCommitted);
  const Result schema =
      run("SELECT extnamespace::pg_catalog.regnamespace, extversion FROM pg_catalog.pg_extension "
          "WHERE extname OPERATOR(pg_catalog.=) 'schottky'");
  if (schema.rows() == 0) {
    throw Error(std::string("database \"") + PQdb(connection_.get()) + "\" lacks the extension",
                "Run CREATE EXTENSION schottky there, or choose another with --dbname.");
  }
  schema_ = schema.text(0, 0);
  version_ = schema.text(0, 1);
}

// A server that is sorting would not notice for a long time that we have gone.
Server::~Server() {
  if (PQtransactionStatus(connection_.get()) == PQTRANS_ACTIVE) send_cancel();
}

void Server::connect(Login& login) {
  std::vector<const char*> keywords;
  std::vector<const char*> values;
  for (const auto& [keyword, value] : login.settings) {
    keywords.push_back(keyword.c_str());
    values.push_back(value.c_str());
  }
  keywords.push_back(nullptr);
  values.push_back(nullptr);
  connection_.reset(PQconnectdbParams(keywords.data(), values.data(), 0));
}

void Server::begin(Isolation isolation, const std::string& settings) {
  const bool in_transaction = PQtransactionStatus(connection_.get()) != PQTRANS_IDLE;
  run(std::string(in_transaction ? "ROLLBACK; " : "") + "BEGIN READ ONLY, ISOLATION LEVEL " +
      (isolation == Isolation::kRepeatableRead ? "REPEATABLE READ;" : "READ COMMITTED;") +
      kSettings + ";" + settings);
}

void Server::roll_back() {
  if (PQtransactionStatus(connection_.get()) != PQTRANS_IDLE) run("ROLLBACK");
}

void Server::keep_settings(const std::string& settings) {
  begin(Isolation::kReadCommitted, settings + ";" + kKeepSettings);
}

Result Server::query(const std::string& sql, const Parameters& parameters) {
  send(sql, parameters);
  return finish_statement();
}

void Server::execute(const char* name, const Parameters& parameters, const RowVisitor& visit) {
  constexpr int kBinary = 1;
  const std::vector<const char*> values = pointers_to(parameters);
  if (PQsendQueryPrepared(connection_.get(), name, static_cast<int>(values.size()), values.data(),
                          nullptr, nullptr, kBinary) == 0) {
    throw lost_connection();
  }
  PQsetSingleRowMode(connection_.get());
  finish_statement(visit);
}

void Server::write(const std::string& statements) {
  roll_back();
  // A synchronous standby that is away must not hold us up. Autovacuum yields only to a long wait.
  run("BEGIN READ WRITE; SET LOCAL synchronous_commit = local; SET LOCAL lock_timeout TO DEFAULT;" +
      statements + "; COMMIT");
}

void Server::require_updated_extension(const std::string& option) const {
  if (version_ != "1.0.0") return;
  throw Error(option + " needs version 1.1.0 of the extension, and the database has 1.0.0",
              "Run ALTER EXTENSION schottky UPDATE there.");
}

std::string Server::literal(std::string_view text) const {
  return take_quoted(PQescapeLiteral(connection_.get(), text.data(), text.size()));
}

std::string Server::identifier(std::string_view name) const {
  return take_quoted(PQescapeIdentifier(connection_.get(), name.data(), name.size()));
}

Result Server::run(const std::string& statements, const std::function<void()>& meanwhile) {
  if (PQsendQuery(connection_.get(), statements.c_str()) == 0) throw lost_connection();
  try {
    if (meanwhile) meanwhile();
  } catch (const std::exception&) {
    finish_statement();  // Leaves the session fit for use.
    throw;
  }
  return finish_statement();
}

void Server::start_copy(const std::string& sql) {
  send(sql, {});
  copy_is_starting_ = true;
}

void Server::send(const std::string& sql, const Parameters& parameters) {
  const std::vector<const char*> values = pointers_to(parameters);
  if (PQsendQueryParams(connection_.get(), sql.c_str(), static_cast<int>(values.size()), nullptr,
                        values.data(), nullptr, nullptr, 0) == 0) {
    throw lost_connection();
  }
}

std::optional<std::string_view> Server::next_copy_message() {
  if (std::exchange(copy_is_starting_, false)) finish_statement();
  int size = 0;
  while ((size = take_copy_data()) == 0) receive(kPulseInterval);
  if (size > 0) return std::string_view(message_.get(), size);
  finish_statement();
  return std::nullopt;
}

std::optional<std::string_view> Server::poll_stream() {
  const int size = take_copy_data();
  if (size > 0) return std::string_view(message_.get(), size);
  if (size == 0) return std::nullopt;
  finish_statement();
  throw Outage("the server has ended the replication stream");
}

void Server::send_to_stream(std::string_view message) {
  if (PQputCopyData(connection_.get(), message.data(), static_cast<int>(message.size())) != 1 ||
      PQflush(connection_.get()) != 0) {
    throw lost_connection();
  }
}

// Returns the size of message_, 0 if none has been received, or -1 after the last.
int Server::take_copy_data() {
  char* data = nullptr;
  message_.reset();
  const int size = PQgetCopyData(connection_.get(), &data, 1);
  message_.reset(data);
  if (size < -1) throw lost_connection();
  return size;
}

void Server::cancel_copy() {
  constexpr std::string_view kQueryCanceled = "57014";
  send_cancel();
  try {
    while (next_copy_message()) continue;
  } catch (const ServerError& error) {
    if (error.sqlstate != kQueryCanceled) throw;
  }
}

void Server::receive(std::chrono::milliseconds patience) {
  pollfd socket = {PQsocket(connection_.get()), POLLIN, 0};
  poll(&socket, 1, static_cast<int>(patience.count()));
  check_for_interrupt();
  if (PQconsumeInput(connection_.get()) == 0) throw lost_connection();
  const auto now = std::chrono::steady_clock::now();
  if (pulse_ && now - last_pulse_ >= kPulseInterval) {
    last_pulse_ = now;
    pulse_();
  }
}

Result Server::next_result() {
  while (PQisBusy(connection_.get()) != 0) receive(kPulseInterval);
  return Result(PQgetResult(connection_.get()));
}

Result Server::finish_statement(const RowVisitor& visit) {
  Result last_rows(nullptr);
  for (Result result = next_result(); result.get() != nullptr; result = next_result()) {
    switch (PQresultStatus(result.get())) {
      case PGRES_COPY_OUT:
      case PGRES_COPY_BOTH: return result;
      case PGRES_SINGLE_TUPLE: visit(result); break;
      case PGRES_TUPLES_OK: last_rows = std::move(result); break;
      case PGRES_COMMAND_OK: break;
      default:
        // Unlike next_result(), this keeps the server's own words if it is about to hang up.
        PQclear(PQgetResult(connection_.get()));
        throw error_of(result.get());
    }
  }
  return last_rows;
}

// PQcancel waits for the server without limit, so it gets a thread that we can leave behind.
void Server::send_cancel() const {
  std::packaged_task<void()> cancel([request = PQgetCancel(connection_.get())] {
    std::array<char, 256> ignored{};
    PQcancel(request, ignored.data(), ignored.size());
    PQfreeCancel(request);
  });
  const std::future<void> done = cancel.get_future();
  std::thread(std::move(cancel)).detach();
  while (done.wait_for(kCancelGrace) != std::future_status::ready && stop_signal == 0) continue;
}

Outage Server::lost_connection() const {
  return Outage("lost the connection to PostgreSQL", "",
                trimmed(PQerrorMessage(connection_.get())));
}

}  // namespace schottky::exporter
