// jsonb: one escaped run of tagged values, a container giving its count before its members.
#pragma once

#include "decimal.h"
#include "pieces.h"

namespace schottky::jsonb {

// In the order of comparison. By an old accident, a top-level [] comes before everything.
enum Tag : uint8_t { kTopEmptyArray = 1, kNull, kString, kNumber, kFalse, kTrue, kArray, kObject };

// The members follow. An object's are ordered by is_stored_before(), each a string and a value.
inline void start_container(Writer& out, Tag tag, uint32_t count, bool is_top) {
  if (is_top && tag == kArray && count == 0) return out.byte(kTopEmptyArray);
  out.byte(tag);
  write_count(out, count);
}

// `collation` is the database's default one.
template <class Collation>
void write_string(Writer& out, Collation& collation, ByteView text) {
  if (!collation.bytewise()) write_terminated(out, collation.sort_key(text));
  write_terminated(out, text);
}

// Checks a document, and hands its values to a sink. A slot is the sink's own notion of where a
// value goes. The sink limits the depth, and has:
//
//   null(slot), boolean(slot, bool), string(slot, ByteView), number(slot, decimal::Parts)
//   array(slot, count, read_value), which calls read_value(slot) for each element
//   object(slot, count, read_key, read_value), which calls read_key(slot) before each value
template <class Sink>
class DocumentReader {
 public:
  using Slot = typename Sink::Slot;

  DocumentReader(Reader& in, Sink& sink, bool collated)
      : in_(in), sink_(sink), unclaimed_(in.remaining()), collated_(collated) {}

  void read(Slot root) {
    in_.escaped([&] { read_value(root, true); });
  }

 private:
  static constexpr const char* kInvalidTag = "a jsonb value has an invalid tag";

  void read_value(Slot slot, bool is_top = false) {
    const auto read_member = [this](Slot member) { read_value(member); };
    switch (const uint8_t tag = in_.byte()) {
      case kNull: return sink_.null(slot);
      case kFalse:
      case kTrue: return sink_.boolean(slot, tag == kTrue);
      case kString: return sink_.string(slot, read_string());
      case kNumber: {
        const decimal::Parts number = decimal::read_numeric(in_);
        in_.require(decimal::is_finite(number.of), "a jsonb number is not finite");
        return sink_.number(slot, number);
      }
      case kTopEmptyArray:
      case kArray: {
        const uint32_t count = tag == kArray ? claim_members() : 0;
        in_.require((is_top && count == 0) == (tag == kTopEmptyArray), kInvalidTag);
        return sink_.array(slot, count, read_member);
      }
      case kObject: {
        std::optional<ByteView> previous;
        const auto read_key = [&](Slot member) {
          const ByteView key = read_string();
          in_.require(!previous || is_stored_before(*previous, key),
                      "a jsonb object's keys are not in order");
          previous = key;
          sink_.string(member, key);
        };
        return sink_.object(slot, claim_members(), read_key, read_member);
      }
      default: return in_.fail(kInvalidTag);
    }
  }

  ByteView read_string() {
    if (collated_) in_.until(0);
    return in_.until(0);
  }

  // A forged count in each of many nested containers could otherwise ask for quadratic memory.
  uint32_t claim_members() {
    const uint32_t count = read_count(in_);
    in_.require(count <= unclaimed_, kCountTooLarge);
    if (!in_.ok()) return 0;
    unclaimed_ -= count;
    return count;
  }

  Reader& in_;
  Sink& sink_;
  size_t unclaimed_;
  bool collated_;
};

}  // namespace schottky::jsonb
