// Dates, times and intervals, spelled as with DateStyle ISO, IntervalStyle postgres and zone UTC.
#include <chrono>

#include "families.h"
#include "scalar.h"

namespace schottky::library {
namespace {

using Wide = kind::Int128::Value;

constexpr int64_t kSecond = kind::kMicrosecondsPerSecond;
constexpr int64_t kMinute = 60 * kSecond;
constexpr int64_t kHour = 60 * kMinute;
constexpr int64_t kDay = kind::kMicrosecondsPerDay;

// std::chrono's years have 16 bits, so it is given only the place in the calendar's 400-year cycle.
constexpr int64_t kYearsPerCycle = 400;
constexpr int64_t kDaysPerCycle = 146'097;
constexpr int kEpochYear = 2000;
constexpr std::chrono::sys_days kEpoch = std::chrono::year(kEpochYear) / 1 / 1;

// Year 0 is 1 BC.
struct Civil {
  int64_t year;
  unsigned month;
  unsigned day;
};

Civil civil_of(int64_t days) {
  const std::chrono::year_month_day date = kEpoch + std::chrono::days(days % kDaysPerCycle);
  return {static_cast<int>(date.year()) + days / kDaysPerCycle * kYearsPerCycle,
          static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day())};
}

// Returns the era, which ends the value's text.
const char* append_date(std::string& out, int64_t days) {
  const auto [year, month, day] = civil_of(days);
  append_number(out, year > 0 ? year : 1 - year, 4);
  append_number(out += '-', month, 2);
  append_number(out += '-', day, 2);
  return year > 0 ? "" : " BC";
}

void append_clock(std::string& out, uint64_t microseconds) {
  append_number(out, microseconds / kHour, 2);
  append_number(out += ':', microseconds / kMinute % 60, 2);
  append_number(out += ':', microseconds / kSecond % 60, 2);
  if (microseconds % kSecond == 0) return;
  append_number(out += '.', microseconds % kSecond, 6);
  while (out.back() == '0') out.pop_back();
}

Civil take_date(Scanner& in) {
  // With fewer digits, the order of the parts would depend on DateStyle.
  in.require(Scanner(in).digits().size() >= 4);
  const auto year = static_cast<int64_t>(in.number(9'999'999));
  in.expect("-");
  const auto month = static_cast<unsigned>(in.number(12));
  in.expect("-");
  return {year, month, static_cast<unsigned>(in.number(31))};
}

// Takes the era too.
int64_t days_of(Civil civil, Scanner& in) {
  in.require(civil.year != 0);
  in.skip_space();
  const int64_t years = (in.take("bc") ? 1 - civil.year : civil.year) - kEpochYear;
  const auto date = std::chrono::year(kEpochYear + static_cast<int>(years % kYearsPerCycle)) /
                    std::chrono::month(civil.month) / std::chrono::day(civil.day);
  in.require(date.ok());
  return (std::chrono::sys_days(date) - kEpoch).count() + years / kYearsPerCycle * kDaysPerCycle;
}

// What follows the hours.
int64_t take_minutes(Scanner& in) {
  in.expect(":");
  const auto minutes = static_cast<int64_t>(in.number(59));
  if (!in.take(":")) return minutes * kMinute;
  const auto seconds = static_cast<int64_t>(in.number(59));
  return minutes * kMinute + seconds * kSecond + in.fraction(6);
}

int64_t take_clock(Scanner& in) {
  const auto hours = static_cast<int64_t>(in.number(24));
  const int64_t microseconds = hours * kHour + take_minutes(in);
  in.require(microseconds <= kDay);
  return microseconds;
}

// In seconds west. Where there is none, it is UTC.
int32_t take_zone(Scanner& in) {
  in.skip_space();
  if (in.take("z") || in.take("utc") || (in.peek() != '+' && in.peek() != '-')) return 0;
  const bool west = in.sign();
  // As in +0130, or +130.
  const bool packed = Scanner(in).digits().size() > 2;
  uint64_t hours = in.number(packed ? 1559 : 15);
  const uint64_t minutes = packed ? hours % 100 : in.take(":") ? in.number(59) : 0;
  if (packed) hours /= 100;
  in.require(minutes < 60);
  const uint64_t seconds = !packed && in.take(":") ? in.number(59) : 0;
  return static_cast<int32_t>(3600 * hours + 60 * minutes + seconds) * (west ? 1 : -1);
}

// -1 or 1 for an infinity, and otherwise 0.
int take_infinity(Scanner& in) {
  if (in.take("-infinity")) return -1;
  return in.take("infinity") || in.take("+infinity") ? 1 : 0;
}

template <class T>
bool append_infinity(std::string& out, int64_t moment) {
  using Limits = std::numeric_limits<T>;
  if (moment != Limits::min() && moment != Limits::max()) return false;
  out += moment < 0 ? "-infinity" : "infinity";
  return true;
}

// The extremes stand for the infinities, so no finite value may reach them.
template <class T>
T finite(Wide moment) {
  narrowed<T>(moment < 0 ? moment - 1 : moment + 1);
  return static_cast<T>(moment);
}

struct DateForm {
  using Kind = kind::Date;
  using Held = int64_t;
  static constexpr const char* kExpected = "a date such as 2030-01-31";

  static void print(int64_t days, std::string& out) {
    if (!append_infinity<int32_t>(out, days)) out += append_date(out, days);
  }
  static int64_t parse(Scanner& in) {
    if (const int sign = take_infinity(in)) return sign < 0 ? INT32_MIN : INT32_MAX;
    return finite<int32_t>(days_of(take_date(in), in));
  }
};

struct TimeForm {
  using Kind = kind::Time;
  using Held = int64_t;
  static constexpr const char* kExpected = "a time such as 23:59:59.999999";

  static void print(int64_t microseconds, std::string& out) { append_clock(out, microseconds); }
  static int64_t parse(Scanner& in) { return take_clock(in); }
};

struct ZonedTimeForm {
  using Kind = kind::ZonedTime;
  using Held = Kind::Value;
  static constexpr const char* kExpected = "a time such as 23:59:59.999999+01:00";

  static void print(Held time, std::string& out) {
    append_clock(out, time.local_microseconds);
    const int seconds = std::abs(time.seconds_west);
    append_number(out += time.seconds_west > 0 ? '-' : '+', seconds / 3600, 2);
    if (seconds % 3600 != 0) append_number(out += ':', seconds / 60 % 60, 2);
    if (seconds % 60 != 0) append_number(out += ':', seconds % 60, 2);
  }
  static Held parse(Scanner& in) { return {take_clock(in), take_zone(in)}; }
};

template <bool kZoned>
struct TimestampForm {
  using Kind = kind::Timestamp;
  using Held = int64_t;
  static constexpr const char* kExpected =
      kZoned ? "a timestamp such as 2030-01-31T23:59:59.999999+01:00"
             : "a timestamp such as 2030-01-31T23:59:59.999999, with no zone";

  static void print(int64_t moment, std::string& out) { spell(moment, out, ' ', "+00"); }
  static void print_json(int64_t moment, std::string& out) {
    spell(moment, out += '"', 'T', "+00:00");
    out += '"';
  }

  static int64_t parse(Scanner& in) {
    if (const int sign = take_infinity(in)) return sign < 0 ? INT64_MIN : INT64_MAX;
    const Civil date = take_date(in);
    in.skip_space();
    const bool has_clock = in.take("t") || !Scanner(in).digits().empty();
    const int64_t clock = has_clock ? take_clock(in) : 0;
    const int32_t west = take_zone(in);
    in.require(kZoned || west == 0);
    return finite<int64_t>(Wide{days_of(date, in)} * kDay + clock + west * kSecond);
  }

 private:
  static void spell(int64_t moment, std::string& out, char separator, std::string_view zone) {
    if (append_infinity<int64_t>(out, moment)) return;
    const int64_t days = moment / kDay - (moment % kDay < 0 ? 1 : 0);
    const std::string_view era = append_date(out, days);
    append_clock(out += separator, moment - days * kDay);
    if (kZoned) out += zone;
    out += era;
  }
};

struct IntervalForm {
  using Kind = kind::Interval;
  using Held = Kind::Value;
  static constexpr const char* kExpected = "an interval such as 1 year 2 mons -3 days +04:05:06.7";

  static void print(const Held& span, std::string& out) {
    if (span == Kind::kInfinity || span == Kind::kNegativeInfinity) {
      out += span == Kind::kInfinity ? "infinity" : "-infinity";
      return;
    }
    const size_t start = out.size();
    bool after_negative = false;
    const auto append_sign = [&](int64_t count) {
      if (out.size() > start) out += ' ';
      if (count < 0 || after_negative) out += count < 0 ? '-' : '+';
      after_negative = count < 0;
      return count < 0 ? -static_cast<uint64_t>(count) : count;
    };
    for (const auto& [count, unit] :
         {std::pair{span.months / 12, " year"}, {span.months % 12, " mon"}, {span.days, " day"}}) {
      if (count == 0) continue;
      append_number(out, append_sign(count));
      (out += unit) += count == 1 ? "" : "s";
    }
    if (span.microseconds != 0 || out.size() == start) {
      append_clock(out, append_sign(span.microseconds));
    }
  }

  static Held parse(Scanner& in) {
    if (const int sign = take_infinity(in)) {
      return sign < 0 ? Kind::kNegativeInfinity : Kind::kInfinity;
    }
    Held span = {};
    do {
      const int sign = in.sign() ? -1 : 1;
      const Wide count = sign * Wide{in.number(INT64_MAX)};
      const bool is_clock = in.peek() == ':';
      const Held unit = is_clock ? Held{0, 0, kHour} : take_unit(in);
      const int64_t minutes = is_clock ? sign * take_minutes(in) : 0;
      span = {narrowed<int32_t>(span.months + count * unit.months),
              narrowed<int32_t>(span.days + count * unit.days),
              narrowed<int64_t>(span.microseconds + count * unit.microseconds + minutes)};
      in.skip_space();
    } while (!in.done());
    return span;
  }

 private:
  static Held take_unit(Scanner& in) {
    static constexpr std::pair<std::string_view, Held> kUnits[] = {
        {"year", {12, 0, 0}},        {"month", {1, 0, 0}},     {"mon", {1, 0, 0}},
        {"week", {0, 7, 0}},         {"day", {0, 1, 0}},       {"hour", {0, 0, kHour}},
        {"minute", {0, 0, kMinute}}, {"min", {0, 0, kMinute}}, {"second", {0, 0, kSecond}},
        {"sec", {0, 0, kSecond}}};
    in.skip_space();
    for (const auto& [name, unit] : kUnits) {
      if (!in.take(name)) continue;
      in.take("s");
      return unit;
    }
    in.refuse();
  }
};

}  // namespace

CodecPointer make_date(Layout&) { return make_scalar<DateForm>(Flat::kDate); }
CodecPointer make_time(Layout&) { return make_scalar<TimeForm>(); }
CodecPointer make_timetz(Layout&) { return make_scalar<ZonedTimeForm>(); }
CodecPointer make_interval(Layout&) { return make_scalar<IntervalForm>(); }
CodecPointer make_timestamp(Layout&) { return make_scalar<TimestampForm<false>>(Flat::kTimestamp); }
CodecPointer make_timestamptz(Layout&) {
  return make_scalar<TimestampForm<true>>(Flat::kTimestamp);
}

}  // namespace schottky::library
