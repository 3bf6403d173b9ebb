// The four distributions that a sliding window can keep counts of, and the features that they give.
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

#include "kernels/texture/tile_pairs.hpp"
#include "kernels/texture/window_counts.hpp"
#include "kernels/texture/window_sums.hpp"

namespace imkern::IMKERN_ISA {
namespace {

enum Distribution { kJoint, kMargin, kSum, kDifference, kDistributions };

// Which distributions some features need.
class NeededDistributions {
 public:
  explicit NeededDistributions(const Features& wanted) {
    for (Index f = 0; f < wanted.count; ++f) add(wanted.list[f]);
  }

  bool operator[](int distribution) const { return needed_[distribution]; }
  bool any() const {
    return needed_[kJoint] || needed_[kMargin] || needed_[kSum] || needed_[kDifference];
  }

 private:
  void add(Feature feature) {
    switch (feature) {
      case Feature::second_moment:
      case Feature::energy:
      case Feature::entropy:
        needed_[kJoint] = true;
        break;
      case Feature::imc1:
      case Feature::imc2:
        needed_[kJoint] = needed_[kMargin] = true;
        break;
      case Feature::sum_entropy:
        needed_[kSum] = true;
        break;
      case Feature::difference_entropy:
        needed_[kDifference] = true;
        break;
      default:
        break;
    }
  }

  bool needed_[kDistributions] = {};
};

// One thread's counts, for a row of windows at a time.
class WindowDistributions {
 public:
  WindowDistributions(const Features& wanted, const CountSteps& steps)
      : needs_(wanted), steps_(steps), per_nat_(1 / wanted.log_of_base) {}

  // Makes the keys of a tile's pairs.
  void prepare(const TilePairs& pairs) {
    if (needs_[kJoint]) prepare_joint(pairs);
    if (needs_[kMargin]) prepare_margin(pairs);
    if (needs_[kSum]) prepare_doubled<level_sum>(pairs, counts_[kSum]);
    if (needs_[kDifference]) prepare_doubled<level_difference>(pairs, counts_[kDifference]);
  }

  // Counts a row of windows. Window x holds `rows` and columns begins[x]..ends[x]-1 of the pairs.
  void slide(Span rows, const Index* begins, const Index* ends, Index windows) {
    for (int d = 0; d < kDistributions; ++d) {
      if (!needs_[d]) continue;
      const Index keys_per_pair = d == kMargin ? kMarginKeys : 1;
      sums_[d].reset(windows);
      counts_[d].slide(steps_, rows.begin * keys_per_pair, rows.end * keys_per_pair, begins, ends,
                       windows, sums_[d].data());
    }
  }

  // Writes the features of window x of that row, which holds so many pairs.
  [[gnu::always_inline]] void find(Index x, Index pairs, FeatureValues& found) const {
    const auto entropy = [&](Distribution d) {
      return steps_.entropy(sums_[d][x], pairs) * per_nat_;
    };
    if (needs_[kJoint]) {
      const double sum_of_squares = double(int64_t(sums_[kJoint][x][1]));
      const double total_squared = 4.0 * pairs * pairs;
      found[Feature::entropy] = entropy(kJoint);
      found[Feature::second_moment] = sum_of_squares / total_squared;
      found[Feature::energy] = __builtin_sqrt(found[Feature::second_moment]);
    }
    if (needs_[kMargin]) {
      // The two margins are equal, so the mutual information is 2 H(margin) - H(joint).
      const double margin = entropy(kMargin);
      const double information = max(0.0, 2 * margin - found[Feature::entropy]);
      found[Feature::imc1] = margin > 0 ? -information / margin : 0;
      found[Feature::imc2] = __builtin_sqrt(-__builtin_expm1(-2 * information));
    }
    if (needs_[kSum]) found[Feature::sum_entropy] = entropy(kSum);
    if (needs_[kDifference]) found[Feature::difference_entropy] = entropy(kDifference);
  }

 private:
  static constexpr Index kMarginKeys = 2;  // for each pair

  using KeyOf = uint32_t(uint32_t high, uint32_t low);
  static uint32_t lower_level(uint32_t, uint32_t low) { return low; }
  static uint32_t higher_level(uint32_t high, uint32_t) { return high; }
  static uint32_t level_sum(uint32_t high, uint32_t low) { return high + low; }
  static uint32_t level_difference(uint32_t high, uint32_t low) { return high - low; }

  // The key of a masked pair, which is above any sum of two levels.
  static uint32_t no_key(PairCode code) { return 2 << code.bits; }

  void prepare_joint(const TilePairs& pairs) {
    const PairCode code = pairs.code();
    uint32_t* keys = counts_[kJoint].keys(pairs.height(), pairs.width());
    std::memcpy(keys, pairs.row(0), pairs.height() * pairs.width() * sizeof(uint32_t));
    counts_[kJoint].prepare(code.possible(), [&](uint32_t pair) {
      if (pair == PairCode::kNoPair) return steps_.ignored();
      const bool on_diagonal = code.high(pair) == code.low(pair);
      return on_diagonal ? steps_.doubled() : steps_.mirrored();
    });
  }

  void prepare_margin(const TilePairs& pairs) {
    uint32_t* keys = counts_[kMargin].keys(kMarginKeys * pairs.height(), pairs.width());
    for (Index row = 0; row < pairs.height(); ++row) {
      keys = append_keys<lower_level>(pairs, row, keys);
      keys = append_keys<higher_level>(pairs, row, keys);
    }
    start_counters(pairs.code(), steps_.single(), counts_[kMargin]);
  }

  // For a distribution in which a pair has one key, and adds to it twice.
  template <KeyOf key_of>
  void prepare_doubled(const TilePairs& pairs, WindowCounts& counts) {
    uint32_t* keys = counts.keys(pairs.height(), pairs.width());
    for (Index row = 0; row < pairs.height(); ++row) keys = append_keys<key_of>(pairs, row, keys);
    start_counters(pairs.code(), steps_.doubled(), counts);
  }

  void start_counters(PairCode code, uint32_t start, WindowCounts& counts) {
    const uint32_t none = no_key(code);
    counts.prepare(none + 1, [&](uint32_t key) { return key == none ? steps_.ignored() : start; });
  }

  // Writes the keys of a row of pairs, and returns the end of what it wrote.
  template <KeyOf key_of>
  static uint32_t* append_keys(const TilePairs& pairs, Index row, uint32_t* keys) {
    const PairCode code = pairs.code();
    const uint32_t none = no_key(code);
    const uint32_t* codes = pairs.row(row);
    const Index width = pairs.width();
    for (Index x = 0; x < width; ++x) {
      const uint32_t pair = codes[x];
      keys[x] = pair == PairCode::kNoPair ? none : key_of(code.high(pair), code.low(pair));
    }
    return keys + width;
  }

  NeededDistributions needs_;
  const CountSteps& steps_;
  double per_nat_;
  WindowCounts counts_[kDistributions];
  Buffer<CountSums> sums_[kDistributions];  // for each window of the row
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
