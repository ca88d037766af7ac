// What the planner tells the executor about one Schottky Sort.
#pragma once

#include "pg/postgres.h"

extern "C" {
#include <catalog/pg_type.h>
#include <nodes/makefuncs.h>
#include <nodes/plannodes.h>
}

namespace schottky::sort {

inline constexpr const char* kNodeName = "Schottky Sort";

struct SortKey {
  int column;  // from 0
  Oid ordering_operator;
  Oid collation;
  bool nulls_first;
  std::array<uint8_t, 3> padding = {};  // plans are copied and printed bytewise
};

struct Options {
  // What the input's rows are sorted by.
  std::span<const SortKey> keys;
  // The keys of the Sort that the node stands for. Their expressions are the node's custom_exprs.
  std::span<const SortKey> original_keys;
  bool verify;

  // Plans are copied and sent to workers, so they can hold only nodes.
  List* to_list() const { return list_make3(pack(keys), pack(original_keys), makeBoolean(verify)); }

  static Options of(const CustomScan* plan) {
    const List* list = plan->custom_private;
    return {unpack(linitial_node(Const, list)), unpack(lsecond_node(Const, list)),
            boolVal(lthird(list))};
  }

 private:
  static Const* pack(std::span<const SortKey> keys) {
    const varlena* bytes =
        pg::make_varlena({reinterpret_cast<const uint8_t*>(keys.data()), keys.size_bytes()});
    return makeConst(BYTEAOID, -1, InvalidOid, -1, PointerGetDatum(bytes), false, false);
  }

  static std::span<const SortKey> unpack(const Const* packed) {
    const auto bytes = pg::bytes_of(pg::pointer<varlena>(packed->constvalue));
    return {reinterpret_cast<const SortKey*>(bytes.data()), bytes.size() / sizeof(SortKey)};
  }
};

}  // namespace schottky::sort
