// contrib's hstore: all its text run together, then where each key and value ends.
#include "codec/families.h"

#include "codec/pieces.h"

namespace schottky::codec {
namespace {

// As stored: a header, an entry for each key and each value, and then their text.
struct Stored {
  int32 varlena_header;
  uint32 flagged_count;

  static constexpr uint32 kCurrentFormat = 0x80000000;
  static constexpr uint32 kCountMask = 0x0fffffff;
  // An entry is the offset at which its text ends, with these flags.
  static constexpr uint32 kFirst = 0x80000000;
  static constexpr uint32 kNull = 0x40000000;
  static constexpr uint32 kEndMask = 0x3fffffff;

  uint32 count() const { return flagged_count & kCountMask; }
  std::span<uint32> entries() { return {reinterpret_cast<uint32*>(this + 1), 2 * size_t{count()}}; }
  uint8_t* text() { return reinterpret_cast<uint8_t*>(entries().data() + entries().size()); }
};

// Lengths are doubled so that this fits just after the empty string.
constexpr uint32_t kNullValue = 1;

class Hstore final : public Codec {
  static constexpr const char* kInvalid = "an hstore's lengths or keys are invalid";

  void encode(Writer& out, Datum value) override {
    auto* stored = reinterpret_cast<Stored*>(PG_DETOAST_DATUM(value));
    if ((stored->flagged_count & Stored::kCurrentFormat) == 0 && stored->count() > 0) {
      return out.fail("an hstore is in the format of before 9.0; append ''::hstore to convert it");
    }
    const std::span<uint32> entries = stored->entries();
    out.escaped([&] {
      write_terminated(out,
                       {stored->text(), entries.empty() ? 0 : entries.back() & Stored::kEndMask});
      write_count(out, stored->count());
      uint32 start = 0;
      for (size_t i = 0; i < entries.size(); i += 2) {
        const uint32 key_end = entries[i] & Stored::kEndMask;
        const uint32 value_end = entries[i + 1] & Stored::kEndMask;
        const bool is_null = (entries[i + 1] & Stored::kNull) != 0;
        write_count(out, key_end - start);
        write_count(out, is_null ? kNullValue : 2 * (value_end - key_end));
        start = value_end;
      }
    });
  }

  Datum decode(Reader& in) override {
    Stored* stored = nullptr;
    in.escaped([&] {
      const ByteView text = in.until(0);
      const size_t count = read_member_count(in);
      const size_t size = sizeof(Stored) + 2 * count * sizeof(uint32) + text.size();
      stored = static_cast<Stored*>(palloc(size));
      SET_VARSIZE(stored, size);
      stored->flagged_count = count | Stored::kCurrentFormat;
      std::ranges::copy(text, stored->text());
      read_entries(in, text, stored->entries());
    });
    return PointerGetDatum(stored);
  }

  static void read_entries(Reader& in, ByteView text, std::span<uint32> entries) {
    size_t end = 0;
    const auto take = [&](size_t size) {
      in.require(size <= text.size() - end, kInvalid);
      return checked_text(in, text.subspan(std::exchange(end, end + size), size));
    };

    ByteView previous;
    for (size_t i = 0; i < entries.size(); i += 2) {
      CHECK_FOR_INTERRUPTS();
      const ByteView key = take(read_count(in));
      in.require(i == 0 || is_stored_before(previous, key), kInvalid);
      previous = key;
      entries[i] = end | (i == 0 ? Stored::kFirst : 0);

      const uint32_t doubled = read_count(in);
      in.require(doubled == kNullValue || doubled % 2 == 0, kInvalid);
      take(doubled / 2);
      entries[i + 1] = end | (doubled == kNullValue ? Stored::kNull : 0);
    }
    in.require(end == text.size(), kInvalid);
  }
};

}  // namespace

Codec* make_hstore(Resolver&, const Type&) { return pg::make<Hstore>(); }

}  // namespace schottky::codec
