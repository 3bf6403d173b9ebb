// Centres, prepared for a float32 screen that all threads share.
//
// With X and C measured from a common origin, |X - C|² = |X|² + score, where score = |C|² - 2 X·C
// takes one multiply-add a feature. In float32 its error is at most γ(|C|² + 2|X||C|), with
// γ = (d + 4)·2⁻²⁴. Only centres within R of the point can win, R being the distance to the
// screen's best, and for those |C| ≤ |X| + R, so the error is at most γ(5|X|² + 3R²). A centre
// whose score is more than twice that above the best has lost.
//
// Patches and spectra differ mostly along one axis, their brightness. Where many long centres do,
// they are sorted along it: a centre that is more than R away along the axis needs no score.
#pragma once

#include "kernels/clustering/points.hpp"

namespace imkern {
namespace {

// The median of a few centres: near the data, whatever a no-data cluster holds.
inline void find_origin(const double* centers, Index count, Index features, float* origin) {
  constexpr Index kMostSamples = 15;
  const Index samples = min(count, kMostSamples);
  for (Index f = 0; f < features; ++f) {
    double values[kMostSamples];
    for (Index i = 0; i < samples; ++i) {
      values[i] = centers[i * count / samples * features + f];
      for (Index j = i; j > 0 && values[j] < values[j - 1]; --j) swap(values[j], values[j - 1]);
    }
    const double low = values[(samples - 1) / 2], high = values[samples / 2];
    origin[f] = float(clamp(abs(low) < abs(high) ? low : high, -1e38, 1e38));
  }
}

// A centre that repeats an earlier one can't win, yet would tie at every point. This finds those
// that are next to their twin in order of squared length, and makes that length infinite.
inline void retire_repeats(const double* centers, Index count, Index features, double* squared) {
  Buffer<int32_t> order(count);
  for (Index c = 0; c < count; ++c) order[c] = int32_t(c);
  sort_by(squared, order.data(), count);
  for (Index i = 1; i < count; ++i) {
    const double *a = centers + order[i - 1] * features, *b = centers + order[i] * features;
    if (!std::memcmp(a, b, features * sizeof(double))) squared[order[i]] = kInfinity;
  }
}

class Screen {
 public:
  // Centres are scored this many at a time, and padded to a multiple of it.
  static constexpr Index kGroup = 4, kMostCenters = 1 << 22;
  // Squared lengths up to kNear can't overflow a score. A centre beyond kFar is scored as kNever,
  // which is safe for any point whose length and best score are within kNear.
  static constexpr float kNear = 1e28f, kFar = 1e30f, kNever = 1e32f, kUnderflow = 1e-30f;

  Screen(const View& view, Index points)
      : centers(static_cast<const double*>(view.data)),
        count(view.shape[0]),
        features(view.shape[1]),
        groups(ceil_div(count, kGroup)),
        origin(features),
        labels(count),
        lengths(groups * kGroup, kNever),
        slopes(groups * kGroup * features, 0) {
    find_origin(centers, count, features, origin.data());
    Buffer<double> shifted(count * features, 0), squared(count);
    for (Index c = 0; c < count; ++c) {
      const double* center = centers + c * features;
      labels[c] = int32_t(c);
      squared[c] = distance(origin.data(), center, features);
      if (!(squared[c] <= kFar)) {
        squared[c] = kInfinity;
        continue;
      }
      for (Index f = 0; f < features; ++f) shifted[c * features + f] = center[f] - origin[f];
    }
    retire_repeats(centers, count, features, squared.data());
    if (features >= 16 && count >= 64 && points >= 4096) sort_along_axis(shifted.data());
    for (Index c = 0; c < count; ++c) {
      if (squared[labels[c]] <= kFar) lengths[c] = float(squared[labels[c]]);
      float* slope = &slopes[c / kGroup * kGroup * features + c % kGroup];
      for (Index f = 0; f < features; ++f) {
        slope[f * kGroup] = float(-2 * shifted[labels[c] * features + f]);
      }
    }
    // Twice γ, and a quarter more for the second-order terms. Beyond these sizes the bound or the
    // tally of candidates fails, and every centre is checked.
    const bool screens = features < 50000 && count < kMostCenters - kGroup;
    tolerance = screens ? float(2.5 * (features + 4) * 0x1p-24) : float(kNaN);
  }

  bool sorted() const { return axis.size() > 0; }

  const double* centers;
  Index count, features, groups;
  Buffer<float> origin;
  // The rest are in the screen's own order of centres.
  Buffer<int32_t> labels;
  Buffer<float> lengths, slopes;
  // Empty unless sorted. The axis is 0.99 long, which more than covers the rounding of a position.
  Buffer<float> axis, positions;
  float tolerance;

 private:
  double dot(const double* a, const double* b) const {
    double sum = 0;
    for (Index f = 0; f < features; ++f) sum += a[f] * b[f];
    return sum;
  }

  // Finds the principal axis of some centres by power iteration, and sorts if it is dominant.
  void sort_along_axis(const double* shifted) {
    const Index step = count / 32 * features;
    const double* end = shifted + count * features;
    Buffer<double> direction(features), next(features, 0);
    double total = 0, along = 0;
    for (const double* row = shifted; row < end; row += step) {
      total += dot(row, row);
      if (dot(row, row) > dot(next.data(), next.data())) {
        std::memcpy(next.data(), row, features * sizeof(double));
      }
    }
    for (int round = 0; round < 3; ++round) {
      const double length = __builtin_sqrt(dot(next.data(), next.data()));
      if (!(length > 1e-100)) return;
      for (Index f = 0; f < features; ++f) direction[f] = next[f] / length, next[f] = 0;
      along = 0;
      for (const double* row = shifted; row < end; row += step) {
        const double position = dot(row, direction.data());
        along += position * position;
        for (Index f = 0; f < features; ++f) next[f] += position * row[f];
      }
    }
    if (along < total / 2) return;

    for (double& component : direction) {
      axis.push(float(0.99 * component));
      component = axis.end()[-1];
    }
    Buffer<double> unsorted(count);
    for (Index c = 0; c < count; ++c) unsorted[c] = dot(shifted + c * features, direction.data());
    sort_by(unsorted.data(), labels.data(), count);
    for (Index c = 0; c < groups * kGroup; ++c) {
      positions.push(float(unsorted[labels[min(c, count - 1)]]));
    }
  }
};

}  // namespace
}  // namespace imkern
