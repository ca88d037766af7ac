// What the engine needs of the program around it: memory, temporary storage and cancellation.
//
// Any of these calls may leave by longjmp, so nothing in the engine has a destructor. The host
// takes back what is left of the memory and the tapes when the sort is over.
#pragma once

#include <new>
#include <type_traits>

#include "sort/engine/row.h"

namespace schottky::sort {

// Is written once, and then read.
class Tape {
 public:
  // The memory that a tape takes while it is being written or read.
  static constexpr size_t kBufferSize = 8192;

  struct Position {
    int64_t block;
    int offset;

    bool operator==(const Position&) const = default;
  };

  virtual void write(std::span<const uint8_t> bytes) = 0;
  // Goes back to the start. Unless the tape is kept, what is read makes room for other tapes.
  virtual void finish(bool keep) = 0;
  virtual void read(std::span<uint8_t> bytes) = 0;
  virtual void close() = 0;

  // Only for a tape that is kept.
  virtual Position tell() = 0;
  virtual void seek(Position position) = 0;
  virtual void step_back(size_t size) = 0;
};

class Host {
 public:
  virtual void* allocate(size_t size) = 0;
  virtual void release(void* memory) = 0;
  virtual Tape* new_tape() = 0;
  // Is called every so often.
  virtual void poll() = 0;

  // The array is not initialised, and is followed by kSlack bytes.
  template <class T>
  std::span<T> make_array(size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    return {static_cast<T*>(allocate(count * sizeof(T) + kSlack)), count};
  }

  template <class T>
  void drop(std::span<T>& array) {
    if (array.data() != nullptr) release(array.data());
    array = {};
  }
};

}  // namespace schottky::sort
