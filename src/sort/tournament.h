// Merges sorted runs in a tree of losers, comparing offset-value codes in place of keys.
//
// A key is cut into columns of a few bytes. Its code, relative to a key that sorts before it, holds
// the first column in which the two differ and its own value there. Of two codes relative to the
// same key the smaller sorts first, so most matches compare two integers. No match looks at the
// columns before a key's code, so runs need not even store them.
#pragma once

#include "sort/record.h"

namespace schottky::sort {

inline constexpr size_t kColumnSize = 6;
// All that follows counts as part of this column, whose value no code holds.
inline constexpr size_t kLastColumn = 8000;
// Stands for the column of a key that equals the one before it.
inline constexpr size_t kNoColumn = kLastColumn + 1;

inline size_t first_different_column(ByteView a, ByteView b) {
  const size_t common = common_prefix(a, b);
  if (common == a.size() && common == b.size()) return kNoColumn;
  return std::min(common / kColumnSize, kLastColumn);
}

// A record whose key lacks the columns that it shares with the one before it.
struct Clipped {
  size_t column;
  Record rest;

  ByteView key_from(size_t later_column) const {
    if (later_column == kNoColumn) return rest.key.last(0);
    return rest.key.subspan((later_column - column) * kColumnSize);
  }

  Clipped clip(size_t later_column) const {
    return {later_column, {key_from(later_column), rest.row}};
  }
};

class Tournament {
 public:
  struct Player {
    uint64_t code;
    size_t run;
  };

  Tournament() = default;

  // heads has the first record of each run, unclipped. tree is room for as many players.
  Tournament(std::span<const Clipped> heads, std::span<Player> tree, bool descending)
      : heads_(heads), tree_(tree), flip_(descending ? kValueMask : 0) {
    tree_[0] = play_below(1);
  }

  bool finished() const { return tree_[0].code == kExhausted; }
  size_t winning_run() const { return tree_[0].run; }
  // Clipped against the previous winner.
  Clipped winner() const { return heads_[winning_run()].clip(column_of(tree_[0].code)); }

  // Finds the next winner, once the head of the winning run has moved on or the run has ended.
  void replay(bool run_ended) {
    const size_t run = winning_run();
    Player player{run_ended ? kExhausted : code_of(heads_[run]), run};
    for (size_t node = (tree_.size() + run) / 2; node > 0; node /= 2) {
      player = match(player, tree_[node]);
    }
    tree_[0] = player;
  }

 private:
  // A value is the column's bytes, padded with zeros, then how many of them the key has.
  static constexpr int kCountBits = 3;
  static constexpr int kValueBits = kColumnSize * 8 + kCountBits;
  static constexpr uint64_t kValueMask = (uint64_t{1} << kValueBits) - 1;
  static constexpr uint64_t kDuplicate = 0;
  static constexpr uint64_t kExhausted = UINT64_MAX;
  static_assert(kNoColumn < kExhausted >> kValueBits);

  static size_t column_of(uint64_t code) { return kNoColumn - (code >> kValueBits); }

  uint64_t code_of(const Clipped& record) const {
    const uint64_t offset = uint64_t{kNoColumn - record.column} << kValueBits;
    if (record.column >= kLastColumn) return offset;
    const size_t count = std::min(record.rest.key.size(), kColumnSize);
    const uint64_t bytes =
        swap_big_endian(load<uint64_t>(record.rest.key.data())) & ~(UINT64_MAX >> count * 8);
    return offset | ((bytes >> (64 - kValueBits) | count) ^ flip_);
  }

  Player play_below(size_t node) {
    if (node >= tree_.size()) return {code_of(heads_[node - tree_.size()]), node - tree_.size()};
    tree_[node] = play_below(2 * node);
    return match(play_below(2 * node + 1), tree_[node]);
  }

  // Returns the winner, and leaves the loser in the node with a code relative to the winner.
  Player match(Player challenger, Player& node) const {
    const Player holder = node;
    if (challenger.code == holder.code) [[unlikely]] {
      if (holder.code == kDuplicate || holder.code == kExhausted) return challenger;
      return break_tie(challenger, node);
    }
    // The outcome is a coin toss, so swap by masks, which the compiler cannot turn into a branch.
    const uint64_t swap = -static_cast<uint64_t>(holder.code < challenger.code);
    const uint64_t codes = (challenger.code ^ holder.code) & swap;
    const size_t runs = (challenger.run ^ holder.run) & swap;
    node = {holder.code ^ codes, holder.run ^ runs};
    return {challenger.code ^ codes, challenger.run ^ runs};
  }

  Player break_tie(Player challenger, Player& node) const {
    const size_t column = column_of(node.code);
    const ByteView a = heads_[challenger.run].key_from(column);
    const ByteView b = heads_[node.run].key_from(column);
    const size_t common = common_prefix(a, b);
    if (common == a.size() && common == b.size()) {
      node.code = kDuplicate;
      return challenger;
    }
    const bool challenger_wins = precedes(a, b, common) == (flip_ == 0);
    const size_t runs = (challenger.run ^ node.run) & -static_cast<size_t>(!challenger_wins);
    node.run ^= runs;
    node.code =
        code_of(heads_[node.run].clip(std::min(column + common / kColumnSize, kLastColumn)));
    return {challenger.code, challenger.run ^ runs};
  }

  std::span<const Clipped> heads_;
  std::span<Player> tree_;  // the winner, then the loser of each match, laid out as a heap
  uint64_t flip_ = 0;
};

}  // namespace schottky::sort
