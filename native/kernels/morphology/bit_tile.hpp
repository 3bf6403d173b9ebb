// A tile of a binary canvas: up to 64 lines of one word each.
#pragma once

#include "kernels/morphology/grid.hpp"
#include "kernels/morphology/words.hpp"

namespace imkern {
namespace {

class BitTile {
 public:
  BitTile(const Grid& grid, Word* values, const Word* limits, Index stride, Index lines)
      : values_(values),
        limits_(limits),
        stride_(stride),
        lines_(lines),
        sources_(grid, stride),
        diagonals_(grid.shape == Grid::kSquare ? ~Word{} : 0),
        carries_(grid.moves_right) {}

  Lines seeded_lines() const {
    Lines seeded = 0;
    for (Index line = lines_ - 1; line >= 0; --line) {
      seeded = seeded << 1 | (values_[line * stride_] != 0);
    }
    return seeded;
  }

  // Takes a step on one line, and carries its ones along.
  [[gnu::always_inline]] Change relax(Index line) {
    const Word fresh = raise(line);
    return {fresh != 0, (fresh & 1) != 0, fresh >> kLastBit != 0};
  }

  // Brings the tile to a fixed point, for 4 or 8 neighbours in a plane. New ones are followed down
  // and up in a register for as long as they go, which is far less work a line than a step.
  Changes settle_plane(Lines stale) {
    Changes changes{};
    while (stale) {
      const Index line = __builtin_ctzll(stale);
      stale &= stale - 1;
      if (const Word fresh = raise(line)) {
        note(line, fresh, changes);
        stale |= follow<1>(line, fresh, changes);
        stale |= follow<-1>(line, fresh, changes);
      }
    }
    return changes;
  }

  // Bits stay in the cache, and all offers are alike.
  void prefetch(Index) const {}
  uint8_t offer() const { return 0; }

 private:
  static constexpr int kLastBit = kWordBits - 1;

  static Word beside(Word word) { return word << 1 | word >> 1; }

  // Fills each run of `open` that holds a one. Going up, the carry of an addition clears the run
  // from there on. Going down, the reach doubles every round.
  static Word carried(Word ones, Word open) {
    if (!(beside(ones) & open & ~ones)) return ones;
    const Word upwards = open & ~(open + ones);
#pragma GCC unroll 6
    for (int reach = 1; reach < kWordBits; reach *= 2) {
      ones |= open & ones >> reach;
      open &= open >> reach;
    }
    return ones | upwards;
  }

  static void note(Index line, Word fresh, Changes& changes) {
    changes.any |= Lines{1} << line;
    changes.left |= (fresh & 1) << line;
    changes.right |= fresh >> kLastBit << line;
  }

  // Where a line may yet get ones.
  Word open_bits(Index line) const { return limits_[line * stride_] & ~values_[line * stride_]; }

  // Returns the ones that are new.
  [[gnu::always_inline]] Word raise(Index line) {
    const Word open = open_bits(line);
    if (!open) return 0;
    Word* const values = values_ + line * stride_;
    Word before = 0, fanned = 0, after = 0, straight = 0;
    const auto fan = [&](Index source) {
      before |= values[source - 1];
      fanned |= values[source];
      after |= values[source + 1];
    };
    sources_.for_each(fan, [&](Index source) { straight |= values[source]; });
    const Word offered =
        straight | fanned | beside(fanned) | before >> kLastBit | after << kLastBit;
    if (!(offered & open)) return 0;
    const Word fresh = carries_ ? carried(offered & open, open) : offered & open;
    *values |= fresh;
    return fresh;
  }

  // Passes a line's new ones on, downwards if kWay is 1. Returns the lines that they turn back to.
  template <int kWay>
  [[gnu::always_inline]] Lines follow(Index line, Word fresh, Changes& changes) {
    const auto seen_from_next_line = [this](Word ones) {
      return ones | (beside(ones) & diagonals_);
    };
    const Index end = kWay > 0 ? lines_ : -1;
    Lines stale = 0;
    Word open_behind = open_bits(line), offered = seen_from_next_line(fresh);
    for (line += kWay; line != end; line += kWay) {
      const Word open = open_bits(line);
      if (!(offered & open)) break;
      fresh = carried(offered & open, open);
      values_[line * stride_] |= fresh;
      note(line, fresh, changes);
      offered = seen_from_next_line(fresh);
      stale |= Lines{(offered & open_behind) != 0} << (line - kWay);
      open_behind = open & ~fresh;
    }
    return stale;
  }

  Word* const values_;
  const Word* const limits_;
  const Index stride_, lines_;
  const Sources sources_;
  const Word diagonals_;  // all ones if there are 8 neighbours
  const bool carries_;    // a usual connectivity moves both ways along a line, or neither
};

}  // namespace
}  // namespace imkern
