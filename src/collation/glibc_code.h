// The compact, order-preserving code for one level's weights. docs/collations.md defines its bytes.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace schottky::collation::detail {

// Part of behaviour(): raise it if the same tables ever give other bytes.
inline constexpr uint64_t kGlibcCodeVersion = 1;

inline constexpr uint8_t kEndOfLevel = 0x01;
inline constexpr uint8_t kFirstLead = 0x02;
inline constexpr uint8_t kSkipped = 0xfe;
inline constexpr uint8_t kSameElement = 0xff;

// Above every weight.
inline constexpr uint32_t kNoWeight = UINT32_MAX;

// Counts every byte, and stores those that fit.
class Sink {
 public:
  explicit Sink(std::span<uint8_t> out) : out_(out) {}

  void put(uint32_t byte) {
    if (size_ < out_.size()) out_[size_] = static_cast<uint8_t>(byte);
    ++size_;
  }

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

  static void put(uint64_t number, Sink& sink) {
    if (number < kOneByte) return sink.put(1 + number);
    number -= kOneByte;
    const Form* form = kForms.data();
    for (; form != &kForms.back() && number >= form->firsts * form->unit; ++form) {
      number -= form->firsts * form->unit;
    }
    std::array<uint8_t, kForms.back().digits> digits;
    for (size_t i = 0; i < form->digits; ++i, number /= 255) digits[i] = 1 + number % 255;
    sink.put(form->first + number);
    for (size_t i = form->digits; i-- > 0;) sink.put(digits[i]);
  }

  static size_t size(uint8_t first) {
    size_t digits = 0;
    for (const Form& form : kForms) digits = first >= form.first ? form.digits : digits;
    return 1 + digits;
  }

 private:
  struct Form {
    uint8_t first;
    uint8_t firsts;
    size_t digits;
    uint64_t unit;
  };
  static constexpr std::array<Form, 3> kForms{
      {{0xe1, 28, 1, 255}, {0xfd, 2, 2, uint64_t{255} * 255}, {0xff, 1, 8, 0}}};
};

// What follows a run of weights that were as predicted.
enum class After : uint8_t { kEnd, kLower, kHigher };

// Cuts the weights of a level into segments, each with a lead byte. A weight of an ASCII character
// has a segment to itself, so that the lead is its whole code.
class LevelCode {
 public:
  LevelCode() = default;

  // `anchors` is sorted. A level that is predicted gives three quarters of its spare bytes to runs.
  LevelCode(std::span<const uint32_t> anchors, bool predicted) {
    starts_.fill(kNoWeight);
    starts_[0] = 0;
    size_t count = 1;
    for (uint32_t anchor : anchors) {
      if (anchor > starts_[count - 1]) starts_[count++] = anchor;
      if (anchor == starts_[count - 1]) starts_[count++] = anchor + 1;
    }
    longest_run_ = predicted ? (kLeads - count) / 4 : 0;
    for (; count < kLeads - shift(); ++count)
      starts_[count] = starts_[count - 1] + Number::kOneByte;
  }

  uint8_t lead(uint32_t weight) const {
    size_t segment = 0;
    for (size_t step = starts_.size() / 2; step > 0; step /= 2) {
      segment += starts_[segment + step] <= weight ? step : 0;
    }
    return kFirstLead + segment;
  }

  bool stands_alone(uint8_t lead) const { return start(lead + 1) - start(lead) == 1; }

  // The run codes take the place of the predicted weight, and push the leads above it up.
  uint32_t shift() const { return 3 * longest_run_; }

  void put(uint32_t weight, bool above_prediction, Sink& sink) const {
    const uint8_t first = lead(weight);
    sink.put(first + (above_prediction ? shift() : 0));
    if (!stands_alone(first)) Number::put(weight - start(first), sink);
  }

  // The size of the unshifted code that starts here.
  size_t size(const uint8_t* code) const {
    return stands_alone(code[0]) ? 1 : 1 + Number::size(code[1]);
  }

  // Run codes are added to the lead of the run's first weight. A longer run sorts later if
  // something lower follows, and earlier if something higher does. A full run says neither.
  uint32_t full_run() const { return longest_run_ + 1; }
  uint32_t full_run_code() const { return 2 * longest_run_; }
  uint32_t run_code(uint32_t length, After after) const {
    if (after == After::kHigher) return shift() + 1 - length;
    return 2 * (length - 1) + (after == After::kLower ? 1 : 0);
  }

 private:
  static constexpr size_t kLeads = kSkipped - kFirstLead;

  uint32_t start(size_t lead) const { return starts_[lead - kFirstLead]; }

  std::array<uint32_t, 256> starts_{};
  uint32_t longest_run_ = 0;
};

// A weight that is expected next. It is the weight of an ASCII character, or none.
struct Prediction {
  uint32_t weight = kNoWeight;
  uint8_t lead = 0;
};

// Writes one level.
class LevelWriter {
 public:
  LevelWriter(const LevelCode& code, Sink sink) : code_(code), sink_(sink) {}

  void put(uint32_t weight, Prediction predicted) {
    if (weight != predicted.weight) {
      const bool higher = weight > predicted.weight;
      end_run(higher ? After::kHigher : After::kLower);
      code_.put(weight, higher, sink_);
      return;
    }
    if (run_++ == 0) run_lead_ = predicted.lead;
    if (run_ == code_.full_run()) {
      sink_.put(run_lead_ + code_.full_run_code());
      run_ = 0;
    }
  }

  void put_skipped(size_t elements) {
    end_run(After::kHigher);
    sink_.put(kSkipped);
    Number::put(elements, sink_);
  }

  void put_in_same_element(uint32_t weight) {
    end_run(After::kHigher);
    sink_.put(kSameElement);
    code_.put(weight, false, sink_);
  }

  Sink finish() {
    if (run_ == 0) sink_.put(kEndOfLevel);
    end_run(After::kEnd);
    return sink_;
  }

 private:
  void end_run(After after) {
    if (run_ > 0) sink_.put(run_lead_ + code_.run_code(run_, after));
    run_ = 0;
  }

  const LevelCode& code_;
  Sink sink_;
  uint32_t run_ = 0;
  uint32_t run_lead_ = 0;
};

}  // namespace schottky::collation::detail
