#include "key_codec.h"

#include "../kernel/prefix.h"
#include "descriptor.h"
#include "encoding.h"

namespace schottky::library {
namespace {

[[noreturn]] void blame(const Descriptor& key, size_t index, const Error& error) {
  if (index == key.fields.size()) throw error;
  throw Error(error.fault(), "field " + std::to_string(index + 1) + " (" + key.names[index] +
                                 "): " + error.what());
}

[[noreturn]] void refuse_value(const char* reason) { throw Error(Fault::kValue, reason); }

void require_room(const Descriptor& key, size_t count) {
  if (count > key.fields.size()) refuse_value("there are more values than the key has fields");
}

// Calls `step` with the index of each of the first `count` fields, and names the field in errors.
[[gnu::always_inline]] inline void for_fields(const Descriptor& key, size_t count, auto step) {
  size_t index = 0;
  try {
    for (; index < count; ++index) step(index);
  } catch (const Error& error) {
    blame(key, index, error);
  }
}

class FaultThrower final : public Reader::Listener {
  void on_fault(const char* reason, size_t offset) const override {
    throw Error(Fault::kKey,
                "malformed key at byte offset " + std::to_string(offset) + ": " + reason +
                    "; check that the key is of this descriptor, and has no export prefix");
  }
};
constexpr FaultThrower kFaultThrower;

// These two do what the write() and read() of a codec with that flat form do.
void write_flat(Writer& out, Flat form, const Value& value) {
  switch (form) {
    case Flat::kInt8: return kind::Int64::write(out, held<int64_t>(value));
    case Flat::kInt4: return kind::Int32::write(out, narrowed<int32_t>(held<int64_t>(value)));
    case Flat::kTimestamp: return kind::Timestamp::write(out, held<int64_t>(value));
    case Flat::kDate: return kind::Date::write(out, narrowed<int32_t>(held<int64_t>(value)));
    default:
      const std::string_view text = held<std::string_view>(value);
      if (!is_utf8(to_bytes(text))) refuse_utf8();
      return kind::String::write(out, text);
  }
}

void read_flat(Reader& in, Flat form, Value& value) {
  switch (form) {
    case Flat::kInt8: value.emplace<int64_t>(kind::Int64::read(in)); return;
    case Flat::kInt4: value.emplace<int64_t>(kind::Int32::read(in)); return;
    case Flat::kTimestamp: value.emplace<int64_t>(kind::Timestamp::read(in)); return;
    case Flat::kDate: value.emplace<int64_t>(kind::Date::read(in)); return;
    default:
      const std::string_view text = value.emplace<std::string_view>(kind::String::read(in));
      in.require(is_utf8(to_bytes(text)), kInvalidText);
  }
}

// A writer or reader that no codec sees stays in registers, hence the two versions of each.
template <bool kFlat>
[[gnu::flatten]] ByteView write_fields(const Descriptor& key, KeyCodec::Values values,
                                       std::vector<uint8_t>& buffer) {
  const Field* const fields = key.fields.data();
  return write_into(buffer, [&](Writer& out) {
    for_fields(key, values.size(), [&](size_t index) {
      const Field& field = fields[index];
      if (values[index].is_null()) return out.null_field(field.order);
      out.field(field.order, [&] {
        if constexpr (kFlat) return write_flat(out, field.flat, values[index]);
        field.codec->write(out, values[index]);
      });
      if (out.fault() != nullptr) refuse_value(out.fault());
    });
  });
}

// Returns how many fields it read.
template <bool kFlat>
[[gnu::flatten]] size_t read_fields(const Descriptor& key, ByteView bytes, bool is_prefix,
                                    std::span<Value> values, Buffer scratch, Arena& arena) {
  const Field* const fields = key.fields.data();
  Reader in(bytes, scratch, &kFaultThrower);
  size_t count = values.size();
  for_fields(key, values.size(), [&](size_t index) {
    if (is_prefix && in.remaining() == 0) {
      count = std::min(count, index);
      return;
    }
    const Field& field = fields[index];
    const bool present = in.field(field.order, [&] {
      if constexpr (kFlat) return read_flat(in, field.flat, values[index]);
      std::construct_at(&values[index], field.decoder().read(in, arena));
    });
    if (!present) values[index].emplace<std::monostate>();
  });
  in.require(in.remaining() == 0, "bytes are left over");
  return count;
}

// Every field starts with 00 or 01, so 02 ends even the empty prefix.
std::string end_of(std::string prefix) {
  const auto end = make_prefix_end({reinterpret_cast<uint8_t*>(prefix.data()), prefix.size()});
  return end ? std::string(to_text(*end)) : "\x02";
}

}  // namespace

KeyCodec::KeyCodec(std::string_view descriptor_or_manifest)
    : descriptor_(std::make_shared<Descriptor>(descriptor_or_manifest)) {}

size_t KeyCodec::field_count() const { return descriptor_->fields.size(); }
const std::string& KeyCodec::fingerprint() const { return descriptor_->fingerprint; }

ByteView KeyCodec::encode(Values values, Workspace& work) const {
  const Descriptor& key = *descriptor_;
  require_room(key, values.size());
  return key.flat ? write_fields<true>(key, values, work.key_)
                  : write_fields<false>(key, values, work.key_);
}

KeyCodec::Values KeyCodec::decode(ByteView bytes, Workspace& work, Extent extent) const {
  // Nothing grows when it is unescaped, but a UUID takes its room before it is known to be whole.
  constexpr size_t kSlack = kind::Uuid::kPayloadSize;
  const Descriptor& key = *descriptor_;
  if (work.scratch_.size() < bytes.size() + kSlack) work.scratch_.resize(2 * bytes.size() + kSlack);
  work.values_.resize(key.fields.size());
  work.arena_.clear();
  const auto read = key.flat ? read_fields<true> : read_fields<false>;
  return Values(work.values_)
      .first(read(key, bytes, extent == Extent::kPrefix, work.values_, work.scratch_, work.arena_));
}

KeyRange KeyCodec::bounds(Values prefix, Workspace& work) const {
  const std::string start(to_text(encode(prefix, work)));
  return {start, end_of(start)};
}

KeyRange KeyCodec::bounds(Values prefix, const Value& low, const Value& high,
                          std::string_view brackets, Workspace& work) const {
  require_room(*descriptor_, prefix.size() + 1);
  Scanner in(brackets, "one of [), [], () and (]");
  const char opening = in.next();
  in.skip_space();
  const char closing = in.next();
  in.require((opening == '[' || opening == '(') && (closing == ']' || closing == ')') && in.done());

  const Order order = descriptor_->fields[prefix.size()].order;
  // What the keys with this value begin with; for no value, the keys with any but NULL.
  const auto lead = [&](const Value& end) {
    std::vector<Value> values(prefix.begin(), prefix.end());
    if (!end.is_null()) values.push_back(end);
    std::string bytes(to_text(encode(values, work)));
    return end.is_null() ? bytes + static_cast<char>(present_tag(order)) : bytes;
  };
  std::pair first(&low, opening == '[');
  std::pair last(&high, closing == ']');
  if (is_descending(order)) std::swap(first, last);
  KeyRange range = {lead(*first.first), lead(*last.first)};
  if (!first.second && !first.first->is_null()) range.start = end_of(range.start);
  if (last.second || last.first->is_null()) range.stop = end_of(range.stop);
  // Some stores refuse a range that is inverted, and none an empty one.
  range.stop = std::max(range.start, range.stop);
  return range;
}

KeyRange KeyCodec::bounds_json(std::string_view prefix, std::string_view low, std::string_view high,
                               std::string_view brackets, Workspace& work) const {
  const Values leading = parse_json(prefix, work);
  require_room(*descriptor_, leading.size() + 1);
  const auto end_in = [&](std::string_view json) {
    try {
      return descriptor_->fields[leading.size()].codec->parse_nullable(
          Json::parse(json, Fault::kValue), work.arena_);
    } catch (const Error& error) {
      blame(*descriptor_, leading.size(), error);
    }
  };
  return bounds(leading, end_in(low), end_in(high), brackets, work);
}

KeyCodec::Values KeyCodec::parse_json(std::string_view json, Workspace& work) const {
  const Descriptor& key = *descriptor_;
  const Json parsed = Json::parse(json, Fault::kValue);
  if (!parsed.is(Json::Type::kArray) && !parsed.is(Json::Type::kObject)) {
    refuse_value("the values must be in a JSON array or object");
  }
  const std::vector<const Json*> given = key.names.in_order(parsed);
  work.arena_.clear();
  work.values_.resize(given.size());
  for_fields(key, given.size(), [&](size_t index) {
    work.values_[index] = key.fields[index].codec->parse_nullable(*given[index], work.arena_);
  });
  return work.values_;
}

KeyCodec::Values KeyCodec::parse_text(std::span<const std::optional<std::string_view>> texts,
                                      Workspace& work) const {
  const Descriptor& key = *descriptor_;
  require_room(key, texts.size());
  work.arena_.clear();
  work.values_.resize(texts.size());
  for_fields(key, texts.size(), [&](size_t index) {
    const std::optional<std::string_view>& text = texts[index];
    work.values_[index] =
        text ? key.fields[index].codec->parse(work.arena_.text(*text), work.arena_) : Value();
  });
  return work.values_;
}

void KeyCodec::append_json(Values values, std::string& out) const {
  const Descriptor& key = *descriptor_;
  require_room(key, values.size());
  key.names.print(values.size(), out, [&](size_t index) {
    key.fields[index].decoder().print_nullable(values[index], out);
  });
}

}  // namespace schottky::library
