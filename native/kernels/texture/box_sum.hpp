// The sum of one term over the pairs of each window, at a cost that doesn't grow with the window.
//
// Each column of the grid keeps its sum over the windows' rows, and a step down adds one row and
// takes one away. Along a row, a window's sum is its neighbour's, plus the column that enters and
// minus the one that leaves. That is a running total of differences, found a vector at a time.
//
// The sums are the narrowest integers that hold a window's worth. They are exact, so their width
// changes no result, and they may wrap round on the way.
//
// With a mask, the pairs in use have to be counted in the same way. Where a sum leaves enough of
// its bits free, the count rides along in those for next to nothing.
#pragma once

#include "kernels/texture/tile_pairs.hpp"

namespace imkern {
namespace {

// A whole number for each pair: a power of a quantity, or the entry at that place in a table.
struct Term {
  Quantity quantity;
  int power;
  const uint64_t* table;
  double largest_sum;  // over any window
};

// Each lane becomes the sum of itself and those before it.
template <class V, int kBytes = sizeof(V{}[0])>
V running_totals(V vector) {
#if defined(__AVX2__) && !defined(__AVX512BW__)
  // AVX2 is slow to move lanes between a vector's halves, so each half is summed by itself first.
  if constexpr (kBytes == 4) vector += V(_mm256_bslli_epi128(__m256i(vector), 4));
  vector += V(_mm256_bslli_epi128(__m256i(vector), 8));
  constexpr int kLastLane = kBytes == 4 ? _MM_SHUFFLE(3, 3, 3, 3) : _MM_SHUFFLE(3, 2, 3, 2);
  return vector + shift_lanes<16>(V(_mm256_shuffle_epi32(__m256i(vector), kLastLane)));
#else
  if constexpr (kBytes == kVectorBytes) {
    return vector;
  } else {
    return running_totals<V, 2 * kBytes>(vector + shift_lanes<kBytes>(vector));
  }
#endif
}

// Sums of 32 bits are called narrow here, and those of 128 bits wide.
class BoxSum {
 public:
  void choose(const Term& term) {
    term_ = term;
    // Powers go into differences that cancel, so those that a double would round are kept wide.
    const double most_in_64_bits = term.table ? 0x1p63 : kExactInDouble;
    bytes_ = term.largest_sum < most_in_64_bits ? sizeof(uint64_t) : sizeof(Wide);
    if (!term.table && term.largest_sum <= INT32_MAX) bytes_ = sizeof(uint32_t);
  }

  // Takes on the counting of the pairs in use, and returns true, if there are bits for it.
  bool carry_counts(Index most_pairs) {
    if (!is_narrow()) return false;
    for (sum_bits_ = 0; Index(term_.largest_sum) >> sum_bits_;) ++sum_bits_;
    carries_counts_ = (most_pairs << sum_bits_) <= UINT32_MAX;
    return carries_counts_;
  }

  // Empties the columns.
  void start(const TilePairs& pairs) {
    width_ = pairs.width();
    windows_ = pairs.windows_across();
    reach_ = pairs.first_reach();
    // Windows that overhang the grid find columns of zeros there.
    margin_ = padded(max(reach_.length(), -reach_.begin) + kLanes<uint32_t>);
    const Index length = margin_ + max(padded(width_), reach_.end + padded(windows_));
    columns_.assign(length * bytes_, 0);
    if (is_narrow()) {
      narrows_.reset(padded(windows_));
      reals_.reset(padded(windows_));
    } else {
      reals_.assign(padded(windows_), 0);
    }
    if (is_wide()) wides_.assign(padded(windows_), 0);
    if (carries_counts_) counts_.reset(padded(windows_));
  }

  // Adds one row of pairs to the columns, and takes another away.
  void exchange(const PairRow& entering, const PairRow& leaving) {
    if (carries_counts_) return exchange_as<uint32_t, true>(entering, leaving);
    if (is_narrow()) return exchange_as<uint32_t>(entering, leaving);
    if (is_wide()) return exchange_as<Wide>(entering, leaving);
    exchange_as<uint64_t>(entering, leaving);
  }

  // Finds the sums of the row of windows whose pairs are in the columns.
  void add_up() {
    int32_t *narrows = narrows_.data(), *counts = counts_.data();
    double* reals = reals_.data();
    if (carries_counts_) {
      add_up_vectors<uint32_t>([=, bits = sum_bits_](Index x, Vec<uint32_t> both) {
        store(counts + x, both >> bits);
        store(narrows + x, both & ((1u << bits) - 1));
      });
    } else if (is_narrow()) {
      add_up_vectors<uint32_t>([=](Index x, Vec<uint32_t> sums) { store(narrows + x, sums); });
    } else if (is_wide()) {
      add_up_wide();
    } else {
      add_up_vectors<uint64_t>([=](Index x, Vec<uint64_t> sums) { store_reals(reals + x, sums); });
    }
    has_reals_ = !is_narrow();
  }

  bool is_narrow() const { return bytes_ == sizeof(uint32_t); }
  bool is_wide() const { return bytes_ == sizeof(Wide); }

  // The numbers of pairs in use, if it carries them or they are what it sums.
  const int32_t* counts() const { return carries_counts_ ? counts_.data() : narrows(); }

  // The sums, if they are narrow.
  const int32_t* narrows() const { return narrows_.data(); }

  // The sums as doubles. Those of a power are exact unless they are wide.
  const double* reals() {
    if (!has_reals_) fill_row(reals_.data(), windows_, [n = narrows()](Index x) { return n[x]; });
    has_reals_ = true;
    return reals_.data();
  }

  // One sum of a power, of any width.
  Wide exact(Index x) const {
    return is_wide() ? wides_[x] : is_narrow() ? narrows_[x] : int64_t(reals_[x]);
  }

 private:
  template <class Sum>
  Sum* columns() const {
    return reinterpret_cast<Sum*>(columns_.data()) + margin_;
  }

  template <class Sum, bool kCounts = false>
  void exchange_as(const PairRow& in, const PairRow& out) {
    if (term_.table) return exchange_entries(columns<Sum>(), in, out);
    if (term_.power == 1) return exchange_powers<1, kCounts>(columns<Sum>(), in, out);
    if (term_.power == 2) return exchange_powers<2, kCounts>(columns<Sum>(), in, out);
    if (term_.power == 3) return exchange_powers<3, kCounts>(columns<Sum>(), in, out);
    exchange_powers<4, kCounts>(columns<Sum>(), in, out);
  }

  template <int kPower, bool kCounts, class Sum>
  [[gnu::noinline]] void exchange_powers(Sum* __restrict sums, const PairRow& entering,
                                         const PairRow& leaving) const {
    const int32_t *in = entering[term_.quantity], *out = leaving[term_.quantity];
    const int32_t *minus_in = entering[kInUse], *minus_out = leaving[kInUse];
    const int bits = sum_bits_;
    const auto power = [](uint32_t base) {
      const Sum square = Sum(base) * base;
      const Sum powers[] = {1, base, square, square * base, square * square};
      return powers[kPower];
    };
    for (Index x = 0, end = padded(width_); x < end; ++x) {
      const Sum counted = kCounts ? uint32_t(minus_out[x] - minus_in[x]) << bits : 0;
      sums[x] += power(in[x]) - power(out[x]) + counted;
    }
  }

  template <class Sum>
  [[gnu::noinline]] void exchange_entries(Sum* __restrict sums, const PairRow& entering,
                                          const PairRow& leaving) const {
    const int32_t *in = entering[term_.quantity], *out = leaving[term_.quantity];
    const uint64_t* table = term_.table;
#pragma GCC unroll 4
    for (Index x = 0, end = width_; x < end; ++x) {
      int64_t change = int64_t(table[in[x]] - table[out[x]]);
      asm("" : "+r"(change));  // keeps the loads plain, as in `gather`
      sums[x] += Sum(change);
    }
  }

  template <class Sum, class Keep>
  [[gnu::noinline]] void add_up_vectors(const Keep keep) {
    constexpr Index kStep = kLanes<Sum>;
    const Sum* entering = columns<Sum>() + reach_.end - 1;
    const Sum* leaving = columns<Sum>() + reach_.begin - 1;
    Vec<Sum> before{};  // in every lane, the sum of the window before this vector's
    const auto sums_from = [&](Index x) {
      const Vec<Sum> changes = running_totals(load(entering + x) - load(leaving + x));
      const Vec<Sum> sums = before + changes;
      before += splat(changes[kStep - 1]);
      return sums;
    };
    // The window comes in from the left, where it is empty.
    for (Index x = -round_up(max<Index>(0, reach_.end - 1), kStep); x < 0; x += kStep) sums_from(x);
    for (Index x = 0, end = windows_; x < end; x += kStep) keep(x, sums_from(x));
  }

  [[gnu::noinline]] void add_up_wide() {
    const Wide* entering = columns<Wide>() + reach_.end - 1;
    const Wide* leaving = columns<Wide>() + reach_.begin - 1;
    Wide sum = 0;
    for (Index x = 1 - reach_.end; x < 0; ++x) sum += entering[x];
    for (Index x = 0; x < windows_; ++x) {
      sum += entering[x] - leaving[x];
      wides_[x] = sum;
      reals_[x] = real(sum);
    }
  }

  Term term_{};
  Index bytes_ = 0;  // of one sum
  bool carries_counts_ = false;
  int sum_bits_ = 0;  // the counts are above these

  Index width_ = 0, windows_ = 0;
  Span reach_{};
  Index margin_ = 0;  // how many columns of zeros come before the grid's
  Buffer<unsigned char> columns_;

  // For the row of windows.
  Buffer<int32_t> narrows_, counts_;
  Buffer<Wide> wides_;
  Buffer<double> reals_;
  bool has_reals_ = false;
};

}  // namespace
}  // namespace imkern
