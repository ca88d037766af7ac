// jsonb: one escaped run of tagged values, a container giving its count before its members.
#include "codec/families.h"

extern "C" {
#include <catalog/pg_collation.h>
#include <utils/jsonb.h>
#include <utils/memutils.h>
}

#include "codec/numeric.h"
#include "codec/pieces.h"
#include "locale/collation.h"

namespace schottky::codec {
namespace {

// In the order of comparison. By an old accident, a top-level [] comes before everything.
enum Tag : uint8_t { kTopEmptyArray = 1, kNull, kString, kNumber, kFalse, kTrue, kArray, kObject };

// Steps through the members of a stored container.
class Members {
 public:
  Members(const JsonbContainer* container, uint32 first)
      : entry_(container->children + first),
        data_(reinterpret_cast<const uint8_t*>(container->children +
                                               JsonContainerSize(container) *
                                                   (JsonContainerIsObject(container) ? 2 : 1))),
        offset_(first == 0 ? 0 : getJsonbOffset(container, static_cast<int>(first))) {}

  struct Member {
    JEntry entry;
    ByteView text;        // a string
    const void* aligned;  // a number or a container
  };

  Member next() {
    const uint32 start = offset_;
    JBE_ADVANCE_OFFSET(offset_, *entry_);
    return {*entry_++, {data_ + start, data_ + offset_}, data_ + INTALIGN(start)};
  }

 private:
  const JEntry* entry_;
  const uint8_t* data_;
  uint32 offset_;
};

class JsonbCodec final : public Codec {
  void encode(Writer& out, Datum value) override {
    const JsonbContainer* root = &DatumGetJsonbP(value)->root;
    out.escaped([&] {
      if (JsonContainerIsScalar(root)) return write_member(out, Members(root, 0).next());
      if (JsonContainerIsArray(root) && JsonContainerSize(root) == 0)
        return out.byte(kTopEmptyArray);
      write_container(out, root);
    });
  }

  void write_container(Writer& out, const JsonbContainer* container) {
    check_stack_depth();
    const uint32 count = JsonContainerSize(container);
    const bool is_object = JsonContainerIsObject(container);
    out.byte(is_object ? kObject : kArray);
    write_count(out, count);
    Members keys(container, 0);
    Members values(container, is_object ? count : 0);
    for (uint32 i = 0; i < count; ++i) {
      CHECK_FOR_INTERRUPTS();
      if (is_object) write_string(out, keys.next().text);
      write_member(out, values.next());
    }
  }

  void write_member(Writer& out, const Members::Member& member) {
    switch (member.entry & JENTRY_TYPEMASK) {
      case JENTRY_ISNULL: return out.byte(kNull);
      case JENTRY_ISBOOL_FALSE: return out.byte(kFalse);
      case JENTRY_ISBOOL_TRUE: return out.byte(kTrue);
      case JENTRY_ISSTRING: out.byte(kString); return write_string(out, member.text);
      case JENTRY_ISNUMERIC:
        out.byte(kNumber);
        return write_numeric(out, static_cast<const varlena*>(member.aligned));
      default: return write_container(out, static_cast<const JsonbContainer*>(member.aligned));
    }
  }

  void write_string(Writer& out, ByteView text) {
    if (!collation->bytewise()) write_terminated(out, collation->sort_key(text));
    write_terminated(out, text);
  }

  Datum decode(Reader& in) override {
    JsonbValue root = {};
    unclaimed_ = in.remaining();
    in.escaped([&] {
      const uint8_t tag = in.byte();
      if (tag == kTopEmptyArray) {
        root.type = jbvArray;
        return;
      }
      read_value(in, tag, root);
      in.require(root.type != jbvArray || root.val.array.nElems > 0, kUnknownTag);
    });
    return JsonbPGetDatum(JsonbValueToJsonb(&root));
  }

  void read_value(Reader& in, uint8_t tag, JsonbValue& value) {
    check_stack_depth();
    CHECK_FOR_INTERRUPTS();
    switch (tag) {
      case kNull: value.type = jbvNull; return;
      case kFalse:
      case kTrue:
        value.type = jbvBool;
        value.val.boolean = tag == kTrue;
        return;
      case kString: read_string(in, value); return;
      case kNumber:
        value.type = jbvNumeric;
        value.val.numeric = reinterpret_cast<Numeric>(read_numeric(in));
        return in.require(!numeric_is_nan(value.val.numeric) && !numeric_is_inf(value.val.numeric),
                          "a jsonb number is not finite");
      case kArray: return read_array(in, value);
      case kObject: return read_object(in, value);
      default: return in.fail(kUnknownTag);
    }
  }

  ByteView read_string(Reader& in, JsonbValue& value) const {
    if (!collation->bytewise()) in.until(0);
    const Buffer text = in.until(0);
    value.type = jbvString;
    value.val.string.val = reinterpret_cast<char*>(text.data());
    value.val.string.len = static_cast<int>(text.size());
    return checked_text(in, text);
  }

  void read_array(Reader& in, JsonbValue& value) {
    const auto elements = claim_members<JsonbValue>(in);
    for (JsonbValue& element : elements) read_value(in, in.byte(), element);
    value.type = jbvArray;
    value.val.array.nElems = static_cast<int>(elements.size());
    value.val.array.elems = elements.data();
  }

  void read_object(Reader& in, JsonbValue& value) {
    const auto pairs = claim_members<JsonbPair>(in);
    ByteView previous;
    for (JsonbPair& pair : pairs) {
      const ByteView key = read_string(in, pair.key);
      in.require(&pair == pairs.data() || is_stored_before(previous, key),
                 "a jsonb object's keys are not in order");
      previous = key;
      read_value(in, in.byte(), pair.value);
    }
    value.type = jbvObject;
    value.val.object.nPairs = static_cast<int>(pairs.size());
    value.val.object.pairs = pairs.data();
  }

  // Nested containers must not each claim the same bytes, or memory would grow with their square.
  template <class Member>
  std::span<Member> claim_members(Reader& in) {
    const uint32_t count = read_count(in);
    in.require(count <= unclaimed_ && count <= MaxAllocSize / sizeof(Member), kCountTooLarge);
    unclaimed_ -= count;
    return pg::make_array<Member>(count);
  }

  static constexpr const char* kUnknownTag = "a jsonb value has an invalid tag";
  size_t unclaimed_ = 0;
};

}  // namespace

// Its strings compare under the database's default collation, whatever the call's is.
Codec* make_jsonb(Resolver& resolver, const Type&) {
  Codec* codec = pg::make<JsonbCodec>();
  codec->collation = &resolver.collation(DEFAULT_COLLATION_OID);
  return codec;
}

}  // namespace schottky::codec
