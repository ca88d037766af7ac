#include "json.h"

// The parser asserts that strtod took the whole of a number, which it does not in a locale whose
// decimal point has several bytes. We do not use what it took.
#define JSON_ASSERT(condition) static_cast<void>(0)
#include <nlohmann/json.hpp>

#include "arena.h"

namespace schottky::library {
namespace {

// The parser refuses a number that overflows its floating-point type, as a numeric may. We want
// only the spelling, so it gets a type that takes any double and always holds zero.
class UnreadNumber {
 public:
  UnreadNumber() = default;
  constexpr UnreadNumber(double /*number*/) : ignored_(0) {}
  operator double&() { return ignored_; }
  operator double() const { return 0; }

 private:
  double ignored_;
};

using Parser =
    nlohmann::basic_json<std::map, std::vector, std::string, bool, int64_t, uint64_t, UnreadNumber>;
using enum Json::Type;

// Receives the parser's events.
class TreeBuilder {
 public:
  TreeBuilder(Json& root, Fault fault) : root_(root), fault_(fault) {}

  bool null() { return add(kNull, "null"); }
  bool boolean(bool truth) { return add(kBool, truth ? "true" : "false"); }
  bool number_integer(int64_t number) { return add(kNumber, std::to_string(number)); }
  bool number_unsigned(uint64_t number) { return add(kNumber, std::to_string(number)); }
  bool number_float(UnreadNumber, std::string spelling) {
    // The parser puts the locale's decimal point in place of JSON's.
    const size_t point = spelling.find_first_not_of("+-0123456789eE");
    if (point != std::string::npos) spelling[point] = '.';
    return add(kNumber, std::move(spelling));
  }
  bool string(std::string& text) { return add(kString, std::move(text)); }
  static bool binary(Parser::binary_t&) { return false; }

  bool start_array(size_t) { return open(kArray); }
  bool start_object(size_t) { return open(kObject); }
  bool key(std::string& name) {
    name_ = std::move(name);
    return true;
  }
  bool end_array() { return close(); }
  bool end_object() { return close(); }

  bool parse_error(size_t offset, const std::string&, const Parser::exception&) const {
    throw Error(fault_, "the text is not valid JSON in UTF-8, at byte " + std::to_string(offset));
  }

 private:
  bool add(Json::Type type, std::string text) {
    require_within_limit(used_ += sizeof(Json) + text.size() + name_.size());
    last_ = open_.empty() ? &root_ : &open_.back()->members.emplace_back();
    *last_ = {type, std::move(text), std::exchange(name_, {})};
    return true;
  }

  bool open(Json::Type type) {
    add(type, "");
    open_.push_back(last_);
    require_within_depth(open_.size());
    if (last_ == &root_) root_.members.reserve(4);
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  Json& root_;
  Fault fault_;
  size_t used_ = 0;
  Json* last_ = nullptr;
  std::vector<Json*> open_;
  std::string name_;
};

void append_escape(std::string& out, uint8_t byte) {
  constexpr std::string_view kNamed = "\"\\\b\f\n\r\t";
  out += '\\';
  if (const size_t at = kNamed.find(static_cast<char>(byte)); at != std::string_view::npos) {
    out += "\"\\bfnrt"[at];
  } else {
    (out += byte < 0x10 ? "u000" : "u001") += "0123456789abcdef"[byte & 0xf];
  }
}

}  // namespace

void require_within_depth(size_t depth) {
  if (depth > kMaxJsonDepth) throw Error(Fault::kLimit, "JSON is nested more than 1000 deep");
}

Json Json::parse(std::string_view text, Fault fault) {
  Json root;
  TreeBuilder builder(root, fault);
  Parser::sax_parse(text, &builder);
  // The parser takes a zero byte for the end of the text.
  if (text.find('\0') != std::string_view::npos) throw Error(fault, "the JSON has a zero byte");
  return root;
}

const Json& Json::operator[](std::string_view wanted) const {
  static const Json missing;
  const auto found = std::ranges::find(members.rbegin(), members.rend(), wanted, &Json::name);
  return found == members.rend() ? missing : *found;
}

void Json::print(std::string& out) const {
  if (is(kString)) return append_json_string(out, text);
  if (!is(kArray) && !is(kObject)) {
    out += text;
    return;
  }
  out += is(kArray) ? '[' : '{';
  for (const Json& member : members) {
    if (&member != members.data()) out += ", ";
    if (is(kObject)) {
      append_json_string(out, member.name);
      out += ": ";
    }
    member.print(out);
  }
  out += is(kArray) ? ']' : '}';
}

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  size_t done = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<uint8_t>(text[at]);
    if (byte >= ' ' && byte != '"' && byte != '\\') continue;
    append_escape(out += text.substr(done, at - done), byte);
    done = at + 1;
  }
  (out += text.substr(done)) += '"';
}

std::string excerpt(std::string_view text) {
  size_t size = std::min<size_t>(text.size(), 60);
  while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) --size;
  std::string out;
  append_json_string(out, text.substr(0, size));
  return size < text.size() ? out + "..." : out;
}

}  // namespace schottky::library
