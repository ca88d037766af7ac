// The record that is stored with an export and says what its bytes mean.
#include "export/base/manifest.h"

#include <algorithm>
#include <array>
#include <limits>
#include <nlohmann/json.hpp>

#include "export/base/error.h"
#include "export/base/text.h"
#include "export/base/wire.h"

namespace schottky::exporter {
namespace {

using Json = nlohmann::json;

constexpr int kOneOffVersion = 1;
constexpr int kFollowedVersion = 2;
constexpr int kMaxDepth = 1000;  // Copying and printing JSON recurse.
constexpr std::array<std::string_view, 3> kValueKinds = {"none", "bytea", "text"};

Error damaged(const std::string& why) {
  return Error("the manifest is damaged", "Export to another target.", why);
}

Json parse_json(const std::string& text) {
  return Json::parse(text, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > kMaxDepth) throw damaged("It is nested too deeply.");
    return true;
  });
}

// An enum may have gained labels at its end, and only encoding depends on a collation's weights.
bool is_compatible(const Json& stored, const Json& now, bool encoding) {
  const auto same = [&](const char* member) {
    return stored.value(member, Json()) == now.value(member, Json());
  };
  const Json labels = stored.value("labels", Json::array());
  const Json labels_now = now.value("labels", Json::array());
  const Json parts = stored.value("parts", Json::array());
  const Json parts_now = now.value("parts", Json::array());
  return same("kind") && (!encoding || (same("collation") && same("case_folding"))) &&
         std::ranges::mismatch(labels, labels_now).in1 == labels.end() &&
         std::ranges::equal(parts, parts_now, [&](const Json& part, const Json& part_now) {
           return is_compatible(part, part_now, encoding);
         });
}

Contents read_contents(const Json& manifest, bool is_followed) {
  if (!is_followed) return {manifest.at("rows"), Checksum::kSha256, manifest.at("sha256"), 0};
  std::string sum;
  if (!from_hex(manifest.at("sum").get<std::string>(), sum) ||
      sum.size() != sizeof(std::uint64_t)) {
    throw damaged("Its sum is not 16 hex digits.");
  }
  return {manifest.at("rows"), Checksum::kSum, "", WireReader(sum).number<std::uint64_t>()};
}

Following read_following(const Json& manifest) {
  const Json& source = manifest.at("source");
  return {.position = parse_lsn(manifest.at("position").get<std::string>()),
          .system = source.at("system"),
          .timeline = source.at("timeline"),
          .database = source.at("database"),
          .selection = source.at("selection"),
          .shape = source.at("shape"),
          .slot = source.at("slot"),
          .follower = source.at("follower")};
}

}  // namespace

bool Field::decodes_as(const Field& now) const {
  return is_compatible(parse_json(layout), parse_json(now.layout), false);
}

bool Field::encodes_as(const Field& now) const {
  return is_compatible(parse_json(layout), parse_json(now.layout), true);
}

Descriptor Descriptor::parse(const std::string& json) {
  const Json parsed = parse_json(json);
  Descriptor descriptor{json, parsed.at("fingerprint"), parsed.at("encoding"), {}};
  for (const Json& field : parsed.at("fields")) {
    std::string order = field.at("direction") == "desc" ? "desc" : "asc";
    order += field.at("nulls") == "first" ? " nulls first" : " nulls last";
    descriptor.fields.push_back({field.at("type"), order, field.at("decodable"),
                                 field.at("layout").dump(), field.value("is_key", false)});
  }
  return descriptor;
}

std::string Descriptor::order_by(std::size_t count) const {
  return joined(count, [&](std::size_t i) { return column_name(i) + " " + fields[i].order; });
}

Manifest Manifest::parse(const std::string& json) try {
  const Json parsed = parse_json(json);
  const bool is_followed = parsed.at("version") == kFollowedVersion;
  if (!is_followed && parsed.at("version") != kOneOffVersion) {
    throw Error("the manifest has version " + parsed.at("version").dump() +
                    ", and this program reads versions up to " + std::to_string(kFollowedVersion),
                "Use the schottky-export that wrote it.");
  }
  const auto* kind = std::ranges::find(kValueKinds, parsed.at("values").get<std::string>());
  if (kind == kValueKinds.end()) throw damaged("It names an unknown kind of values.");
  return {.descriptor = Descriptor::parse(parsed.at("descriptor").dump()),
          .collations = parsed.at("collations"),
          .values = static_cast<ValueKind>(kind - kValueKinds.begin()),
          .contents = read_contents(parsed, is_followed),
          .exported_at = parsed.at("exported_at"),
          .time_zone = parsed.at("time_zone"),
          .settings = parsed.value("settings", Json::object()),
          .following = is_followed ? std::optional(read_following(parsed)) : std::nullopt};
} catch (const Json::exception& error) {
  throw damaged(error.what());
}

bool Manifest::is_followed(const std::string& json) {
  return Json::parse(json, nullptr, false).contains("position");
}

std::string Manifest::to_json() const {
  Json json;
  json["version"] = following ? kFollowedVersion : kOneOffVersion;
  json["descriptor"] = parse_json(descriptor.json);
  json["collations"] = collations;
  json["values"] = std::string(kValueKinds.at(static_cast<std::size_t>(values)));
  json["rows"] = contents.rows;
  if (following) {
    json["sum"] = to_hex(big_endian(contents.sum));
    json["position"] = format_lsn(following->position);
    json["source"] = {{"system", following->system},     {"timeline", following->timeline},
                      {"database", following->database}, {"selection", following->selection},
                      {"shape", following->shape},       {"slot", following->slot},
                      {"follower", following->follower}};
  } else {
    json["sha256"] = contents.sha256;
  }
  json["exported_at"] = exported_at;
  json["time_zone"] = time_zone;
  json["settings"] = settings;
  return json.dump();
}

std::size_t Manifest::max_size() const {
  Manifest longest = *this;
  longest.contents.rows = std::numeric_limits<std::uint64_t>::max();
  longest.contents.sha256.assign(2 * SHA256_DIGEST_LENGTH, '0');
  return longest.to_json().size();
}

}  // namespace schottky::exporter
