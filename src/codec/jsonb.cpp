// Converts between stored jsonb and the layout of kernel/jsonb.h.
#include "codec/families.h"

extern "C" {
#include <catalog/pg_collation.h>
#include <utils/jsonb.h>
#include <utils/memutils.h>
}

#include "codec/numeric.h"
#include "codec/pieces.h"
#include "kernel/jsonb.h"
#include "locale/collation.h"

namespace schottky::codec {
namespace {

using enum jsonb::Tag;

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

// Builds the server's form of a document as it is read.
class Tree {
 public:
  using Slot = JsonbValue*;

  explicit Tree(Reader& in) : in_(in) {}

  static void null(Slot slot) { slot->type = jbvNull; }

  static void boolean(Slot slot, bool truth) {
    slot->type = jbvBool;
    slot->val.boolean = truth;
  }

  void string(Slot slot, ByteView text) {
    slot->type = jbvString;
    slot->val.string.val = const_cast<char*>(to_text(checked_text(in_, text)).data());
    slot->val.string.len = static_cast<int>(text.size());
  }

  static void number(Slot slot, const decimal::Parts& parts) {
    slot->type = jbvNumeric;
    slot->val.numeric = reinterpret_cast<Numeric>(numeric_from(parts));
  }

  void array(Slot slot, uint32_t count, auto read_value) {
    slot->type = jbvArray;
    slot->val.array.nElems = static_cast<int>(count);
    slot->val.array.elems =
        read_members<JsonbValue>(count, [&](JsonbValue& element) { read_value(&element); });
  }

  void object(Slot slot, uint32_t count, auto read_key, auto read_value) {
    slot->type = jbvObject;
    slot->val.object.nPairs = static_cast<int>(count);
    slot->val.object.pairs = read_members<JsonbPair>(count, [&](JsonbPair& pair) {
      read_key(&pair.key);
      read_value(&pair.value);
    });
  }

 private:
  template <class Member>
  Member* read_members(uint32_t count, auto read_member) {
    check_stack_depth();
    in_.require(count <= MaxAllocSize / sizeof(Member), kCountTooLarge);
    const auto members = pg::make_array<Member>(count);
    for (Member& member : members) {
      CHECK_FOR_INTERRUPTS();
      read_member(member);
    }
    return members.data();
  }

  Reader& in_;
};

class JsonbCodec final : public Codec {
  void encode(Writer& out, Datum value) override {
    const JsonbContainer* root = &DatumGetJsonbP(value)->root;
    out.escaped([&] {
      if (JsonContainerIsScalar(root)) return write_member(out, Members(root, 0).next());
      write_container(out, root, true);
    });
  }

  void write_container(Writer& out, const JsonbContainer* container, bool is_top = false) {
    check_stack_depth();
    const uint32 count = JsonContainerSize(container);
    const bool is_object = JsonContainerIsObject(container);
    jsonb::start_container(out, is_object ? kObject : kArray, count, is_top);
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

  void write_string(Writer& out, ByteView text) { jsonb::write_string(out, *collation, text); }

  Datum decode(Reader& in) override {
    JsonbValue root = {};
    Tree tree(in);
    jsonb::DocumentReader(in, tree, !collation->bytewise()).read(&root);
    return JsonbPGetDatum(JsonbValueToJsonb(&root));
  }
};

}  // namespace

// Its strings compare under the database's default collation, whatever the call's is.
Codec* make_jsonb(Resolver& resolver, const Type&) {
  Codec* codec = pg::make<JsonbCodec>();
  codec->collation = &resolver.collation(DEFAULT_COLLATION_OID);
  return codec;
}

}  // namespace schottky::codec
