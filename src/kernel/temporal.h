// Dates, times and intervals, with PostgreSQL's epoch of 2000-01-01 and its ranges.
#pragma once

#include <algorithm>
#include <utility>

#include "numbers.h"

namespace schottky::kind {

inline constexpr int64_t kMicrosecondsPerSecond = 1'000'000;
inline constexpr int64_t kMicrosecondsPerDay = 86'400 * kMicrosecondsPerSecond;

// An integer in [kFirst, kLast] or, if kHasInfinities, at either extreme of its type.
template <std::signed_integral T, T kFirst, T kLast, bool kHasInfinities>
struct Moment : Integer<T> {
  static constexpr T kLeast = kFirst;
  static constexpr T kGreatest = kLast;
  static constexpr const char* kInvalid = "a date or time is out of range";

  static constexpr bool is_valid(T value) {
    using Limits = std::numeric_limits<T>;
    return (value >= kFirst && value <= kLast) ||
           (kHasInfinities && (value == Limits::min() || value == Limits::max()));
  }

  [[gnu::always_inline]] static void write(Writer& out, T value) {
    if (!is_valid(value)) return out.fail(kInvalid);
    Integer<T>::write(out, value);
  }
  static T read(Reader& in) {
    const T value = Integer<T>::read(in);
    in.require(is_valid(value), kInvalid);
    return value;
  }
};

using Date = Moment<int32_t, -2'451'545, 2'145'031'948, true>;  // days
using Time = Moment<int64_t, 0, kMicrosecondsPerDay, false>;    // microseconds, as are the rest
using Timestamp = Moment<int64_t, -211'813'488'000'000'000, 9'223'371'331'199'999'999, true>;
using Duration = Int64;

// By UTC time, which does not wrap at midnight, and then by zone.
struct ZonedTime {
  struct Value {
    int64_t local_microseconds;
    int32_t seconds_west;
    bool operator==(const Value&) const = default;
  };
  using Zone = Moment<int32_t, -57'599, 57'599, false>;
  static constexpr size_t kPayloadSize = 12;

  static void write(Writer& out, const Value& value) {
    if (!Time::is_valid(value.local_microseconds)) return out.fail(Time::kInvalid);
    Int64::write(out, value.local_microseconds + value.seconds_west * kMicrosecondsPerSecond);
    Zone::write(out, value.seconds_west);
  }
  static Value read(Reader& in) {
    const int64_t utc = Int64::read(in);
    Value value{0, Zone::read(in)};
    const bool overflow = __builtin_sub_overflow(utc, value.seconds_west * kMicrosecondsPerSecond,
                                                 &value.local_microseconds);
    in.require(!overflow && Time::is_valid(value.local_microseconds), Time::kInvalid);
    return value;
  }
};

// By total length, a month being 30 days. Reading gives as many months, then days, as fit.
struct Interval {
  struct Value {
    int32_t months;
    int32_t days;
    int64_t microseconds;
    bool operator==(const Value&) const = default;
  };
  static constexpr size_t kPayloadSize = Int128::kPayloadSize;
  static constexpr Value kInfinity = {INT32_MAX, INT32_MAX, INT64_MAX};
  static constexpr Value kNegativeInfinity = {INT32_MIN, INT32_MIN, INT64_MIN};

  static void write(Writer& out, const Value& value) { Int128::write(out, length_of(value)); }

  static Value read(Reader& in) {
    const Length length = Int128::read(in);
    if (length == Int128::kMax) return kInfinity;
    if (length == Int128::kMin) return kNegativeInfinity;
    // 128-bit division is slow, and 64 bits cover 292,000 years.
    const auto short_length = static_cast<int64_t>(length);
    const Value value = short_length == length ? split(short_length) : split(length);
    in.require(length_of(value) == length, "an interval is out of range");
    return value;
  }

 private:
  using Length = Int128::Value;
  static constexpr int64_t kDaysPerMonth = 30;

  static constexpr Length length_of(const Value& value) {
    if (value == kInfinity) return Int128::kMax;
    if (value == kNegativeInfinity) return Int128::kMin;
    return Length{value.months * kDaysPerMonth + value.days} * kMicrosecondsPerDay +
           value.microseconds;
  }

  template <class T>
  static Value split(T rest) {
    const auto take = [&rest](int64_t unit) {
      const T count = std::clamp<T>(rest / unit, INT32_MIN, INT32_MAX);
      rest -= count * unit;
      return static_cast<int32_t>(count);
    };
    const int32_t months = take(kDaysPerMonth * kMicrosecondsPerDay);
    const int32_t days = take(kMicrosecondsPerDay);
    return {months, days, static_cast<int64_t>(rest)};
  }
};

}  // namespace schottky::kind
