// The server's base headers, for C++. Include this first, and wrap further ones in extern "C".
//
// ereport is a longjmp, so no object with a destructor may live in a frame that calls the server.
#pragma once

// port.h redefines names such as printf, so the standard headers must come before it.
#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <new>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

extern "C" {
#include <postgres.h>

#include <access/transam.h>
#include <fmgr.h>
#include <lib/stringinfo.h>
#include <miscadmin.h>
#include <nodes/pg_list.h>
#include <storage/shmem.h>  // older minor releases declare mul_size here
#if __has_include(<varatt.h>)
#include <varatt.h>
#endif
}

// Opens the definition of a function that SQL calls.
#define SQL_FUNCTION(name)   \
  extern "C" {               \
  PG_FUNCTION_INFO_V1(name); \
  }                          \
  extern "C" Datum name(PG_FUNCTION_ARGS)

namespace schottky::pg {

// Constructs an object in the current memory context, which will free it without destroying it.
template <class T, class... Arguments>
T* make(Arguments&&... arguments) {
  static_assert(std::is_trivially_destructible_v<T>);
  return new (palloc(sizeof(T))) T{std::forward<Arguments>(arguments)...};
}

// Allocates a zeroed array in the current memory context.
template <class T>
std::span<T> make_array(size_t count) {
  static_assert(std::is_trivially_destructible_v<T>);
  return {static_cast<T*>(palloc0(mul_size(count, sizeof(T)))), count};
}

// Makes room for `count` elements in an array from palloc, doubling it when it is full.
template <class T>
void grow_array(std::span<T>& array, size_t count) {
  if (count <= array.size()) return;
  count = std::max({count, 2 * array.size(), size_t{16}});
  const size_t size = mul_size(count, sizeof(T));
  void* grown = array.empty() ? palloc_extended(size, MCXT_ALLOC_HUGE)
                              : repalloc_huge(static_cast<void*>(array.data()), size);
  array = {static_cast<T*>(grown), count};
}

// An array that grows in the memory context of its first element.
template <class T>
class Vector {
 public:
  void push(const T& item) {
    grow_array(room_, size_ + 1);
    room_[size_++] = item;
  }
  std::span<T> items() const { return room_.first(size_); }

 private:
  std::span<T> room_;
  size_t size_ = 0;
};

// Returns make(), which runs with `context` as the current memory context.
template <class Make>
auto in_context(MemoryContext context, Make make) {
  MemoryContext caller = MemoryContextSwitchTo(context);
  auto result = make();
  MemoryContextSwitchTo(caller);
  return result;
}

// What a call site keeps between rows. make() builds it on the first call and returns a pointer.
template <class Make>
auto& call_site_state(FunctionCallInfo fcinfo, Make make) {
  FmgrInfo* site = fcinfo->flinfo;
  if (site->fn_extra == nullptr) [[unlikely]] {
    site->fn_extra = in_context(site->fn_mcxt, make);
  }
  return *static_cast<decltype(make())>(site->fn_extra);
}

template <class T>
T* pointer(Datum datum) {
  return reinterpret_cast<T*>(DatumGetPointer(datum));
}

// Any node as the Node that the server's functions take.
template <class T>
Node* node(T* any) {
  return reinterpret_cast<Node*>(const_cast<std::remove_const_t<T>*>(any));
}

// A List of pointers as a range: for (Expr* argument : each<Expr>(call->args)).
// As with foreach, the list may grow during the loop.
template <class T>
struct each {  // NOLINT(readability-identifier-naming): reads as a function
  struct End {};
  struct Iterator {
    const List* list;
    int index;
    T* operator*() const { return static_cast<T*>(list_nth(list, index)); }
    void operator++() { ++index; }
    bool operator==(End) const { return index >= list_length(list); }
  };

  explicit each(const List* list) : list_(list) {}
  Iterator begin() const { return {list_, 0}; }
  End end() const { return {}; }

 private:
  const List* list_;
};

// The elements of a List of OIDs, copied.
inline std::span<Oid> oids(const List* list) {
  const auto copy = make_array<Oid>(list_length(list));
  for (size_t i = 0; i < copy.size(); ++i) copy[i] = list_nth_oid(list, static_cast<int>(i));
  return copy;
}

// The contents of a detoasted bytea or text.
inline std::span<const uint8_t> bytes_of(const varlena* value) {
  const auto* start = reinterpret_cast<const uint8_t*>(value);
  if (VARATT_IS_1B(value)) return {start + VARHDRSZ_SHORT, start + VARSIZE_1B(value)};
  return {start + VARHDRSZ, start + VARSIZE_4B(value)};
}

// Like PG_DETOAST_DATUM_PACKED, without the call for a value that is already plain.
inline varlena* detoast(Datum datum) {
  auto* value = pointer<varlena>(datum);
  if (VARATT_IS_COMPRESSED(value) || VARATT_IS_EXTERNAL(value)) [[unlikely]] {
    return pg_detoast_datum_packed(value);
  }
  return value;
}

inline varlena* make_varlena(std::span<const uint8_t> contents) {
  auto* value = static_cast<varlena*>(palloc(VARHDRSZ + contents.size()));
  SET_VARSIZE(value, VARHDRSZ + contents.size());
  std::ranges::copy(contents, reinterpret_cast<uint8_t*>(VARDATA(value)));
  return value;
}

}  // namespace schottky::pg
