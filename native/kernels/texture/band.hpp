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
    if (table_.size() == 0) table_.assign(kSpares + levels_ * kStride + kGuard, 0);
    low_ = 255, high_ = width_ = 0;
    pairs_ = earlier_ = 0, terms_ = 0;
  }

  [[gnu::noinline]] void count(uint32_t* __restrict pairs, Index count) {
    const PairCode code = code_;
    uint32_t low = low_, high = high_, width = width_;
    for (int32_t i = 0; i < int32_t(count); ++i) {
      const bool absent = pairs[i] == PairCode::kNoPair;
      const uint32_t a = code.high(pairs[i]), b = code.low(pairs[i]);
      low = min(low, b | -uint32_t(absent));
      high = max(high, a), width = max(width, max(a, b) - b);
      pairs[i] = absent ? spare_cell(i) : cell_of(a, b);
    }
    low_ = low, high_ = high, width_ = width;
    increment(pairs, count);
  }

  // Counts first[i] with second[i] wherever keep[i] is all ones. Elsewhere it is zero.
  [[gnu::noinline]] void count(const uint8_t* first, const uint8_t* second, const uint8_t* keep,
                               Index count) {
    uint8_t low = low_, high = high_, width = width_;
    alignas(64) uint32_t cells[kMostAtOnce];
    for (Index done = 0; done < count; done += kMostAtOnce) {
      const int32_t block = int32_t(min(kMostAtOnce, count - done));
      for (int32_t i = 0; i < block; ++i) {
        const uint8_t x = first[done + i], y = second[done + i], kept = keep[done + i];
        const uint8_t a = max(x, y) & kept, b = min(x, y) & kept;
        low = min<uint8_t>(low, b | ~kept);
        high = max(high, a), width = max<uint8_t>(width, a - b);
        cells[i] = kept ? cell_of(a, b) : spare_cell(i);
      }
      increment(cells, block);
    }
    low_ = low, high_ = high, width_ = width;
  }

  // Ends the matrix. Adds its counts, by key, to those of the tallies that are not null.
  Totals finish(double* differences, double* sums, double* margin) {
    uint64_t pairs = pairs_, squares = 2 * earlier_ + pairs_;
    for (int spare = 0; spare < kSpares; ++spare) {
      const uint64_t absent = table_[spare];
      pairs -= absent, squares -= absent * absent, terms_ -= count_term(absent);
      table_[spare] = 0;
    }
    Totals totals{double(pairs), low_, high_, terms_, squares, 0, 0};
    if (totals.amount == 0) return totals;

    if (margin) add_lines<0>(low_, high_, [=](int b, double n) { margin[b] += n; });
    if (differences)
      add_lines<1>(-width_, 0, [=](int minus_d, double n) { differences[-minus_d] += n; });
    if (sums) add_lines<-1>(2 * low_, 2 * high_, [=](int s, double n) { sums[s] += n; });
    uint16_t row_sums[256];
    uint64_t singles = 0, single_squares = 0;
    for (int a = low_, low = low_, high = high_, width = width_; a <= high; ++a) {
      uint16_t* cells = row(a);
      const uint64_t single = cells[a];
      singles += single, single_squares += single * single;
      Words sum{};
      for (int b = uint32_t(max(low, a - width)) / kWidth * kWidth; b <= a; b += kWidth) {
        sum += load(cells + b);
        store(cells + b, Words{});
      }
      row_sums[a] = fold(sum, [](Words x, Words y) { return x + y; });
    }
    for (int a = low_; margin && a <= high_; ++a) margin[a] += row_sums[a];
    totals.singles = singles, totals.single_squares = single_squares;
    return totals;
  }

 private:
  using Words = Vec<uint16_t>;
  // Rows have zeros between them, for the vectors that hang over.
  static constexpr int kWidth = kLanes<uint16_t>, kGuard = 32, kStride = 256 + kGuard;

  // Before the rows are cells for the pairs that are absent, which in one would wait for each
  // other.
  static constexpr int kSpares = 32;

  // Half as many steps of n ln n fit in 64 bits, with room for a few more.
  static constexpr Index kMostAtOnce = 2048;

  static uint32_t cell_of(uint32_t a, uint32_t b) { return kSpares + a * kStride + kGuard + b; }
  static uint32_t spare_cell(uint32_t i) { return i % kSpares; }
  uint16_t* row(int a) const { return &table_[cell_of(a, 0)]; }

  // Σ n² and Σ n ln n grow a step at a time, so no one need visit the cells for them. This is kept
  // out of line so that its loop has the registers to itself.
  [[gnu::noinline]] void increment(const uint32_t* cells, Index count) {
    uint16_t* __restrict table = table_.data();
    const uint64_t* steps = kCountTerms.steps;
    int64_t earlier = 0;
    uint64_t terms[2] = {};
    const auto step = [&](uint32_t cell, uint64_t& sum) {
      const Index n = table[cell];
      table[cell] = uint16_t(n + 1);
      earlier += n;
      sum += steps[n];
    };
    // Neighbours are often equal, so take turns between pairs that lie far apart.
    constexpr Index kParts = 8;
    const Index length = count / kParts;
    for (const uint32_t* cell = cells; cell < cells + length; ++cell) {
      unroll<kParts>([&](auto part) { step(cell[part * length], terms[part % 2]); });
    }
    for (Index i = kParts * length; i < count; ++i) step(cells[i], terms[0]);
    pairs_ += count, earlier_ += earlier, terms_ += WideSum(terms[0]) + terms[1];
  }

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
      if (end <= last) {
        for (int lane = 0; lane < kWidth; ++lane) add(k + lane, lanes[lane]);
      } else {
        for (int lane = 0; k + lane <= last; ++lane) add(k + lane, lanes[lane]);
      }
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
