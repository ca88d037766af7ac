// tsvector and tsquery. Both compare their stored size before their contents.
#include "codec/families.h"

extern "C" {
#include <tsearch/ts_type.h>
}

#include "codec/pieces.h"
#include "kernel/numbers.h"

namespace schottky::codec {
namespace {

constexpr uint8_t kDescending = 0xff;

class TsVector final : public Codec {
  enum Tag : uint8_t { kWithPositions = 1, kBare };
  static constexpr const char* kInvalid = "a tsvector's size, lexemes or positions are invalid";

  // A stored position has its weight in the top two bits, but compares by position first.
  static uint16_t position_key(WordEntryPos position) { return ~std::rotl(position, 2); }
  static WordEntryPos position_from(uint16_t key) { return std::rotr<uint16_t>(~key, 2); }

  void encode(Writer& out, Datum value) override {
    TSVector vector = DatumGetTSVector(value);
    out.escaped([&] {
      write_count(out, VARSIZE(vector) - DATAHDRSIZE);
      write_count(out, vector->size);
      for (WordEntry& entry : std::span(ARRPTR(vector), vector->size)) {
        out.byte(entry.haspos ? kWithPositions : kBare);
        write_terminated(out, to_bytes({STRPTR(vector) + entry.pos, entry.len}));
        if (!entry.haspos) continue;
        const WordEntryPosVector* positions = _POSVECPTR(vector, &entry);
        write_count(out, positions->npos, kDescending);
        for (int i = 0; i < positions->npos; ++i) out.big_endian(position_key(positions->pos[i]));
      }
    });
  }

  Datum decode(Reader& in) override {
    TSVector vector = nullptr;
    in.escaped([&] {
      // A stored lexeme takes at most twice its room in the key, so a larger size is forged.
      const size_t size = read_count(in);
      const size_t count = read_count(in);
      in.require(size / 2 <= in.remaining() && count <= size / sizeof(WordEntry) &&
                     size - count * sizeof(WordEntry) <= MAXSTRPOS,
                 kInvalid);
      vector = static_cast<TSVector>(palloc0(DATAHDRSIZE + size));
      SET_VARSIZE(vector, DATAHDRSIZE + size);
      vector->size = static_cast<int32>(count);
      read_entries(in, {ARRPTR(vector), count}, {STRPTR(vector), size - count * sizeof(WordEntry)});
    });
    return PointerGetDatum(vector);
  }

  static void read_entries(Reader& in, std::span<WordEntry> entries, std::span<char> data) {
    size_t used = 0;
    const auto take = [&](size_t size) {
      in.require(used + size <= data.size(), kInvalid);
      return data.data() + std::exchange(used, used + size);
    };

    std::string_view previous;
    for (WordEntry& entry : entries) {
      const uint8_t tag = in.byte();
      const std::string_view lexeme = to_text(checked_text(in, in.until(0)));
      in.require((tag == kWithPositions || tag == kBare) && lexeme > previous &&
                     lexeme.size() <= MAXSTRLEN,
                 kInvalid);
      previous = lexeme;
      entry.haspos = tag == kWithPositions;
      entry.len = lexeme.size();
      entry.pos = used;
      std::ranges::copy(lexeme, take(lexeme.size()));
      if (tag == kBare) continue;

      const uint32_t count = read_count(in, kDescending);
      in.require(count >= 1 && count <= MAXNUMPOS, kInvalid);
      used = SHORTALIGN(used);
      auto* positions = reinterpret_cast<WordEntryPosVector*>(take((1 + count) * sizeof(uint16)));
      positions->npos = count;
      for (uint32_t i = 0, last = 0; i < count; last = WEP_GETPOS(positions->pos[i++])) {
        positions->pos[i] = position_from(in.big_endian<uint16_t>());
        in.require(WEP_GETPOS(positions->pos[i]) > static_cast<int>(last), kInvalid);
      }
    }
    in.require(used == data.size(), kInvalid);
  }
};

class TsQuery final : public Codec {
  // Operators come first, the one with the highest code before the others.
  static constexpr uint8_t kOperand = OP_COUNT + 1;
  static_assert(std::array{OP_NOT, OP_AND, OP_OR, OP_PHRASE, OP_COUNT} ==
                std::array{1, 2, 3, 4, 4});

  void encode(Writer& out, Datum value) override {
    auto* query = reinterpret_cast<TSQuery>(PG_DETOAST_DATUM(value));
    out.escaped([&] {
      write_count(out, query->size);
      write_count(out, VARSIZE(query) - COMPUTESIZE(query->size, 0));
      if (query->size > 0) write_node(out, GETQUERY(query), GETOPERAND(query));
    });
  }

  static void write_node(Writer& out, const QueryItem* node, const char* operands) {
    check_stack_depth();
    if (node->type == QI_VAL) {
      out.byte(kOperand);
      kind::Int32::write(out, ~node->qoperand.valcrc);
      write_terminated(out, to_bytes({operands + node->qoperand.distance, node->qoperand.length}));
      return;
    }
    const QueryOperator& operation = node->qoperator;
    out.byte(kOperand - operation.oper);
    write_node(out, node + 1, operands);
    if (operation.oper != OP_NOT) write_node(out, node + operation.left, operands);
    if (operation.oper == OP_PHRASE)
      kind::Int16::write(out, static_cast<int16>(~operation.distance));
  }

  Datum decode(Reader&) override { elog(ERROR, "tsquery cannot be decoded"); }
};

}  // namespace

Codec* make_tsvector(Resolver&, const Type&) { return pg::make<TsVector>(); }

Codec* make_tsquery(Resolver&, const Type&) {
  Codec* codec = pg::make<TsQuery>();
  codec->undecodable =
      "Comparison ignores weights and prefix marks, so an equal query could match other documents.";
  return codec;
}

}  // namespace schottky::codec
