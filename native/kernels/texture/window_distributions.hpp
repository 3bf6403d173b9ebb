// The four distributions that a sliding window can keep counts of.
//
// Each counts a key that is made from the pair. The matrix is symmetric, so a pair of levels 5 and
// 2 adds one to both (5, 2) and (2, 5), and hence two to every distribution:
//
//     distribution   key              what it adds to
//     joint          the pair         (5, 2) and (2, 5); on the diagonal, one entry twice
//     margin         2, and also 5    each of them once
//     sum            7                that entry twice
//     difference     3                that entry twice
//
// window_counts.hpp slides a window over a grid of keys. The margin's grid is twice as tall as the
// others: each row of pairs makes a row of lower levels, then a row of higher ones.
#pragma once

#include "kernels/texture/cells.hpp"
#include "kernels/texture/window_counts.hpp"

namespace imkern::IMKERN_ISA {
namespace {

enum Distribution { kJoint, kMargin, kSum, kDifference, kDistributions };

// Reads rows of the grid, to make keys of their pairs.
class KeyMaker {
 public:
  explicit KeyMaker(TilePairs& pairs) : pairs_(pairs) {
    row_.want(kInUse);
    row_.want(kLevelSum);
    row_.want(kLevelDifference);
  }

  void start() { row_.clear(pairs_.width()); }
  void read(Index number) { pairs_.read(number, row_); }

  // A function from a column of that row to `key_of(higher level, lower level)`, or to `none` for
  // a masked pair.
  template <class KeyOf>
  auto keys(KeyOf key_of, uint32_t none) const {
    const int32_t *in_use = row_[kInUse], *sums = row_[kLevelSum];
    const int32_t* differences = row_[kLevelDifference];
    return [=](Index x) {
      const uint32_t low = uint32_t(sums[x] - differences[x]) / 2, high = low + differences[x];
      const uint32_t key = key_of(high, low);
      return in_use[x] ? key : none;
    };
  }

 private:
  TilePairs& pairs_;
  PairRow row_;
};

// One thread's counts, for a row of windows at a time.
class WindowDistributions {
 public:
  WindowDistributions(Context& context, const bool (&wanted)[kDistributions],
                      const CountSteps& steps, int levels, TilePairs& pairs)
      : wanted_(wanted),
        steps_(steps),
        code_(levels),
        no_key_(2 * levels),
        pairs_(pairs),
        maker_(pairs),
        counts_{{context, steps, pairs},
                {context, steps, pairs},
                {context, steps, pairs},
                {context, steps, pairs}} {}

  // Makes the keys of the grid that `pairs` has located.
  void start() {
    for (int d = 0; d < kDistributions; ++d) {
      if (!wanted_[d]) continue;
      counts_[d].start(d == kMargin ? 2 : 1, d == kJoint ? code_.possible() : no_key_ + 1);
      entropies_[d].assign(padded(pairs_.windows_across()), 0);
      squares_[d].assign(padded(pairs_.windows_across()), 0);
    }
    maker_.start();
    for (Index row = 0; row < pairs_.height(); ++row) append_keys(row);
    for (int d = 0; d < kDistributions; ++d) {
      if (wanted_[d]) counts_[d].finish([&](uint32_t key) { return kind_of(d, key); });
    }
  }

  // Moves down to the tile's row y, whose windows hold so many pairs each.
  void move_to(Index y, const int32_t* pair_counts) {
    for (int d = 0; d < kDistributions; ++d) {
      if (!wanted_[d]) continue;
      double *entropies = entropies_[d].data(), *squares = squares_[d].data();
      counts_[d].for_each_window(y, [=, &steps = steps_](Index x, Wide terms, int64_t sum) {
        entropies[x] = steps.total_entropy(terms, pair_counts[x]);
        squares[x] = double(sum);
      });
    }
  }

  // For each window: a distribution's entropy in nats times its total, which is twice the number
  // of pairs, and the sum of the squares of the matrix's entries.
  const double* total_entropies(Distribution d) const { return entropies_[d].data(); }
  const double* squares() const { return squares_[kJoint].data(); }

 private:
  void append_keys(Index row) {
    maker_.read(row);
    const auto append = [&](Distribution d, auto key_of) {
      const uint32_t none = d == kJoint ? PairCode::kNoPair : no_key_;
      if (wanted_[d]) counts_[d].append_row(maker_.keys(key_of, none));
    };
    append(kJoint, code_);
    append(kMargin, [](uint32_t, uint32_t low) { return low; });
    append(kMargin, [](uint32_t high, uint32_t) { return high; });
    append(kSum, [](uint32_t high, uint32_t low) { return high + low; });
    append(kDifference, [](uint32_t high, uint32_t low) { return high - low; });
  }

  KeyKind kind_of(int distribution, uint32_t key) const {
    if (key == (distribution == kJoint ? PairCode::kNoPair : no_key_)) return kIgnored;
    if (distribution == kMargin) return kSingle;
    return distribution == kJoint && code_.high(key) != code_.low(key) ? kMirrored : kDoubled;
  }

  const bool (&wanted_)[kDistributions];
  const CountSteps& steps_;
  PairCode code_;
  uint32_t no_key_;  // of a masked pair, outside the joint distribution: above any sum of levels
  TilePairs& pairs_;
  KeyMaker maker_;
  WindowCounts counts_[kDistributions];
  Buffer<double> entropies_[kDistributions], squares_[kDistributions];
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
