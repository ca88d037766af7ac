#include "collation.h"

#include "../collation/glibc.h"
#include "../collation/icu.h"
#include "families.h"
#include "per_thread.h"

namespace schottky::library {

using collation::GlibcCollator;
using collation::IcuCollator;
using collation::Refusal;

namespace {

// The same limit as the server's.
constexpr size_t kMaxCollatedText = size_t{1} << 24;

// As the server opens it: custom rules follow those of the locale.
UCollator* open_icu(const std::string& locale, const Json& rules) {
  UErrorCode status = U_ZERO_ERROR;
  UCollator* plain = ucol_open(locale.c_str(), &status);
  if (plain == nullptr || rules.is(Json::Type::kNull)) return plain;

  int32_t size = 0;
  const char16_t* standard = ucol_getRules(plain, &size);
  std::u16string all(standard, size);
  ucol_close(plain);
  const size_t start = all.size();
  const auto room = static_cast<int32_t>(rules.text.size());
  all.resize(start + room);
  u_strFromUTF8(all.data() + start, room, &size, rules.text.data(), room, &status);
  return ucol_openRules(all.data(), static_cast<int32_t>(start) + size, UCOL_DEFAULT,
                        UCOL_DEFAULT_STRENGTH, nullptr, &status);
}

}  // namespace

class Collation::Local {
 public:
  Local(const Json& described, const Json& rules) {
    const std::string& locale = described["locale"].text;
    if (described["provider"].text == "icu") {
      handle_.reset(open_icu(locale, rules));
      examine(icu_.emplace(IcuCollator::borrow(handle_.get())), described);
    } else {
      examine(glibc_.emplace(GlibcCollator::open(locale.c_str())), described);
    }
  }

  // Why this machine cannot give the server's keys. Empty if it can.
  const std::string& obstacle() const { return obstacle_; }

  collation::SortKey sort_key(ByteView text, const Encoding& encoding, Buffer out) const {
    if (glibc_) return glibc_->sort_key(to_text(text), out);
    auto& scratch = per_thread<std::u16string>();
    std::string room;
    const auto utf8 = encoding.holds_utf8() ? to_text(text) : encoding.to_utf8(text, room);
    if (!icu_ || !utf8) return {0, Refusal::kInvalidUtf8};
    if (scratch.size() < utf8->size()) scratch.resize(utf8->size());
    return icu_->sort_key(*utf8, out, scratch);
  }

 private:
  void examine(const auto& collator, const Json& described) {
    const std::string name =
        "the " + described["provider"].text + " collation " + excerpt(described["locale"].text);
    std::string behaviour;
    append_number(behaviour, collator.behaviour(), 16, 16);
    if (const Refusal refusal = collator.self_test(); refusal != Refusal::kNone) {
      obstacle_ = name + " cannot be used here: " + explain(refusal) +
                  "; install the server's locale, or let the server build this key";
    } else if (behaviour != described["behaviour"].text) {
      obstacle_ = name + " has behaviour " + behaviour + " here, but " +
                  excerpt(described["behaviour"].text) +
                  " in the descriptor; use the server's version of the library, or let the "
                  "server build this key";
    }
  }

  collation::detail::OwnedCollator handle_;
  std::optional<IcuCollator> icu_;
  std::optional<GlibcCollator> glibc_;
  std::string obstacle_;
};

Collation::Collation(const Json& described, Json rules, Encoding encoding)
    : described_(described),
      rules_(std::move(rules)),
      encoding_(encoding),
      bytewise_(described["behaviour"].text == "bytewise"),
      deterministic_(described["deterministic"].text == "true") {
  const std::string& provider = described["provider"].text;
  require_member(described["behaviour"].is(Json::Type::kString), "behaviour");
  require_member(described["deterministic"].is(Json::Type::kBool) && (deterministic_ || !bytewise_),
                 "deterministic");
  require_member(bytewise_ || provider == "icu" || provider == "libc", "provider");
  // glibc would take a name with a slash for a file to load.
  const Json& locale = described["locale"];
  const bool is_path = provider == "libc" && locale.text.find('/') != std::string::npos;
  require_member(bytewise_ || (locale.is(Json::Type::kString) && !is_path), "locale");
}

Collation::~Collation() = default;

ByteView Collation::sort_key(ByteView text) const {
  // Enough for most text in one pass: neither library can go on where it ran out of room.
  constexpr size_t kUsualGrowth = 3;
  auto& key = per_thread<std::vector<uint8_t>>();

  std::call_once(opened_, [&] { local_ = std::make_unique<Local>(described_, rules_); });
  if (!local_->obstacle().empty()) throw Error(Fault::kLocale, local_->obstacle());
  if (text.size() > kMaxCollatedText) {
    throw Error(Fault::kLimit, "text is longer than the limit of 16 MB for a collated key");
  }
  for (size_t needed = kUsualGrowth * text.size() + 64;;) {
    if (key.size() < needed) key.resize(needed);
    const auto [size, refusal] = local_->sort_key(text, encoding_, key);
    if (refusal != Refusal::kNone) {
      throw Error(Fault::kValue, std::string("the text has no exact key: ") + explain(refusal));
    }
    if (size <= key.size()) return {key.data(), size};
    needed = size;
  }
}

}  // namespace schottky::library
