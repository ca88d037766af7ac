// Memory that a thread reuses from call to call.
#pragma once

#include <utility>

namespace schottky::library {

// Each thread has one of each type. Unlike a plain thread_local, it still works from atexit and
// from other objects' destructors.
template <class T>
T& per_thread() {
  thread_local T* made = nullptr;
  struct Owner {
    ~Owner() { delete std::exchange(made, nullptr); }
  };
  if (made == nullptr) {
    made = new T;
    thread_local const Owner owner;
  }
  return *made;
}

}  // namespace schottky::library
