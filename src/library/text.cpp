// text, varchar, name, bpchar and citext under any collation; enums; ltree.
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <unordered_map>

#include "families.h"

namespace schottky::library {
namespace {

// A value that is its own text.
class Verbatim : public Codec {
  void print(const Value& value, std::string& out) const final {
    out += held<std::string_view>(value);
  }
  void print_json(const Value& value, std::string& out) const final {
    append_json_string(out, held<std::string_view>(value));
  }
  Value parse(std::string_view text, Arena&) const final { return text; }
  Value parse_json(const Json& json, Arena& arena) const final {
    // 1.0 and 1 are the same JSON, but not the same text.
    if (!json.is(Json::Type::kString)) throw Error(Fault::kValue, "the type takes a JSON string");
    return arena.text(json.text);
  }
};

class Text : public Verbatim {
 public:
  explicit Text(const Layout& layout)
      : encoding_(layout.encoding),
        collation_(layout.collation),
        longest_(layout.type == "name" ? 63 : SIZE_MAX) {
    require_member(collation_ != nullptr, "collation");
  }

 protected:
  void write(Writer& out, const Value& value) const override {
    std::string room;
    const ByteView text = encoding_.from_utf8(held<std::string_view>(value), room);
    if (text.size() > longest_) return out.fail(kLongName);
    if (collation_->bytewise()) return kind::Bytes::write(out, text);
    const ByteView key = collation_->sort_key(text);
    if (!collation_->deterministic()) return kind::CollationKey::write(out, key);
    kind::CollatedString::write(out, {key, to_text(text)});
  }

  Value read(Reader& in, Arena& arena) const override {
    const ByteView text = collation_->bytewise() ? kind::Bytes::read(in)
                                                 : to_bytes(kind::CollatedString::read(in).text);
    in.require(text.size() <= longest_, kLongName);
    return encoding_.read(in, text, arena);
  }

 private:
  static constexpr const char* kLongName = "a name is longer than 63 bytes";

  Encoding encoding_;
  std::shared_ptr<const Collation> collation_;
  size_t longest_;
};

class BlankPadded final : public Text {
  using Text::Text;

  void write(Writer& out, const Value& value) const override {
    const std::string_view text = held<std::string_view>(value);
    Text::write(out, text.substr(0, text.find_last_not_of(' ') + 1));
  }
  Value read(Reader& in, Arena& arena) const override {
    const Value text = Text::read(in, arena);
    in.require(!held<std::string_view>(text).ends_with(' '), "a bpchar ends with a space");
    return text;
  }
};

// Lower-casing depends on the server's provider and Unicode version, so this does only the part on
// which they all agree, and refuses text that needs more.
class CaseInsensitive final : public Text {
 public:
  explicit CaseInsensitive(const Layout& layout)
      : Text(layout),
        folds_ascii_(layout.json["folds_ascii_plainly"].text == "true"),
        knows_letters_(layout.encoding.name() != "SQL_ASCII") {}

 private:
  void write(Writer& out, const Value& value) const override {
    std::string text(held<std::string_view>(value));
    if (!is_utf8(to_bytes(text))) refuse_utf8();
    if (!folds_everywhere_alike(text)) {
      throw Error(Fault::kLocale, "only the server knows the lower case of " + excerpt(text) +
                                      "; pass what its lower() gives, or let it build this key");
    }
    std::ranges::transform(text, text.begin(), ascii_lower);
    Text::write(out, std::string_view(text));
  }

  bool folds_everywhere_alike(std::string_view text) const {
    bool has_dotted = false;  // I and J, which Lithuanian dots if a mark follows
    for (size_t at = 0; at < text.size();) {
      UChar32 letter = 0;
      U8_NEXT_UNSAFE(text, at, letter);
      if (letter == 'I' && !folds_ascii_) return false;
      has_dotted |= letter == 'I' || letter == 'J';
      if (letter < 0x80) continue;
      if (!knows_letters_ || !u_isdefined(letter) || u_tolower(letter) != letter ||
          (has_dotted && u_getCombiningClass(letter) != 0)) {
        return false;
      }
    }
    return true;
  }

  bool folds_ascii_;
  bool knows_letters_;
};

class Enum final : public Verbatim {
 public:
  explicit Enum(const Layout& layout) : labels_(strings_in(layout.json, "labels")) {
    for (const std::string& label : labels_) {
      require_member(ranks_.emplace(label, ranks_.size()).second, "labels");
    }
  }

 private:
  void write(Writer& out, const Value& value) const override {
    const std::string_view label = held<std::string_view>(value);
    const auto found = ranks_.find(label);
    if (found == ranks_.end()) {
      throw Error(Fault::kValue, "the descriptor's enum has no label " + excerpt(label));
    }
    kind::EnumRank::write(out, found->second);
  }

  Value read(Reader& in, Arena&) const override {
    const uint32_t rank = kind::EnumRank::read(in);
    in.require(rank < labels_.size(), "the descriptor's enum has no label of that rank");
    return std::string_view(labels_[rank]);
  }

  std::vector<std::string> labels_;
  std::unordered_map<std::string_view, uint32_t> ranks_;
};

class Ltree final : public Verbatim {
 public:
  explicit Ltree(const Layout& layout) : encoding_(layout.encoding) {}

 private:
  static constexpr char kSeparator = kind::kLabelSeparator;
  static constexpr const char* kInvalid = "an ltree has an empty label or a forbidden character";

  // Beyond ASCII, which characters a label may have depends on the server's version and locale.
  static bool is_path(std::string_view text, char separator) {
    char previous = separator;
    for (const char letter : text) {
      const bool in_label =
          (letter & 0x80) != 0 || u_isalnum(letter) || letter == '_' || letter == '-';
      if (!in_label && (letter != separator || previous == separator)) return false;
      previous = letter;
    }
    return !text.ends_with(separator);
  }

  void write(Writer& out, const Value& value) const override {
    std::string path(held<std::string_view>(value));
    if (!is_path(path, '.')) return out.fail(kInvalid);
    std::ranges::replace(path, '.', kSeparator);
    std::string room;
    kind::Bytes::write(out, encoding_.from_utf8(path, room));
  }

  Value read(Reader& in, Arena& arena) const override {
    const std::string_view joined = encoding_.read(in, kind::Bytes::read(in), arena);
    in.require(is_path(joined, kSeparator), kInvalid);
    const std::span<char> path = arena.copy(joined);
    std::ranges::replace(path, kSeparator, '.');
    return std::string_view(path.data(), path.size());
  }

  Encoding encoding_;
};

}  // namespace

CodecPointer make_text(Layout& layout) {
  auto codec = std::make_unique<Text>(layout);
  if (layout.collation->bytewise() && layout.encoding.name() == "UTF8" && layout.type != "name") {
    codec->flat = Flat::kText;
  }
  return codec;
}

CodecPointer make_bpchar(Layout& layout) { return std::make_unique<BlankPadded>(layout); }
CodecPointer make_citext(Layout& layout) { return std::make_unique<CaseInsensitive>(layout); }
CodecPointer make_enum(Layout& layout) { return std::make_unique<Enum>(layout); }
CodecPointer make_ltree(Layout& layout) { return std::make_unique<Ltree>(layout); }

}  // namespace schottky::library
