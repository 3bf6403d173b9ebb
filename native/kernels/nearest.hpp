// The nearest centre to each point: a float32 screen, then the exact distance wherever the screen's
// rounding could have changed the answer.
//
// With X and C measured from a common origin, |X - C|² = |X|² + score, where score = |C|² - 2 X·C
// takes one multiply-add a feature. In float32 its error is at most γ(|C|² + 2|X||C|), with
// γ = (d + 4)·2⁻²⁴. Only centres within R of the point can win, R being the distance to the
// screen's best, and for those |C| ≤ |X| + R, so the error is at most γ(5|X|² + 3R²). A centre
// whose score is more than twice that above the best has lost.
#pragma once

#include "kernels/points.hpp"

namespace imkern {
namespace {

// The centres, prepared for the screen and shared by all threads.
struct Screen {
  // Centres are scored this many at a time, and padded to a multiple of it.
  static constexpr Index kGroup = 4;
  // Squared lengths up to kNear can't overflow a score. A centre beyond kFar is scored as kNever,
  // which is safe for any point whose length and best score are within kNear.
  static constexpr float kNear = 1e28f, kFar = 1e30f, kNever = 1e32f;

  explicit Screen(const View& view)
      : centers(static_cast<const double*>(view.data)),
        count(view.shape[0]),
        features(view.shape[1]),
        padded(round_up(count, kGroup)),
        origin(features),
        lengths(padded, kNever),
        slopes(padded * features, 0) {
    for (Index f = 0; f < features; ++f) origin[f] = middle(f);
    for (Index c = 0; c < count; ++c) {
      const double* center = centers + c * features;
      const double length = distance(origin.data(), center, features);
      if (!(length <= kFar)) continue;
      lengths[c] = float(length);
      for (Index f = 0; f < features; ++f) {
        slopes[c / kGroup * kGroup * features + f * kGroup + c % kGroup] =
            float(-2 * (center[f] - origin[f]));
      }
    }
    // Twice γ, and a quarter more for the second-order terms. Beyond these sizes the bound or the
    // tally of candidates fails, and every centre is checked.
    const bool screens = features < 100000 && count < 1 << 22;
    tolerance = screens ? float(2.5 * (features + 4) * 0x1p-24) : float(kNaN);
  }

  const double* centers;
  Index count, features, padded;
  Buffer<float> origin, lengths, slopes;
  float tolerance;

 private:
  // The median of a few centres: near the data, whatever a no-data cluster holds.
  float middle(Index feature) const {
    const Index samples = min<Index>(count, 15);
    double sorted[15];
    for (Index i = 0; i < samples; ++i) {
      sorted[i] = centers[i * count / samples * features + feature];
      for (Index j = i; j > 0 && sorted[j] < sorted[j - 1]; --j) swap(sorted[j], sorted[j - 1]);
    }
    const double low = sorted[(samples - 1) / 2], high = sorted[samples / 2];
    return float(clamp(abs(low) < abs(high) ? low : high, -1e38, 1e38));
  }
};

// One thread's scratch for labelling tiles of points.
template <class T, class Features>
class Labeller {
 public:
  Labeller(const Screen& screen, Features features)
      : screen_(screen),
        features_(features),
        columns_(features * kTilePoints),
        shifted_(features * kTilePoints),
        scores_(screen.padded * kStrip) {}

  void label(const T* rows, Index count, int32_t* labels) {
    to_columns(rows, count, features_, columns_.data());
    for (Index f = 0; f < features_; ++f) {
      const T* __restrict column = &columns_[f * kTilePoints];
      float* __restrict shifted = &shifted_[f * kTilePoints];
      const T origin = screen_.origin[f];
      for (Index i = 0; i < kTilePoints; ++i) shifted[i] = float(column[i] - origin);
    }
    alignas(64) int32_t found[kTilePoints];
    int32_t* target = count == kTilePoints ? labels : found;
    for (Index first = 0; first < count; first += kStrip * kWidth) {
      label_strip(first, rows, count, target);
    }
    if (target == found) std::memcpy(labels, found, count * sizeof(int32_t));
  }

 private:
  using V = Vec<float>;
  static constexpr Index kWidth = kLanes<float>, kGroup = Screen::kGroup;
  // How many vectors of points the registers can score against a group of centres.
  static constexpr Index kStrip = kVectorBytes == 64 ? 4 : 2;

  void label_strip(Index first, const T* rows, Index count, int32_t* labels) {
    const float* __restrict points = shifted_.data() + first;
    V* __restrict scores = scores_.data();
    const Index padded = screen_.padded;
    const Features features = features_;

    V best[kStrip];
    for (V& lanes : best) lanes = splat(Screen::kNever);
    for (Index c = 0; c < padded; c += kGroup) {
      const float* __restrict slopes = &screen_.slopes[c * features];
      V sums[kGroup][kStrip];
      for (Index g = 0; g < kGroup; ++g) {
        for (V& sum : sums[g]) sum = splat(screen_.lengths[c + g]);
      }
      for (Index f = 0; f < features; ++f) {
#pragma GCC unroll 4
        for (Index g = 0; g < kGroup; ++g) {
#pragma GCC unroll 4
          for (Index s = 0; s < kStrip; ++s) {
            sums[g][s] = multiply_add(load(points + f * kTilePoints + s * kWidth),
                                      splat(slopes[f * kGroup + g]), sums[g][s]);
          }
        }
      }
#pragma GCC unroll 4
      for (Index s = 0; s < kStrip; ++s) {
        for (Index g = 0; g < kGroup; ++g) scores[(c + g) * kStrip + s] = sums[g][s];
        best[s] = min(best[s], min(min(sums[0][s], sums[1][s]), min(sums[2][s], sums[3][s])));
      }
    }

    V lengths[kStrip] = {}, limits[kStrip];
    for (Index f = 0; f < features; ++f) {
      for (Index s = 0; s < kStrip; ++s) {
        const V x = load(points + f * kTilePoints + s * kWidth);
        lengths[s] = multiply_add(x, x, lengths[s]);
      }
    }
    for (Index s = 0; s < kStrip; ++s) {
      // The last term covers underflow. No score is above a limit of NaN.
      const V limit = best[s] + screen_.tolerance * (8 * lengths[s] + 3 * best[s]) + 1e-30f;
      limits[s] = max(best[s], lengths[s]) <= Screen::kNear ? limit : splat(float(kNaN));
    }

    // Each candidate adds padded + its index, so a tally below 2·padded names a sole winner.
    V tallies[kStrip] = {}, ticket = splat(float(padded));
    for (Index c = 0; c < padded; ++c, ticket += 1) {
      for (Index s = 0; s < kStrip; ++s) {
        tallies[s] = scores[c * kStrip + s] > limits[s] ? tallies[s] : tallies[s] + ticket;
      }
    }
    for (Index s = 0; s < kStrip; ++s) {
      const Index at = first + s * kWidth;
      const V winner = min(tallies[s] - float(padded), splat(float(padded)));
      store(labels + at, __builtin_convertvector(winner, Vec<int32_t>));
      const Vec<int32_t> unsure = winner == float(padded);
      if (any(unsure) && at < count) {
        check(scores + s, limits[s], unsure, rows + at * features, count - at, labels + at);
      }
    }
  }

  // Decides between the candidates of the unsure lanes.
  [[gnu::noinline]] void check(const V* scores, V limit, Vec<int32_t> unsure, const T* rows,
                               Index count, int32_t* labels) const {
    double least[kWidth];
    for (Index lane = 0; lane < kWidth; ++lane) {
      least[lane] = kInfinity;
      if (lane >= count) unsure[lane] = 0;
    }
    for (Index c = 0; c < screen_.count; ++c) {
      const Vec<int32_t> candidates = unsure & ~(scores[c * kStrip] > limit) & 1;
      for (uint64_t bytes = differing_bytes(candidates, Vec<int32_t>{}); bytes;
           bytes &= bytes - 1) {
        const Index lane = __builtin_ctzll(bytes) / sizeof(float);
        const double exact =
            distance(rows + lane * features_, screen_.centers + c * features_, features_);
        labels[lane] = exact < least[lane] ? int32_t(c) : labels[lane];
        least[lane] = min(exact, least[lane]);
      }
    }
    for (Index lane = 0; lane < kWidth; ++lane) {
      if (unsure[lane] && least[lane] == kInfinity) fail_not_finite();
    }
  }

  const Screen& screen_;
  Features features_;
  Buffer<T> columns_;
  Buffer<float> shifted_;
  Buffer<V> scores_;
};

}  // namespace
}  // namespace imkern
