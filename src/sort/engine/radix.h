// Sorts entries by their words, in linear time.
#pragma once

#include "sort/engine/host.h"

namespace schottky::sort {

class RadixSort {
 public:
  // Scratch may have any size; ranges that fit in it are sorted faster.
  RadixSort(Entries scratch, Host& host) : scratch_(scratch), host_(host) {}

  // Entries that are in order already, or in reverse, take one pass.
  void sort(Entries entries);
  void sort_by_address(Entries entries);

 private:
  struct Digit;

  void sort_digits(Entries entries);
  void distribute_in_place(Entries entries, Digit digit, std::span<uint32_t> cursors);
  void account_for(size_t work);

  Entries scratch_;
  Host& host_;
  size_t work_ = 0;
};

}  // namespace schottky::sort
