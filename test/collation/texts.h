// Seeded text of the kinds that databases hold, and of kinds meant to break a collator.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace schottky::test {

using Pieces = std::vector<std::string_view>;

// The pieces of a list that has | between them.
inline Pieces pieces(std::string_view list) {
  Pieces result;
  for (size_t bar; (bar = list.find('|')) != std::string_view::npos; list.remove_prefix(bar + 1)) {
    result.push_back(list.substr(0, bar));
  }
  result.push_back(list);
  return result;
}

class Texts {
 public:
  using Kind = std::string (Texts::*)();

  explicit Texts(uint32_t seed) : random_(seed) {}

  size_t below(size_t limit) { return random_() % limit; }
  std::string pick(const Pieces& from) { return std::string(from[below(from.size())]); }

  std::string word() {
    static const Pieces syllables = pieces(
        "a|an|ar|be|ca|ch|con|de|dy|e|en|er|fi|ga|ho|i|in|ing|jo|ka|la|ll|ly|ma|ne|o|or|pe|qu|ra|"
        "re|s|sh|st|ta|th|tion|u|ve|wa|x|ze");
    return repeat(syllables, 2 + below(3));
  }

  std::string name() {
    std::string text = word();
    text[0] = static_cast<char>(text[0] - 'a' + 'A');
    return text;
  }

  std::string prose() { return (below(8) == 0 ? name() : word()) + (below(9) == 0 ? ", " : " "); }

  std::string email() {
    static const Pieces joints = pieces(".|_|-|");
    static const Pieces hosts = pieces("example.com|example.org|mail.example.net");
    return join({word(), pick(joints), word(), digits(below(3)), "@", pick(hosts)});
  }

  std::string path() {
    static const Pieces endings = pieces(".txt|.tar.gz|-1.2.so|_v2.PDF|");
    return join({"/", word(), "/", name(), "/", word(), digits(below(3)), pick(endings)});
  }

  // Few choices, so that many addresses differ only in spacing and case.
  std::string address() {
    static const Pieces joints = pieces(" |-|, ||/| - ");
    static const Pieces units = pieces("A|a|B|b|1/2|");
    static const Pieces streets = pieces(" Main| main| Oak| O'Hare| 5th| 42nd");
    static const Pieces kinds = pieces(" St.| St| st| Ave, Apt. 2| Rd #4");
    return join({digits(1 + below(2)), pick(joints), pick(units), pick(streets), pick(kinds)});
  }

  std::string uuid() {
    return join({hex(8), "-", hex(4), "-4", hex(3), "-", hex(4), "-", hex(12)});
  }

  std::string code() {
    static const Pieces letters = pieces("A|B|X|Z|a|x");
    static const Pieces joints = pieces("-|.|_| |/|");
    return join({repeat(letters, 1 + below(3)), pick(joints), digits(1 + below(4)), pick(joints),
                 repeat(letters, below(3))});
  }

  std::string french() {
    static const Pieces syllables =
        pieces("é|le|ca|re|ç|on|te|ment|de|è|pa|ou|ss|ai|ni|tr|eu| | | l'| à | Le ");
    return repeat(syllables, 3);
  }

  std::string russian() {
    static const Pieces syllables = pieces("ка|но|ст|ра|ли|по|ть|ен|ой|ва|ми|же|ы|я| | | М");
    return repeat(syllables, 3);
  }

  std::string japanese() {
    static const Pieces characters =
        pieces("東|京|都|駅|語|学|新|読|の|に|は|が|す|テ|ス|ト|ー|、");
    return repeat(characters, 2);
  }

  // At most `size` bytes, and as many as whole characters allow.
  std::string sized(Kind kind, size_t size) {
    std::string text;
    while (text.size() <= size) text += (this->*kind)();
    while ((text[size] & 0xc0) == 0x80) --size;
    return text.substr(0, size);
  }

  // Strings over a few pieces from a few of the pools. Many extend an earlier one, since faults
  // hide in near ties and behind shared prefixes.
  std::vector<std::string> family(std::span<const Pieces> pools, size_t count) {
    const std::array chosen{below(pools.size()), below(pools.size()), below(pools.size())};
    Pieces alphabet(3 + below(4));
    for (size_t i = 0; i < alphabet.size(); ++i) {
      const Pieces& pool = pools[chosen[i % chosen.size()]];
      alphabet[i] = pool[below(pool.size())];
    }
    std::vector<std::string> texts;
    while (texts.size() < count) {
      const bool extends = !texts.empty() && below(2) == 0;
      texts.push_back(extends ? join({texts[below(texts.size())], pick(alphabet)})
                              : repeat(alphabet, below(6)));
    }
    return texts;
  }

  std::string repeat(const Pieces& from, size_t count) {
    std::string text;
    while (count-- > 0) text += pick(from);
    return text;
  }

 private:
  // Braces fix the order of evaluation, which a chain of + leaves to the compiler.
  static std::string join(std::initializer_list<std::string> parts) {
    std::string text;
    for (const std::string& part : parts) text += part;
    return text;
  }

  std::string digits(size_t count) { return hex(count, 10); }
  std::string hex(size_t count, size_t base = 16) {
    std::string text;
    while (count-- > 0) text += "0123456789abcdef"[below(base)];
    return text;
  }

  std::mt19937 random_;
};

struct NamedKind {
  const char* name;
  Texts::Kind kind;
};

inline constexpr std::array<NamedKind, 7> kAsciiKinds{{{"words", &Texts::word},
                                                       {"prose", &Texts::prose},
                                                       {"e-mails", &Texts::email},
                                                       {"paths", &Texts::path},
                                                       {"addresses", &Texts::address},
                                                       {"UUIDs", &Texts::uuid},
                                                       {"codes", &Texts::code}}};

inline constexpr std::array<NamedKind, 3> kOtherKinds{
    {{"French", &Texts::french}, {"Russian", &Texts::russian}, {"Japanese", &Texts::japanese}}};

// Letters that contract, marks, weightless characters, digits and scripts with rules of their own.
inline const std::vector<Pieces>& hostile_pools() {
  static const std::vector<Pieces> pools{
      pieces("a|A|o|e|u|d|z|c|C|h|H|l|L|s|n|y|i|I|g"),
      pieces("ô|ò|ơ|ê|ă|â|á|å|ä|ž|ü|ư|ệ|ç|ą|ñ|é|É|İ|ő|ờ|ậ|ǖ|ß|æ|a|o|d"),
      pieces("\u0301|\u0300|\u0302|\u0323|\u031b|\u0328|\u0327|\u0308|\u030a|\u030c|\u0306|\u0334|"
             "\u0344|\u0345|\u0307|\U0001d165|\U000101fd"),
      pieces("-| |,|.|\u00a0|$|\1|\n|\u00ad|\u200d|\u034f|\ufe0f|\ufffe|\uffff|·|\u2010|…|'|´|΅|"
             "\u301f"),
      pieces("0|1|2|9|00| |-|\u0661|\u0660|\u0967|²|½|\U0001d7ce|１"),
      pieces("ก|เ|\u0e39|\u0e48|\u0e49|\u0e47|\u0e4c|\u0e4d|\u0e33|า|ๆ|ฯ|\u0e3a|\u0e31|ๅ|ฤ"),
      pieces("ブ|ー|ゝ|か|\u3099|\uff9e|東|京|가|\u1100|\u1161|🙂|👍|\U0001f3fd|\u20e3|\u17cf|"
             "\U0001d15f|\U00020000|\ufdfa"),
      pieces("\u064e|\u05a2|\u0651|\u0627|\u0653|\u0640|и|И|й|\u0f71|\u0f72|\u0f73|\u0fb2|\u0f80|"
             "\u0902|क|\u093c|\u094d|α|ά")};
  return pools;
}

}  // namespace schottky::test
