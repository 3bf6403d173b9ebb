// The features of a sliding window that follow from sums over its pairs. The sums are integers, so
// nothing drifts, and a tile agrees with the whole image to the bit.
#pragma once

#include "core/support.hpp"
#include "imkern/texture.hpp"

namespace imkern {
namespace {

// One pixel's features, for one offset.
struct FeatureValues {
  double values[kFeatureCount];

  double& operator[](Feature feature) { return values[int(feature)]; }
};

// Sum is uint64_t where that holds the fourth moment, and else unsigned __int128. Totals may wrap
// round on the way: only differences and central moments are used, and those fit.
template <class Sum>
class WindowSums {
 public:
  static constexpr int kKernels = 5;
  // With s = i + j and d = |i - j|: the sums of 1, s, s², s³, s⁴, d, d², and in fixed point the
  // five kernels of d.
  struct Totals {
    Sum n, s1, s2, s3, s4, d1, d2, kernels[kKernels];

    template <int kSign>
    void add(const Totals& other) {
      constexpr Sum kFactor = Sum(kSign);
      n += kFactor * other.n, d1 += kFactor * other.d1, d2 += kFactor * other.d2;
      s1 += kFactor * other.s1, s2 += kFactor * other.s2;
      s3 += kFactor * other.s3, s4 += kFactor * other.s4;
      for (int k = 0; k < kKernels; ++k) kernels[k] += kFactor * other.kernels[k];
    }
  };

  WindowSums(int levels, int first_level, Index most_pairs)
      : first_level_(first_level),
        unit_(double(uint64_t{1} << (sizeof(Sum) > 8 ? 62 : __builtin_clzll(most_pairs) - 1))),
        by_difference_(levels) {
    for (int difference = 0; difference < levels; ++difference) {
      const double d = difference, r = d / levels;
      const double kernels[] = {1 / (1 + d * d), 1 / (1 + r * r), 1 / (1 + d), 1 / (1 + r),
                                d ? 1 / (d * d) : 0};
      Totals& totals = by_difference_[difference];
      totals = {1, 0, 0, 0, 0, Sum(difference), Sum(difference) * Sum(difference), {}};
      for (int k = 0; k < kKernels; ++k) totals.kernels[k] = uint64_t(kernels[k] * unit_ + 0.5);
    }
  }

  Totals of_pair(uint32_t high, uint32_t low) const {
    Totals totals = by_difference_[high - low];
    totals.s1 = high + low;
    totals.s2 = totals.s1 * totals.s1;
    totals.s3 = totals.s2 * totals.s1;
    totals.s4 = totals.s2 * totals.s2;
    return totals;
  }

  void find(const Totals& t, FeatureValues& out) const {
    const double share = 1 / real(t.n);
    // Moments about a whole number near the mean are exact, and lose nothing when moved to the
    // mean.
    const Sum m = uint64_t(int64_t(real(t.s1) * share + 0.5)), mn = m * t.n;
    const double shift = real(t.s1 - mn) * share;
    const double m2 = real(t.s2 - m * (2 * t.s1 - mn)) * share;
    const double m3 = real(t.s3 - m * (3 * t.s2 - m * (3 * t.s1 - mn))) * share;
    const double m4 = real(t.s4 - m * (4 * t.s3 - m * (6 * t.s2 - m * (4 * t.s1 - mn)))) * share;
    const double tendency = m2 - shift * shift, contrast = real(t.d2) * share;
    const double mean = (real(m) + shift) / 2 + first_level_, distance = real(t.d1) * share;
    const Sum e = uint64_t(int64_t(distance + 0.5)), en = e * t.n;
    const double off = real(t.d1 - en) * share;

    out[Feature::contrast] = contrast;
    out[Feature::dissimilarity] = out[Feature::difference_average] = distance;
    out[Feature::difference_variance] = real(t.d2 - e * (2 * t.d1 - en)) * share - off * off;
    out[Feature::mean] = mean;
    out[Feature::sum_average] = 2 * mean;
    out[Feature::sum_variance] = out[Feature::cluster_tendency] = tendency;
    out[Feature::cluster_shade] = m3 - shift * (3 * m2 - 2 * shift * shift);
    out[Feature::cluster_prominence] = m4 - shift * (4 * m3 - shift * (6 * m2 - 3 * shift * shift));
    // The matrix is symmetric, so tendency ± contrast is four times the variance or the covariance.
    const double spread = tendency + contrast;
    out[Feature::variance] = spread / 4;
    out[Feature::deviation] = __builtin_sqrt(spread / 4);
    out[Feature::correlation] = spread > 0 ? (tendency - contrast) / spread : 1;
    out[Feature::autocorrelation] =
        real(t.s2 - t.d2 + 4 * Sum(first_level_) * (t.s1 + Sum(first_level_) * t.n)) * share / 4;
    constexpr Feature kOrder[] = {
        Feature::homogeneity, Feature::homogeneity_normalized, Feature::inverse_difference,
        Feature::inverse_difference_normalized, Feature::inverse_variance};
    for (int k = 0; k < kKernels; ++k) out[kOrder[k]] = real(t.kernels[k]) * (share * per_unit_);
  }

 private:
  static double real(uint64_t sum) { return double(int64_t(sum)); }
  static double real(unsigned __int128 sum) { return double(__int128(sum)); }

  int first_level_;
  double unit_, per_unit_ = 1 / unit_;
  Buffer<Totals> by_difference_;
};

}  // namespace
}  // namespace imkern
