// The folded matrix of a patch, kept dense. A patch of a picture fills only a band along part of
// the diagonal, and vectors sum that band faster than its cells could be listed.
#pragma once

#include "core/simd.hpp"
#include "kernels/texture/cells.hpp"

namespace imkern::IMKERN_ISA {
namespace {

class Band {
 public:
  // The band must be worth its area.
  static bool suits(int levels, Index pairs) {
    return levels <= 256 && pairs >= 8 * levels && pairs <= CountTerms::kSteps;
  }

  explicit Band(int levels) : code_(levels), levels_(levels) {}

  void start() {
    if (table_.size() == 0) table_.assign(levels_ * kStride + kGuard, 0);
    low_ = 255, high_ = width_ = 0;
    pairs_ = earlier_ = 0, terms_ = 0;
  }

  [[gnu::noinline]] void count(uint32_t* __restrict pairs, Index count) {
    const PairCode code = code_;
    uint32_t low = low_, high = high_, width = width_;
    for (Index i = 0; i < count; ++i) {
      const uint32_t a = code.high(pairs[i]), b = code.low(pairs[i]);
      low = min(low, b | -uint32_t(pairs[i] == PairCode::kNoPair));
      high = max(high, a), width = max(width, max(a, b) - b);
      pairs[i] = a * kStride + kGuard + b;
    }
    low_ = low, high_ = high, width_ = width;

    // Σ n² and Σ n ln n grow a step at a time, so no one need visit the cells for them.
    uint16_t* __restrict table = table_.data();
    int64_t earlier = 0;
    uint64_t terms[4] = {};  // none takes 2^10 steps, so none overflows
    const auto step = [&](Index i, uint64_t& sum) {
      const Index n = table[pairs[i]]++;
      earlier += n;
      sum += kCountTerms.steps[n];
    };
    // Neighbours are often equal, so take turns between pairs that lie far apart.
    const Index length = count / 4;
    for (Index i = 0; i < length; ++i) unroll<4>([&](auto s) { step(s * length + i, terms[s]); });
    for (Index i = 4 * length; i < count; ++i) step(i, terms[0]);
    pairs_ += count, earlier_ += earlier;
    for (const uint64_t sum : terms) terms_ += sum;
  }

  // Ends the matrix. Adds its counts, by key, to those of the tallies that are not null.
  Totals finish(double* differences, double* sums, double* margin) {
    const int64_t absent = row(0)[PairCode::kNoPair];
    row(0)[PairCode::kNoPair] = 0;
    const uint64_t squares = 2 * earlier_ + pairs_ - absent * absent;
    Totals totals{double(pairs_ - absent), low_, high_, terms_ - count_term(absent), squares, 0, 0};
    if (totals.amount == 0) return totals;

    if (margin) add_lines<0>(low_, high_, [=](int b, double n) { margin[b] += n; });
    if (differences)
      add_lines<1>(-width_, 0, [=](int minus_d, double n) { differences[-minus_d] += n; });
    if (sums) add_lines<-1>(2 * low_, 2 * high_, [=](int s, double n) { sums[s] += n; });
    for (int a = low_; a <= high_; ++a) {
      const uint64_t single = row(a)[a];
      totals.singles += single, totals.single_squares += single * single;
      Words sum{};
      for (int b = max(low_, a - width_) / kWidth * kWidth; b <= a; b += kWidth) {
        sum += load(row(a) + b);
        store(row(a) + b, Words{});
      }
      if (margin) margin[a] += fold(sum, [](Words x, Words y) { return x + y; });
    }
    return totals;
  }

 private:
  using Words = Vec<uint16_t>;
  // Rows have zeros between them, for the vectors that hang over.
  static constexpr int kWidth = kLanes<uint16_t>, kGuard = 32, kStride = 256 + kGuard;

  uint16_t* row(int a) const { return &table_[a * kStride + kGuard]; }

  // Calls `add(k, sum)` for each k in first..last, with the sum of the cells (a, k + kSlope·a).
  template <int kSlope, class Add>
  void add_lines(int first, int last, const Add& add) const {
    for (int k = first; k <= last; k += kWidth) {
      // The rows in which this vector of lines meets the band.
      const int end = k + kWidth - 1;
      const int top = max(low_, kSlope == 0 ? k : kSlope == 1 ? low_ - end : (k + 1) / 2);
      const int bottom = min(high_, kSlope == 0   ? end + width_
                                    : kSlope == 1 ? high_
                                                  : min((end + width_) / 2, end - low_));
      Words sum{};
#pragma GCC unroll 4
      for (int a = top; a <= bottom; ++a) sum += load(row(a) + k + kSlope * a);
      uint16_t lanes[kWidth];
      store(lanes, sum);
      for (int lane = 0, count = min(kWidth, last + 1 - k); lane < count; ++lane)
        add(k + lane, lanes[lane]);
    }
  }

  PairCode code_;
  int levels_, low_ = 0, high_ = 0, width_ = 0;  // the levels present, and their widest difference
  Buffer<uint16_t> table_;
  int64_t pairs_ = 0, earlier_ = 0;
  WideSum terms_ = 0;
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
