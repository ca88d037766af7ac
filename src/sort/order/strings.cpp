// The weights of text and bytea.
//
// Collated text is weighed by a table of first-level weights while that applies, and else by the
// collation's keys. Texts that still tie differ at most in such things as case, and are ranked.
#include "sort/order/strings.h"

#include "locale/collation.h"
#include "locale/primaries.h"

extern "C" {
#include <access/detoast.h>
#include <catalog/pg_collation.h>
}

namespace schottky::sort {
namespace {

using Cause = Fallback::Cause;
using collation::Refusal;
using locale::Collation;
using locale::Primaries;

// Opening a collation takes as long as sorting about this many texts by comparison, so a process
// waits until it has met so many.
constexpr size_t kTextsWorthOpening = 4000;
size_t texts_met = 0;

// So few texts are compared faster than their keys are made.
constexpr size_t kFewTexts = 6;
constexpr size_t kMostRounds = 12;
// How much of a toasted text is fetched at first, beyond the part that has been weighed.
constexpr size_t kSliceSize = 128;

enum class Form : uint8_t { kText, kBlankPadded, kName };

template <Form kForm>
class Text final : public Weights {
 public:
  Text(const WeightsRequest& request, Oid collation)
      : Weights(request.column), collation_oid_(collation), eager_(request.eager) {}

 private:
  Verdict weigh(Entries group, Place& place) override {
    const Verdict verdict = weigh_texts(group, place);
    for (Detoaster& detoaster : detoasters_) detoaster.release();
    return verdict;
  }

  // The part of a value that is compared, or at least `limit` bytes of it.
  [[gnu::always_inline]] ByteView text_of(const uint8_t* value, int buffer, size_t limit = kWhole) {
    if constexpr (kForm == Form::kName) return to_bytes(reinterpret_cast<const char*>(value));
    if constexpr (kForm == Form::kText) {
      return detoasters_[buffer].contents(column_.stored, value, limit);
    }
    const ByteView padded = detoasters_[buffer].contents(column_.stored, value, kWhole);
    return padded.first(to_text(padded).find_last_not_of(' ') + 1);
  }

  Verdict weigh_texts(Entries group, Place& place) {
    if (collation_ == nullptr && collation_oid_ != C_COLLATION_OID) [[unlikely]] {
      texts_met += group.size();
      if (!eager_ && texts_met < kTextsWorthOpening)
        return column_.give_up(place, Cause::kFewTexts);
      Collation* found = Collation::find(collation_oid_);
      const Refusal refusal = found == nullptr ? Refusal::kIcuFailure : found->refusal();
      if (refusal != Refusal::kNone) return column_.give_up(place, Cause::kCollation, refusal);
      collation_ = found;
    }
    if (collation_ == nullptr || collation_->bytewise()) {
      return weigh_bytes(column_, group, place,
                         [&](const uint8_t* value, int buffer, size_t limit) {
                           return text_of(value, buffer, limit);
                         });
    }

    const SharedPrefix shared =
        shared_prefix(column_, group, 0,
                      [&](const uint8_t* value, int buffer) { return text_of(value, buffer); });
    if (shared.whole) {
      place.next_column();
      return Verdict::kMovedOn;
    }
    if (ended(column_, group, place)) return column_.give_up(place);
    if (place.rounds == kMostRounds) return column_.give_up(place, Cause::kLongValue);
    if (place.stage == kWeighing) {
      if (const auto offset = weigh_primaries(group, place.offset, shared.size)) {
        return weighed_at(*offset, place);
      }
      place = {place.column, kWholeKeys};
    }
    return group.size() <= kFewTexts ? column_.give_up(place) : weigh_keys(group, place);
  }

  // Returns the offset in the weights that the words start at, or nothing if a text is not plain.
  std::optional<size_t> weigh_primaries(Entries group, size_t known, size_t shared_size) {
    Primaries* primaries = collation_->primaries();
    if (primaries == nullptr) return std::nullopt;
    const Primaries::Skip skip =
        primaries->skip(text_of(column_.find(group.front()), 0, shared_size).first(shared_size));
    const size_t offset = std::max(known, skip.weights);
    const size_t slice_size = skip.text + (offset - skip.weights) + kSliceSize;

    const bool plain = column_.all_of(group, [&](Entry& entry, const uint8_t* value) {
      for (size_t limit = slice_size;; limit = kWhole) {
        const ByteView text = text_of(value, 0, limit);
        const auto window = primaries->window(text.subspan(skip.text), offset - skip.weights);
        if (text.size() == limit && (!window || skip.text + window->read == limit)) continue;
        if (window) entry.word = string_word(window->bytes, window->size) ^ column_.flip;
        return window.has_value();
      }
    });
    return plain ? std::optional(offset) : std::nullopt;
  }

  Verdict weigh_keys(Entries group, Place& place) {
    static_assert(kMostRounds * kBytesInWord < Collation::kLongestKeyStart);
    Refusal refusal = Refusal::kNone;
    column_.all_of(group, [&](Entry& entry, const uint8_t* value) {
      const auto weighed =
          collation_->weigh_start(text_of(value, 0), place.offset + kBytesInWord + 1);
      entry.word = string_word(weighed.key, place.offset) ^ column_.flip;
      refusal = weighed.refusal;
      return refusal == Refusal::kNone;
    });
    if (refusal == Refusal::kNone) return weighed_at(place.offset, place);
    if (refusal == Refusal::kSmallScratch) return column_.give_up(place, Cause::kLongValue);
    return column_.give_up(place, Cause::kString, refusal);
  }

  Oid collation_oid_;
  bool eager_;
  Collation* collation_ = nullptr;  // once it is known to be usable
  std::array<Detoaster, 2> detoasters_;
};

}  // namespace

const varlena* Detoaster::plain(const RowFormat::Column& column, const uint8_t* stored,
                                size_t limit) {
  release();
  auto* value = pg::pointer<varlena>(column.datum_at(stored, room_));
  if (!VARATT_IS_EXTERNAL(value) && !VARATT_IS_COMPRESSED(value)) return value;
  return detoasted_ = limit > INT32_MAX ? detoast_attr(value)
                                        : detoast_attr_slice(value, 0, static_cast<int32>(limit));
}

void Detoaster::release() {
  if (detoasted_ != nullptr) pfree(std::exchange(detoasted_, nullptr));
}

Weights* make_text(const WeightsRequest& request) {
  return pg::make<Text<Form::kText>>(request, request.collation);
}

Weights* make_bpchar(const WeightsRequest& request) {
  return pg::make<Text<Form::kBlankPadded>>(request, request.collation);
}

Weights* make_name(const WeightsRequest& request) {
  return pg::make<Text<Form::kName>>(request, request.collation);
}

Weights* make_bytes(const WeightsRequest& request) {
  return pg::make<Text<Form::kText>>(request, Oid{C_COLLATION_OID});
}

Weights* make_bpchar_bytes(const WeightsRequest& request) {
  return pg::make<Text<Form::kBlankPadded>>(request, Oid{C_COLLATION_OID});
}

}  // namespace schottky::sort
