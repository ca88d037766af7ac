#include "export/follow/stream.h"

#include <utility>

namespace schottky::exporter {
namespace {

// Nothing is read while an export is made. The kernel notices if we have gone. A timeout of 0
// would keep the sender off its fast path, and cost it a system call for each change.
constexpr const char* kStreamSettings = R"(
SET LOCAL wal_sender_timeout = '24d';
SET LOCAL idle_session_timeout = 0;
SET LOCAL lock_timeout = 0;
SET LOCAL tcp_keepalives_idle = 30;
SET LOCAL tcp_keepalives_interval = 10;
SET LOCAL tcp_keepalives_count = 6)";

}  // namespace

Stream::Stream(Login login) {
  login.settings["replication"] = "database";
  try {
    server_ = std::make_unique<Server>(login);
  } catch (Outage& error) {
    error.hint =
        "--follow needs a direct connection, a free WAL sender, and a role that may "
        "replicate, as after ALTER ROLE ... REPLICATION.";
    throw;
  }
  server_->keep_settings(kStreamSettings);
  const Result identity = server_->run("IDENTIFY_SYSTEM");
  system_ = identity.text(0, 0);
  timeline_ = identity.text(0, 1);
  database_ = identity.text(0, 3);
}

Lsn Stream::create_slot(const std::string& name, std::function<void()> pulse) {
  const Pulse waiting(*server_, std::move(pulse));
  const Result slot = server_->run("CREATE_REPLICATION_SLOT " + server_->identifier(name) +
                                   " TEMPORARY LOGICAL pgoutput (SNAPSHOT 'nothing')");
  return parse_lsn(slot.text(0, 1));
}

void Stream::start(const std::string& slot, const std::string& publication,
                   const std::string& settings, Lsn position, PgOutput output) {
  output_.emplace(std::move(output));
  received_ = position;
  server_->keep_settings(settings);
  server_->run("START_REPLICATION SLOT " + server_->identifier(slot) + " LOGICAL " +
               format_lsn(position) + " (proto_version '1', publication_names " +
               server_->literal(server_->identifier(publication)) + ")");
}

bool Stream::read(std::chrono::milliseconds patience) try {
  if (read_received()) return true;
  server_->receive(patience);
  return read_received();
} catch (const ServerError& error) {
  if (error.is_outage()) throw;
  throw BrokenStream(std::string("the replication stream failed: ") + error.what());
}

bool Stream::read_received() {
  bool has_read = false;
  for (; const auto bytes = server_->poll_stream(); has_read = true) {
    WireReader message(*bytes);
    const char kind = message.byte();
    if (kind == 'w') {
      message.bytes(3 * sizeof(Lsn));  // Two positions and the time.
      if (output_) received_ = std::max(received_, output_->read(message));
    } else if (kind == 'k') {
      // The server sends one whenever it has caught up with the WAL.
      received_ = std::max(received_, message.number<Lsn>());
      message.number<std::uint64_t>();  // The time.
      if (message.byte() != 0) send_status(false);
    }
  }
  return has_read;
}

void Stream::confirm(Lsn position) {
  if (std::exchange(confirmed_, position) != position) send_status(false);
}

// The positions written, flushed and applied, and a time, which may be 0.
void Stream::send_status(bool wants_reply) {
  const std::string position = big_endian(confirmed_);
  server_->send_to_stream("r" + position + position + position + big_endian(std::uint64_t{0}) +
                          static_cast<char>(wants_reply));
}

}  // namespace schottky::exporter
