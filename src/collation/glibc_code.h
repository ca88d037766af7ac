// The compact, order-preserving code for one level's weights. docs/format.md defines its bytes.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace schottky::collation::detail {

// Part of behaviour(): raise it if the same tables ever give other bytes.
inline constexpr uint64_t kGlibcCodeVersion = 1;

inline constexpr uint8_t kEndOfLevel = 0x01;
inline constexpr uint8_t kFirstLead = 0x02;
inline constexpr uint8_t kSkipped = 0xfe;
inline constexpr uint8_t kSameElement = 0xff;

// In place of a predicted weight's lead. It is above every lead.
inline constexpr uint8_t kNoPrediction = 0xff;

// Up to eight bytes of a key, the first of them lowest.
struct Code {
  uint64_t bytes = 0;
  size_t size = 0;

  uint8_t lead() const { return static_cast<uint8_t>(bytes); }
  Code after(uint64_t byte) const { return {bytes << 8 | byte, size + 1}; }
};

// Counts every byte, and stores them while they fit.
class Sink {
 public:
  explicit Sink(std::span<uint8_t> out) : out_(out) {}

  void put(Code code) {
    if (std::endian::native == std::endian::little && size_ + sizeof code.bytes <= out_.size())
        [[likely]] {
      std::memcpy(&out_[size_], &code.bytes, sizeof code.bytes);
    } else if (size_ + code.size <= out_.size()) {
      for (size_t i = 0; i < code.size; ++i) out_[size_ + i] = code.bytes >> (8 * i);
    }
    size_ += code.size;
  }
  void put(uint8_t byte) { put({byte, 1}); }

  size_t size() const { return size_; }
  bool overflowed() const { return size_ > out_.size(); }

 private:
  std::span<uint8_t> out_;
  size_t size_ = 0;
};

// A number is a first byte, which tells how many base-255 digits follow, and those digits plus 1.
class Number {
 public:
  static constexpr uint32_t kOneByte = 224;

  static Code code(uint64_t number) {
    if (number < kOneByte) return {1 + number, 1};
    number -= kOneByte;
    if (number < kTwoBytes) return with_digits<1>(kFirstOfTwo, number);
    number -= kTwoBytes;
    if (number < kThreeBytes) return with_digits<2>(kFirstOfThree, number);
    return with_digits<6>(kFirstOfSeven, number - kThreeBytes);
  }

  static size_t size(uint8_t first) {
    if (first < kFirstOfTwo) return 1;
    if (first < kFirstOfThree) return 2;
    return first < kFirstOfSeven ? 3 : 7;
  }

 private:
  static constexpr uint8_t kFirstOfTwo = kOneByte + 1;
  static constexpr uint8_t kFirstOfThree = 0xfd;
  static constexpr uint8_t kFirstOfSeven = 0xff;
  static constexpr uint32_t kTwoBytes = (kFirstOfThree - kFirstOfTwo) * 255;
  static constexpr uint32_t kThreeBytes = (kFirstOfSeven - kFirstOfThree) * 255 * 255;

  template <size_t kDigits>
  static Code with_digits(uint8_t first, uint64_t number) {
    Code code;
    for (size_t i = 0; i < kDigits; ++i, number /= 255) code = code.after(1 + number % 255);
    return code.after(first + number);
  }
};

// The codes for a run of weights that were as predicted. Each is added to the lead byte of the
// run's first weight. A longer run must sort later if a lower weight follows it, and earlier if a
// higher one does, so each length has two codes. A run of the greatest length has one, and may go
// on.
struct Runs {
  uint32_t longest = 0;

  uint32_t before_end(uint32_t length) const { return 2 * length - 2; }
  uint32_t before_lower(uint32_t length) const { return 2 * length - 1; }
  uint32_t before_higher(uint32_t length) const { return shift() + 1 - length; }
  uint32_t full() const { return 2 * longest; }
  uint32_t full_length() const { return longest + 1; }

  // Run codes take the predicted weight's place among the lead bytes, so higher leads move up by
  // this much.
  uint32_t shift() const { return 3 * longest; }
};

// Cuts the weights of a level into segments, each with a lead byte. An anchor has a segment to
// itself, so that the lead is its whole code.
class LevelCode {
 public:
  LevelCode() = default;

  // `anchors` is sorted. A level that is predicted gives three quarters of its spare bytes to runs.
  LevelCode(std::span<const uint32_t> anchors, bool predicted) {
    for (uint32_t anchor : anchors) {
      if (anchor > starts_[top_]) starts_[++top_] = anchor;
      if (anchor == starts_[top_]) starts_[++top_] = anchor + 1;
    }
    if (predicted) runs_.longest = (kSkipped - 1 - top_) / 4;
    last_ = kSkipped - 1 - runs_.shift();
  }

  Runs runs() const { return runs_; }

  Code code(uint32_t weight) const {
    if (weight >= starts_[top_]) {
      const uint32_t above = weight - starts_[top_];
      const uint32_t segment = std::min(above / Number::kOneByte, last_ - top_);
      return Number::code(above - segment * Number::kOneByte).after(top_ + segment);
    }
    const auto* next = std::upper_bound(&starts_[kFirstLead], &starts_[top_], weight);
    const auto lead = static_cast<uint8_t>(next - starts_.data() - 1);
    return (stands_alone(lead) ? Code{} : Number::code(weight - starts_[lead])).after(lead);
  }

  size_t size(const uint8_t* code) const {
    return stands_alone(code[0]) ? 1 : 1 + Number::size(code[1]);
  }

 private:
  bool stands_alone(uint8_t lead) const { return starts_[lead + 1] == starts_[lead] + 1; }

  // By lead, up to `top_`. From there to `last_` each segment is as wide as one byte can count.
  std::array<uint32_t, 256> starts_{};
  uint32_t top_ = kFirstLead;
  uint32_t last_ = kFirstLead;
  Runs runs_;
};

// A weight that has been compared with its prediction ahead of time. The flags are 0 or 1.
struct Outcome {
  uint32_t bytes = 0;
  uint8_t size = 0;  // 0 if it is as predicted
  uint8_t lead = 0;
  uint8_t surprise = 0;
  uint8_t higher = 0;

  // The code has four bytes at most.
  static Outcome of(Code code, uint8_t predicted, Runs runs) {
    if (code.lead() == predicted) return {.lead = predicted};
    const bool higher = code.lead() > predicted;
    return {.bytes = static_cast<uint32_t>(code.bytes + (higher ? runs.shift() : 0)),
            .size = static_cast<uint8_t>(code.size),
            .surprise = 1,
            .higher = higher};
  }

  Code code() const { return {bytes, size}; }
};

// Writes a level against predictions, each of which is the lead of an anchor.
class LevelWriter {
 public:
  LevelWriter(Runs runs, Sink sink) : runs_(runs), sink_(sink) {}

  void put(Code code, uint8_t predicted) {
    if (code.lead() == predicted) return put_matches(1, predicted);
    if (code.lead() > predicted) return put_higher({code.bytes + runs_.shift(), code.size});
    end_run(runs_.before_lower(run_));
    sink_.put(code);
  }

  // The same, with no branch on the outcome.
  void put(const Outcome& outcome) {
    const uint32_t if_lower = runs_.before_lower(run_);
    const uint32_t ending = if_lower + outcome.higher * (runs_.before_higher(run_) - if_lower);
    const uint32_t in_run = run_ != 0 ? 1 : 0;
    sink_.put({run_lead_ + ending, outcome.surprise & in_run});
    sink_.put(outcome.code());
    run_lead_ = (run_lead_ & -in_run) | (outcome.lead & (in_run - 1));
    run_ = (run_ + 1) & (outcome.surprise - 1U);
    if (run_ == runs_.full_length()) [[unlikely]] {
      put_matches(0, outcome.lead);
    }
  }

  // More than one must all have the same lead.
  void put_matches(size_t count, uint8_t predicted) {
    if (run_ == 0) run_lead_ = predicted;
    for (count += run_; count >= runs_.full_length(); count -= runs_.full_length()) [[unlikely]] {
      sink_.put(run_lead_ + runs_.full());
    }
    run_ = count;
  }

  void put_skipped(size_t elements) { put_higher(Number::code(elements).after(kSkipped)); }

  void put_in_same_element(Code code) {
    put_higher({kSameElement, 1});
    sink_.put(code);
  }

  Sink finish() {
    sink_.put(run_ == 0 ? kEndOfLevel : run_lead_ + runs_.before_end(run_));
    return sink_;
  }

 private:
  void put_higher(Code code) {
    end_run(runs_.before_higher(run_));
    sink_.put(code);
  }

  void end_run(uint32_t code) {
    sink_.put({run_lead_ + code, run_ > 0 ? 1U : 0U});
    run_ = 0;
  }

  Runs runs_;
  Sink sink_;
  uint32_t run_ = 0;
  uint32_t run_lead_ = 0;
};

}  // namespace schottky::collation::detail
