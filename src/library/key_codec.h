// Builds and reads the keys that a descriptor describes, with no server.
//
//   const KeyCodec codec(descriptor_or_manifest);
//   Workspace work;
//   const ByteView key = codec.encode(codec.parse_json(R"([42, "Ada"])", work), work);
//   codec.append_json(codec.decode(key, work), line);
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "arena.h"

namespace schottky::library {

struct Descriptor;

// The memory of one thread's calls. Reuse it, and most calls allocate nothing.
class Workspace {
  friend class KeyCodec;

  Arena arena_;
  std::vector<Value> values_;
  std::vector<uint8_t> scratch_;
  std::vector<uint8_t> key_;
  std::vector<uint8_t> bound_;
  // A key may hold another as a bytea, so the last result must outlive the call that takes it.
  std::vector<uint8_t> earlier_scratch_;
  std::vector<uint8_t> earlier_key_;
};

// The keys from `start` up to, but not including, `stop`. The bytes may be any.
struct KeyRange {
  std::string start;
  std::string stop;
};

// Immutable, and so safe to share between threads. Its calls throw Error.
class [[gnu::visibility("default")]] KeyCodec {
 public:
  // One for each of the leading fields. Those from this class last until the workspace gives
  // others, and no longer than the codec.
  using Values = std::span<const Value>;
  enum class Extent : uint8_t { kWholeKey, kPrefix };

  explicit KeyCodec(std::string_view descriptor_or_manifest);

  size_t field_count() const;
  const std::string& fingerprint() const;

  // With fewer values than fields it is a prefix. It lasts until the workspace's next key, and
  // may be a bytea in that one. Likewise, a bytea that decode() gave may be the next key to decode.
  ByteView encode(Values values, Workspace& work) const;
  Values decode(ByteView key, Workspace& work, Extent extent = Extent::kWholeKey) const;

  // The keys that begin with `prefix`.
  KeyRange bounds(Values prefix, Workspace& work) const;
  // Those of them whose next field lies between two values, as schottky_bounds gives them.
  KeyRange bounds(Values prefix, const Value& low, const Value& high, std::string_view brackets,
                  Workspace& work) const;
  // The same, from JSON.
  KeyRange bounds_json(std::string_view prefix, std::string_view low, std::string_view high,
                       std::string_view brackets, Workspace& work) const;

  // An array of values, or an object with the names of their fields.
  Values parse_json(std::string_view json, Workspace& work) const;
  // Each as its type's input function takes it, or empty for NULL.
  Values parse_text(std::span<const std::optional<std::string_view>> texts, Workspace& work) const;

  // Appends {"name": value, ...}. The values must be ones that decode() gave.
  void append_json(Values values, std::string& out) const;

 private:
  std::shared_ptr<const Descriptor> descriptor_;
};

}  // namespace schottky::library
