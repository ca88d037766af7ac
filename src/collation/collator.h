// Adds text to a key as the same field that schottky_key writes for it under a collation.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <utility>

#include "../kernel/builder.h"
#include "../kernel/strings.h"
#include "result.h"
#include "tail.h"

namespace schottky::collation {

// As in CREATE COLLATION: under a deterministic collation, only identical strings are equal.
enum class Determinism : uint8_t { kDeterministic, kNondeterministic };

struct Added {
  Refusal refusal = Refusal::kNone;
  // With kSmallScratch, the size to try next.
  size_t scratch_needed = 0;
};

// `Provider` is GlibcCollator or IcuCollator. Immutable, and so safe to share between threads.
//
//   const Collator swedish(IcuCollator::open("sv"));
//   swedish.add(builder, "Åsa", Order::kAscNullsLast);
template <class Provider>
class Collator {
 public:
  // Enough for several hundred bytes of text.
  static constexpr size_t kOwnScratch = 8192;

  // Tests the provider's keys against its library's comparison.
  explicit Collator(Provider provider, Determinism determinism = Determinism::kDeterministic)
      : provider_(std::move(provider)),
        deterministic_(determinism == Determinism::kDeterministic),
        refusal_(provider_.self_test()) {}

  // kNone if the collator is usable.
  Refusal refusal() const { return refusal_; }
  const Provider& provider() const { return provider_; }

  // A refusal also fails the builder: with kShortBuffer if more scratch would help, and otherwise
  // with kInvalidValue.
  Added add(Builder& builder, std::string_view text, Order order, Buffer scratch) const {
    const Added added = try_add(builder, text, order, scratch);
    if (added.refusal == Refusal::kSmallScratch) builder.fail(Status::kShortBuffer);
    if (added.refusal != Refusal::kNone) builder.fail(Status::kInvalidValue);
    return added;
  }

  Added add(Builder& builder, std::string_view text, Order order) const {
    std::array<uint8_t, kOwnScratch> scratch;
    return add(builder, text, order, scratch);
  }

 private:
  static constexpr bool kNeedsUtf16 = requires(const Provider& provider, std::u16string_view text) {
    provider.sort_key(text, Buffer());
  };

  Added try_add(Builder& builder, std::string_view text, Order order, Buffer scratch) const {
    if (refusal_ != Refusal::kNone) return {refusal_};
    SortKey key;
    Buffer out = scratch;
    if constexpr (kNeedsUtf16) {
      const size_t reserved = detail::tail_size<char16_t>(text.size());
      // The key's size is not known yet, and is seldom more than that of the UTF-16.
      if (scratch.size() < reserved) return {Refusal::kSmallScratch, 2 * reserved};
      const std::span<char16_t> utf16 = detail::take_tail<char16_t>(out, text.size());
      key = provider_.sort_key(text, out, utf16);
    } else if (provider_.bytewise()) {
      builder.add<kind::String>(text, order);
      return {};
    } else {
      key = provider_.sort_key(text, out);
    }
    if (key.refusal != Refusal::kNone) return {key.refusal};
    if (key.size > out.size()) {
      return {Refusal::kSmallScratch, scratch.size() + key.size - out.size()};
    }

    if (deterministic_) {
      builder.add<kind::CollatedString>({out.first(key.size), text}, order);
    } else {
      builder.add<kind::CollationKey>(out.first(key.size), order);
    }
    return {};
  }

  Provider provider_;
  bool deterministic_;
  Refusal refusal_;
};

}  // namespace schottky::collation
