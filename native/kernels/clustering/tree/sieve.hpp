// Which centres could be nearest to some point of a box: the filter of Kanungo and others, "An
// efficient k-means clustering algorithm" (2002), for a family of eight boxes at once.
//
// A box's favourite F is, at best, the centre nearest to its middle M. For another centre C, the
// difference |X - C|² - |X - F|² is linear in X, so it is least at a corner of the box, where it is
//
//     |M - C|² - |M - F|² - swing,      swing = Σ |C - F| × the box's width, over the features.
//
// If that is above zero by more than rounding could hide, C can neither win nor tie anywhere in the
// box, nor in the boxes within it.
#pragma once

#include "kernels/clustering/tree/tree.hpp"

namespace imkern {
namespace {

// A double for each box of a family.
struct PerBox {
  Doubles parts[kFamilyVectors];

  Doubles& operator[](Index part) { return parts[part]; }
  Doubles operator[](Index part) const { return parts[part]; }
};

template <class Features>
class Sieve {
 public:
  // The boxes have no favourites until some are offered or appointed.
  Sieve(const Family& family, Features features) : features_(features) {
    PerBox diagonal{};
    for_each_feature(features_, [&](Index f) {
      unroll<kFamilyVectors>([&](auto p) {
        const Index place = f * kFamily + p * kDoubles;
        const Doubles low = load(family.low + place), high = load(family.high + place);
        middle_[f][p] = 0.5 * (low + high);
        // This covers the box even if the middle was rounded.
        width_[f][p] = 2 * max(high - middle_[f][p], middle_[f][p] - low);
        diagonal[p] += width_[f][p] * width_[f][p];
        favourite_[f][p] = Doubles{};
      });
    });
    unroll<kFamilyVectors>([&](auto p) {
      slack_[p] = kRounding * diagonal[p] + kUnderflow;
      least_[p] = splat(kInfinity);
      numbers_[p] = Masks{};
    });
  }

  // Makes a centre the favourite wherever it is the nearest yet. Returns its `to_middles`.
  PerBox offer(int64_t number, const double* centers) {
    const double* center = centers + number * features_;
    const PerBox distances = to_middles(center);
    unroll<kFamilyVectors>([&](auto p) {
      const Masks nearer = distances[p] < least_[p];
      least_[p] = min(distances[p], least_[p]);
      numbers_[p] = nearer ? splat(number) : numbers_[p];
      for_each_feature(features_, [&](Index f) {
        favourite_[f][p] = nearer ? splat(center[f]) : favourite_[f][p];
      });
    });
    return distances;
  }

  // Makes these centres the favourites. The tests hold for any, but the nearest rule out the most.
  void appoint(const int32_t* numbers, const double* centers) {
    least_ = PerBox{};
    for_each_feature(features_, [&](Index f) {
      unroll<kFamilyVectors>([&](auto p) {
        Doubles coordinates;
        unroll<kDoubles>([&](auto lane) {
          coordinates[lane.value] = centers[numbers[p * kDoubles + lane] * features_ + f];
        });
        favourite_[f][p] = coordinates;
        least_[p] += (middle_[f][p] - coordinates) * (middle_[f][p] - coordinates);
      });
    });
  }

  // The number of the favourite among those offered.
  Index favourite(Index box) const { return numbers_[box / kDoubles][box % kDoubles]; }

  PerBox to_middles(const double* center) const {
    PerBox distances{};
    for_each_feature(features_, [&](Index f) {
      unroll<kFamilyVectors>([&](auto p) {
        const Doubles step = middle_[f][p] - center[f];
        distances[p] = f ? distances[p] + step * step : step * step;
      });
    });
    return distances;
  }

  // A bit for each box, set unless the favourite is nearer than this centre throughout.
  uint32_t may_win(const double* center, const PerBox& distances) const {
    const PerBox swings = swing(center);
    uint32_t beaten = 0;
    unroll<kFamilyVectors>([&](auto p) {
      const Doubles bound = (1 + kRounding) * (least_[p] + swings[p]) + slack_[p];
      beaten |= lanes_above(distances[p], bound) << p * kDoubles;
    });
    return ~beaten;
  }

  // A bit for each box throughout which this centre is nearer than the favourite, rounding apart.
  uint32_t nearer_throughout(const double* center, const PerBox& distances) const {
    const PerBox swings = swing(center);
    uint32_t won = 0;
    unroll<kFamilyVectors>(
        [&](auto p) { won |= lanes_above(least_[p], distances[p] + swings[p]) << p * kDoubles; });
    return won;
  }

  // A bit for each box to whose middle it is nearer.
  uint32_t nearer_to_middle(const PerBox& distances) const {
    uint32_t won = 0;
    unroll<kFamilyVectors>(
        [&](auto p) { won |= lanes_above(least_[p], distances[p]) << p * kDoubles; });
    return won;
  }

 private:
  // Every distance here, and each that labels a point of the box, has a relative error below 20
  // roundings of 2⁻⁵³. A point's distance is at most twice the middle's plus the squared diagonal.
  // So this share of the middle's and of the diagonal covers them all, many times over.
  static constexpr double kRounding = 1e-13, kUnderflow = 1e-300;

  PerBox swing(const double* center) const {
    constexpr int64_t kAllButSign = ~uint64_t{0} >> 1;
    PerBox swings{};
    for_each_feature(features_, [&](Index f) {
      unroll<kFamilyVectors>([&](auto p) {
        const Doubles apart = Doubles(Masks(favourite_[f][p] - center[f]) & kAllButSign);
        swings[p] = f ? swings[p] + apart * width_[f][p] : apart * width_[f][p];
      });
    });
    return swings;
  }

  static constexpr Index kRoom = most_features(Features{});

  Features features_;
  PerBox middle_[kRoom], width_[kRoom], favourite_[kRoom];
  PerBox least_, slack_;  // the favourite's distance to the middle, and the allowance for rounding
  Masks numbers_[kFamilyVectors];
};

}  // namespace
}  // namespace imkern
