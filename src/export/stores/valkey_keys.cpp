#include "export/stores/valkey_keys.h"

#include <random>

#include "export/base/text.h"

namespace schottky::exporter::valkey {
namespace {

constexpr std::size_t kMaxCommandWords = 1024;
constexpr std::size_t kMaxCommandSize = 64 << 10;

// Appends commands that repeat `start` and then have some of the words that add() gives an edit.
template <typename Add>
void spell(std::vector<Command>& commands, const Command& start, const Edits& edits, bool removals,
           Add add) {
  Command command = start;
  for (const auto& [key, value] : edits) {
    if (value.has_value() == removals) continue;
    add(command, key, value ? std::string_view(*value) : "");
    if (command.words() < kMaxCommandWords && command.text().size() < kMaxCommandSize) continue;
    commands.push_back(std::exchange(command, start));
  }
  if (command.words() > start.words()) commands.push_back(std::move(command));
}

// Calls visit(reply) with the hash's or set's entry for each name, asking for a few at a time.
template <typename Visit>
void look_up(Connection& connection, const Command& start, Names names, Visit visit) {
  while (!names.empty()) {
    Command command = start;
    for (; !names.empty() && command.words() < kMaxCommandWords / 4; names = names.subspan(1)) {
      command.add(names.front());
    }
    const Reply reply = connection.call(command);
    for (const redisReply* entry : std::span(reply->element, reply->elements)) visit(*entry);
  }
}

}  // namespace

std::string companion(const std::string& key, const std::string& suffix) {
  const std::size_t open = key.find('{');
  const std::size_t close = key.find('}', open);
  if (close != std::string::npos && close > open + 1) return key + ":" + suffix;
  if (key.find('}') == std::string::npos) return "{" + key + "}:" + suffix;
  throw Error("a Valkey key cannot have \"}\" without a hash tag", "Choose another key.");
}

std::string random_name() {
  std::random_device random;
  return std::to_string(random()) + std::to_string(random());
}

Keys Keys::published(const std::string& name, const std::string& prefix) {
  return {name, companion(name, "values"), companion(name, "rows:" + to_hex(prefix))};
}

Keys Keys::staged(const std::string& name) {
  const std::string set = companion(name, "staging:" + random_name());
  return {set, set + ":values", set + ":rows"};
}

std::vector<Command> Keys::commands_for(const Step& step, bool has_values) const {
  using Text = std::string_view;
  const auto name = [](Command& command, Text key, Text /*value*/) { command.add(key); };
  const auto member = [](Command& command, Text key, Text /*value*/) { command.add("0").add(key); };
  const auto field = [](Command& command, Text key, Text value) { command.add(key).add(value); };
  std::vector<Command> commands;
  spell(commands, {"ZADD", set}, step.rows, false, member);
  spell(commands, {"ZREM", set}, step.rows, true, name);
  if (has_values) {
    spell(commands, {"HSET", values}, step.rows, false, field);
    spell(commands, {"HDEL", values}, step.rows, true, name);
  }
  spell(commands, {"HSET", locators}, step.locators, false, field);
  spell(commands, {"HDEL", locators}, step.locators, true, name);
  return commands;
}

Found Keys::locate(Connection& connection, Names identities) const {
  Found found;
  look_up(connection, {"HMGET", locators}, identities, [&](const redisReply& entry) {
    found.emplace_back();
    if (entry.type != REDIS_REPLY_NIL) found.back() = text_of(entry);
  });
  return found;
}

bool Keys::has_any(Connection& connection, Names keys) const {
  bool has = false;
  look_up(connection, {"ZMSCORE", set}, keys,
          [&](const redisReply& entry) { has |= entry.type != REDIS_REPLY_NIL; });
  return has;
}

}  // namespace schottky::exporter::valkey
