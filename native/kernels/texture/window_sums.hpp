// The sums over a window's pairs that features are made from. Only those that are wanted are kept.
//
// They are sums of whole numbers that depend on nothing but the pair and the number of levels. So
// nothing drifts, and any part of an image agrees with the whole to the bit.
#pragma once

#include "kernels/texture/box_sum.hpp"

namespace imkern {
namespace {

// With s = i + j and d = |i - j|: the sums of s to s⁴, of d and d², and of five weights of d.
enum Summand {
  kS1,
  kS2,
  kS3,
  kS4,
  kD1,
  kD2,
  kHomogeneity,
  kHomogeneityNormalized,
  kInverseDifference,
  kInverseDifferenceNormalized,
  kInverseVariance,
  kSummands
};

// The terms of the wanted sums, which all the threads share.
class Terms {
 public:
  Terms(int levels, Index most_pairs) : levels_(levels), most_pairs_(most_pairs) {}

  void want(Summand summand) {
    if (wanted_[summand]) return;
    wanted_[summand] = true;
    if (summand <= kS4) {
      terms_[summand] = power(kLevelSum, 2 * (levels_ - 1), summand - kS1 + 1);
    } else if (summand <= kD2) {
      terms_[summand] = power(kLevelDifference, levels_ - 1, summand - kD1 + 1);
    } else {
      terms_[summand] = weights(summand);
    }
  }

  bool is_wanted(int summand) const { return wanted_[summand]; }
  const Term& operator[](int summand) const { return terms_[summand]; }
  Index most_pairs() const { return most_pairs_; }
  Term of_counting() const { return power(kInUse, 1, 2); }  // (-1)² for each pair in use

  // Weights are in fixed point. This is what a 1 in their sum is worth.
  double resolution(Summand summand) const { return resolutions_[summand]; }

 private:
  Term power(Quantity quantity, double largest, int exponent) const {
    double largest_sum = most_pairs_;
    for (int k = 0; k < exponent; ++k) largest_sum *= largest;
    return {quantity, exponent, nullptr, largest_sum};
  }

  double weight(Summand summand, double d) const {
    const double r = d / levels_;
    if (summand == kHomogeneity) return 1 / (1 + d * d);
    if (summand == kHomogeneityNormalized) return 1 / (1 + r * r);
    if (summand == kInverseDifference) return 1 / (1 + d);
    if (summand == kInverseDifferenceNormalized) return 1 / (1 + r);
    return d ? 1 / (d * d) : 0;
  }

  Term weights(Summand summand) {
    // No weight is above 1. Its fraction has at least 44 bits, which leaves room in 64 for windows
    // of 700×700, and the smallest weight keeps three bits more than a float32 has.
    constexpr int kLeastFractionBits = 44, kSignificantBits = 27;
    const int leading_zeros = -__builtin_ilogb(weight(summand, levels_));
    const int fraction_bits = max(kLeastFractionBits, leading_zeros + kSignificantBits - 1);
    const double one = double(uint64_t{1} << fraction_bits);
    resolutions_[summand] = 1 / one;

    Buffer<uint64_t>& table = tables_[summand];
    table.reset(levels_ + 1);
    table[0] = 0;  // for a masked pair
    for (int d = 0; d < levels_; ++d) table[d + 1] = int64_t(weight(summand, d) * one + 0.5);
    return {kTablePlace, 1, table.data(), most_pairs_ * one};
  }

  int levels_;
  Index most_pairs_;
  bool wanted_[kSummands] = {};
  Term terms_[kSummands] = {};
  Buffer<uint64_t> tables_[kSummands];
  double resolutions_[kSummands] = {};
};

// One thread's sums, for a row of windows at a time.
class WindowSums {
 public:
  WindowSums(const Terms& terms, TilePairs& pairs) : pairs_(pairs) {
    for (int summand = 0; summand < kSummands; ++summand) {
      if (terms.is_wanted(summand)) keep(sums_[summand], terms[summand]);
    }
    if (pairs.is_masked()) counter_ = choose_counter(terms);
  }

  // Begins the grid that `pairs` has located.
  void start() {
    for (BoxSum* sum : kept_) sum->start(pairs_);
    entering_.clear(pairs_.width());
    leaving_.clear(pairs_.width());
    no_pairs_.clear(pairs_.width());
    rows_ = {0, 0};
    counted_rows_ = -1;
    plain_counts_.reset(padded(pairs_.windows_across()));
    shares_.reset(padded(pairs_.windows_across()));
  }

  // Moves down to the windows that hold these rows of the grid.
  void move_to(Span rows) {
    while (kept_.size() && (rows_.end < rows.end || rows_.begin < rows.begin)) {
      const bool enters = rows_.end < rows.end, leaves = rows_.begin < rows.begin;
      if (enters) pairs_.read(rows_.end++, entering_);
      if (leaves) pairs_.read(rows_.begin++, leaving_);
      for (BoxSum* sum : kept_) {
        sum->exchange(enters ? entering_ : no_pairs_, leaves ? leaving_ : no_pairs_);
      }
    }
    for (BoxSum* sum : kept_) sum->add_up();
    count_pairs(rows.length());
  }

  BoxSum& operator[](int summand) { return sums_[summand]; }

  // How many pairs each window holds.
  const int32_t* counts() const { return counter_ ? counter_->counts() : plain_counts_.data(); }
  // One pair's share of each window, or 1 in a window that has none.
  const double* shares() {
    if (!has_shares_) {
      fill_row(shares_.data(), pairs_.windows_across(),
               [n = counts()](Index x) { return 1.0 / max(n[x], 1); });
    }
    has_shares_ = true;
    return shares_.data();
  }

 private:
  void keep(BoxSum& sum, const Term& term) {
    sum.choose(term);
    kept_.push(&sum);
    read_also(term.quantity);
  }

  void read_also(Quantity quantity) {
    entering_.want(quantity);
    leaving_.want(quantity);
    no_pairs_.want(quantity);
  }

  // The sum that is to count the pairs in use.
  const BoxSum* choose_counter(const Terms& terms) {
    read_also(kInUse);
    for (BoxSum* sum : kept_) {
      if (sum->carry_counts(terms.most_pairs())) return sum;
    }
    keep(counts_alone_, terms.of_counting());
    return &counts_alone_;
  }

  void count_pairs(Index rows) {
    const Index windows = pairs_.windows_across();
    if (!counter_) {
      // A window is a full rectangle, whose height changes only near the image's top and bottom.
      if (rows == counted_rows_) return;
      counted_rows_ = rows;
      const Span reach = pairs_.first_reach();
      const double begin = reach.begin, end = reach.end, width = pairs_.width(), height = rows;
      fill_row(plain_counts_.data(), windows, [=](uint32_t x) {
        return int32_t(height * (clamp(end + x, 0.0, width) - clamp(begin + x, 0.0, width)));
      });
    }
    has_shares_ = false;
  }

  TilePairs& pairs_;
  BoxSum sums_[kSummands], counts_alone_;
  Buffer<BoxSum*> kept_;
  const BoxSum* counter_ = nullptr;  // only with a mask

  Span rows_{};  // those that are in the sums
  PairRow entering_, leaving_, no_pairs_;

  Index counted_rows_ = 0;  // the height that plain_counts_ is for
  Buffer<int32_t> plain_counts_;
  Buffer<double> shares_;
  bool has_shares_ = false;
};

}  // namespace
}  // namespace imkern
