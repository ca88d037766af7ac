// Borrows working space from the end of the caller's buffer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>

namespace schottky::collation::detail {

// With one value to spare, for alignment.
template <class T>
constexpr size_t tail_size(size_t count) {
  return (count + 1) * sizeof(T);
}

// Shortens the buffer by tail_size(count), which it must hold.
template <class T>
std::span<T> take_tail(std::span<uint8_t>& buffer, size_t count) {
  size_t size = tail_size<T>(count);
  void* tail = buffer.last(size).data();
  buffer = buffer.first(buffer.size() - size);
  return {new (std::align(alignof(T), count * sizeof(T), tail, size)) T[count], count};
}

}  // namespace schottky::collation::detail
