#include "key_codec.h"

#include "../kernel/prefix.h"
#include "descriptor.h"
#include "flat.h"

namespace schottky::library {
namespace {

[[noreturn, gnu::noinline]] void blame(const Descriptor& key, size_t index, const Error& error) {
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
  [[gnu::noinline]] void on_fault(const char* reason, size_t offset) const override {
    throw Error(Fault::kKey,
                "malformed key at byte offset " + std::to_string(offset) + ": " + reason +
                    "; check that the key is of this descriptor, and has no export prefix");
  }
};
constexpr FaultThrower kFaultThrower;

// Has `use` compiled once for each direction, so that the mask of a payload is a constant.
auto with_direction(Order order, auto use) {
  return is_descending(order) ? use(make_order(true, is_nulls_first(order)))
                              : use(make_order(false, is_nulls_first(order)));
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
      with_direction(field.order, [&](Order order) {
        out.field(order, [&] {
          if (!kFlat && field.flat == Flat::kNo) return field.codec->write(out, values[index]);
          with_flat(field.flat, [&](auto form) { form.write(out, values[index]); });
        });
      });
      if (out.fault() != nullptr) refuse_value(out.fault());
    });
  });
}

[[gnu::always_inline]] inline ByteView write_key(const Descriptor& key, KeyCodec::Values values,
                                                 std::vector<uint8_t>& buffer) {
  require_room(key, values.size());
  return key.flat ? write_fields<true>(key, values, buffer)
                  : write_fields<false>(key, values, buffer);
}

// Returns how many fields it read. There is room for all in `values`.
template <bool kFlat>
[[gnu::flatten]] size_t read_fields(const Descriptor& key, ByteView bytes, bool is_prefix,
                                    Value* values, Buffer scratch, Arena& arena) {
  Reader in(bytes, scratch, &kFaultThrower);
  Value* value = values;
  try {
    for (const Field& field : key.fields) {
      if (in.remaining() == 0 && is_prefix) break;
      // Each value is made in place, since copying what was only just stored stalls the processor.
      const auto read_flat = [&] {
        with_flat(field.flat, [&](auto form) { new (value) Value(form.read(in)); });
      };
      const auto read_other = [&] { new (value) Value(field.decoder().read(in, arena)); };
      const bool present = with_direction(field.order, [&](Order order) {
        return kFlat || field.flat != Flat::kNo ? in.field(order, read_flat)
                                                : in.field(order, read_other);
      });
      if (!present) new (value) Value();
      ++value;
    }
  } catch (const Error& error) {
    blame(key, value - values, error);
  }
  in.require(in.remaining() == 0, "bytes are left over");
  return value - values;
}

[[gnu::noinline]] size_t read_any_fields(const Descriptor& key, ByteView bytes, bool is_prefix,
                                         Value* values, Buffer scratch, Arena& arena) {
  arena.clear();
  return read_fields<false>(key, bytes, is_prefix, values, scratch, arena);
}

bool starts_within(ByteView bytes, ByteView area) {
  return reinterpret_cast<uintptr_t>(bytes.data()) - reinterpret_cast<uintptr_t>(area.data()) <
         area.size();
}

[[gnu::noinline, gnu::cold]] void grow(auto& vector, size_t size) { vector.resize(size); }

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
  if (descriptor_->has_bytea) work.key_.swap(work.earlier_key_);
  return write_key(*descriptor_, values, work.key_);
}

[[gnu::flatten]] KeyCodec::Values KeyCodec::decode(ByteView bytes, Workspace& work,
                                                   Extent extent) const {
  const Descriptor& key = *descriptor_;
  if (starts_within(bytes, work.scratch_)) [[unlikely]] {
    work.scratch_.swap(work.earlier_scratch_);
  }
  // Unescaping only shrinks bytes, so scratch space of the key's size is enough.
  if (work.scratch_.size() < bytes.size()) grow(work.scratch_, 2 * bytes.size());
  if (work.values_.size() < key.fields.size()) grow(work.values_, key.fields.size());
  Value* const values = work.values_.data();
  const bool is_prefix = extent == Extent::kPrefix;
  return {values, key.flat
                      ? read_fields<true>(key, bytes, is_prefix, values, work.scratch_, work.arena_)
                      : read_any_fields(key, bytes, is_prefix, values, work.scratch_, work.arena_)};
}

KeyRange KeyCodec::bounds(Values prefix, Workspace& work) const {
  const std::string start(to_text(write_key(*descriptor_, prefix, work.bound_)));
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
    std::string bytes(to_text(write_key(*descriptor_, values, work.bound_)));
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
      return descriptor_->fields[leading.size()].parse_json(Json::parse(json, Fault::kValue),
                                                            work.arena_);
    } catch (const Error& error) {
      blame(*descriptor_, leading.size(), error);
    }
  };
  const std::array ends = {end_in(low), end_in(high)};
  return bounds(leading, ends[0], ends[1], brackets, work);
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
    work.values_[index] = key.fields[index].parse_json(*given[index], work.arena_);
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
  // The limit on size looks at the whole string, so a long one gets its addition from another.
  constexpr size_t kShort = kMaxSize / 256;
  std::string addition;
  std::string& text = out.size() <= kShort ? out : addition;
  key.names.print(values.size(), text, [&](size_t index) {
    key.fields[index].decoder().print_nullable(values[index], text);
  });
  if (!addition.empty()) out += addition;
}

}  // namespace schottky::library
