// Central moments from the sums of powers, without the cancellation that this usually brings.
//
// Sums of powers about a whole number near the mean are whole too, so they can be found exactly.
// That number is within a half of the mean, and little is lost in moving them the rest of the way.
// If all the values are equal it is the mean, and every moment is exactly 0.
#pragma once

#include "kernels/texture/box_sum.hpp"

namespace imkern {
namespace {

// Σ (v - m)^kPower, from sums[k] = Σ v^k, by the binomial theorem and Horner's rule. No step is
// much larger than the largest sum, so Exact can be a double unless that sum is wide.
template <int kPower, class Exact, class Center>
[[gnu::always_inline]] inline Exact sum_about(Center m, const Exact (&sums)[kPower + 1]) {
  const Exact mn = m * sums[0];
  if constexpr (kPower == 1) return sums[1] - mn;
  if constexpr (kPower == 2) return sums[2] - m * (2 * sums[1] - mn);
  if constexpr (kPower == 3) return sums[3] - m * (3 * sums[2] - m * (3 * sums[1] - mn));
  if constexpr (kPower == 4) {
    return sums[4] - m * (4 * sums[3] - m * (6 * sums[2] - m * (4 * sums[1] - mn)));
  }
}

// The moments of one quantity, for a row of windows at a time.
class WindowMoments {
 public:
  static constexpr int kHighestOrder = 4;

  // `powers` are the sums of its first, second and further powers.
  explicit WindowMoments(BoxSum* powers) : powers_(powers) {}

  // Forgets the last row's moments.
  void move_on() { found_ = 0; }

  // Returns a function from x to the central moment of that window. `counts` are the windows'
  // numbers of pairs, and `shares` their reciprocals.
  template <int kOrder>
  auto central(Index windows, const int32_t* counts, const double* shares) {
    find_up_to<kOrder>(windows, counts, shares);
    const double *shifts = about_[0].data(), *second = about_[1].data();
    [[maybe_unused]] const double *third = about_[2].data(), *fourth = about_[3].data();
    return [=](Index x) {
      const double shift = shifts[x], m2 = second[x];
      if constexpr (kOrder == 2) return m2 - shift * shift;
      if constexpr (kOrder == 3) return third[x] - shift * (3 * m2 - 2 * shift * shift);
      if constexpr (kOrder == 4) {
        return fourth[x] - shift * (4 * third[x] - shift * (6 * m2 - 3 * shift * shift));
      }
    };
  }

 private:
  template <int kOrder>
  void find_up_to(Index windows, const int32_t* counts, const double* shares) {
    if (found_ >= kOrder) return;
    if constexpr (kOrder == 1) {
      find_centers(windows, shares);
    } else {
      find_up_to<kOrder - 1>(windows, counts, shares);
    }
    about_[kOrder - 1].reset(padded(windows));
    if (powers_[kOrder - 1].is_wide()) {
      find_wide<kOrder>(windows, counts, shares);
    } else {
      find<kOrder>(windows, counts, shares);
    }
    found_ = kOrder;
  }

  void find_centers(Index windows, const double* shares) {
    centers_.reset(padded(windows));
    // Adding 2^52 leaves no bits for a fraction.
    fill_row(centers_.data(), windows, [=, sums = powers_[0].reals()](Index x) {
      return sums[x] * shares[x] + 0x1p52 - 0x1p52;
    });
  }

  template <int kPower>
  void find(Index windows, const int32_t* counts, const double* shares) {
    const double *rows[kPower], *centers = centers_.data();
    unroll<kPower>([&](auto k) { rows[k] = powers_[k].reals(); });
    fill_row(about_[kPower - 1].data(), windows, [=](Index x) {
      double sums[kPower + 1] = {double(counts[x])};
      unroll<kPower>([&](auto k) { sums[k + 1] = rows[k][x]; });
      return sum_about<kPower>(centers[x], sums) * shares[x];
    });
  }

  template <int kPower>
  [[gnu::noinline]] void find_wide(Index windows, const int32_t* counts, const double* shares) {
    double* __restrict about = about_[kPower - 1].data();
    for (Index x = 0; x < windows; ++x) {
      Wide sums[kPower + 1] = {uint32_t(counts[x])};
      unroll<kPower>([&](auto k) { sums[k + 1] = powers_[k].exact(x); });
      about[x] = real(sum_about<kPower>(uint32_t(centers_[x]), sums)) * shares[x];
    }
    fill(about + windows, padded(windows) - windows, 0.0);
  }

  BoxSum* powers_;
  int found_ = 0;                        // the highest order that has been found for this row
  Buffer<double> centers_;               // the whole number nearest to each window's mean
  Buffer<double> about_[kHighestOrder];  // the moments about it, from the first
};

}  // namespace
}  // namespace imkern
