// A followed export in Valkey: each step is one transaction, small enough to hold nobody up.
#include <thread>

#include "export/base/interrupt.h"
#include "export/stores/valkey_pause.h"
#include "export/stores/valkey_room.h"

namespace schottky::exporter {
namespace valkey {
namespace {

class LiveValkey final : public LiveExport {
 public:
  LiveValkey(const Target& target, const LiveLayout& layout)
      : address_(parse_address(target)),
        name_(address_.url()),
        connection_(address_),
        room_(connection_),
        keys_(Keys::published(address_.key, layout.prefix)),
        manifests_(companion(address_.key, kManifestTable)),
        manifest_field_(kManifestKey + layout.prefix),
        pauses_(Pause::key_for(address_.key)),
        has_values_(layout.has_values) {}

  // A row takes the server up to ten microseconds, and other clients may wait for 50 ms.
  StepLimits limits() const override { return {.rows = 3000, .bytes = 8 << 20}; }

  Found locate(Names identities) override { return keys_.locate(connection_, identities); }
  bool has_any(Names keys) override { return keys_.has_any(connection_, keys); }

  // The transaction is void if another prefix takes a step or a reader asks for a pause first.
  void apply(const Step& step) override {
    constexpr std::size_t kShortRowSize = 64;
    std::vector<Command> commands = keys_.commands_for(step, has_values_);
    commands.push_back({"HSET", manifests_, manifest_field_, step.manifest});
    room_.reserve(size_of(commands), kShortRowSize * (step.rows.size() + step.locators.size()));
    do {
      await_turn(step.previous_manifest);
      connection_.send({"MULTI"});
      for (const Command& command : commands) connection_.send(command);
    } while (connection_.call({"EXEC"})->type == REDIS_REPLY_NIL);
  }

  // How durable a write is, is up to the server's settings.
  void sync(const std::string& manifest) override {
    require_manifest(connection_.call(manifest_query()), manifest);
    room_.measure();
  }

  void keep_alive() override {
    if (connection_.is_ping_due()) connection_.call({"EXISTS", keys_.set});
  }

 private:
  Command manifest_query() const { return {"HGET", manifests_, manifest_field_}; }

  void require_manifest(const Reply& stored, const std::string& manifest) const {
    if (text_of(*stored) != manifest) throw changed_meanwhile(name_);
  }

  void await_turn(const std::string& manifest) {
    constexpr std::chrono::milliseconds kNap{10};
    while (true) {
      check_for_interrupt();
      connection_.send({"WATCH", manifests_, pauses_});
      connection_.send(manifest_query());
      connection_.send({"EXISTS", pauses_});
      connection_.drain(2);
      require_manifest(connection_.receive(), manifest);
      if (connection_.receive()->integer == 0 || !Pause::is_held(connection_, pauses_)) return;
      connection_.call({"UNWATCH"});
      std::this_thread::sleep_for(kNap);
    }
  }

  Address address_;
  std::string name_;
  Connection connection_;
  Room room_;
  Keys keys_;
  std::string manifests_;
  std::string manifest_field_;
  std::string pauses_;
  bool has_values_;
};

}  // namespace
}  // namespace valkey

std::unique_ptr<LiveExport> open_live_valkey(const Target& target, const LiveLayout& layout) {
  return std::make_unique<valkey::LiveValkey>(target, layout);
}

}  // namespace schottky::exporter
