// Which centres could be nearest to some point of a box: the filter of Kanungo and others, "An
// efficient k-means clustering algorithm" (2002), for a family of eight boxes at once.
//
// A box's favourite is the centre F that is nearest to its middle M. For another centre C, the
// difference |X - C|² - |X - F|² is linear in X, so it is least at a corner of the box, where it is
//
//     |M - C|² - |M - F|² - swing,      swing = Σ |C - F| × the box's width, over the features.
//
// If that is above zero by more than rounding could hide, C can neither win nor tie anywhere in the
// box, nor in the boxes within it. A walk down the tree so carries ever fewer candidates.
#pragma once

#include "kernels/clustering/tree/tree.hpp"

namespace imkern {
namespace {

// Some centres' numbers, in rising order.
struct Candidates {
  const int32_t* numbers;
  Index count;
};

// A double for each box of a family.
struct PerBox {
  Doubles parts[kFamilyVectors];

  Doubles& operator[](Index part) { return parts[part]; }
  Doubles operator[](Index part) const { return parts[part]; }
};

template <class Features>
class Sieve {
 public:
  // Finds the favourites. `distances` gets each candidate's distances to the boxes' middles.
  Sieve(const Family& family, Features features, const double* centers, Candidates candidates,
        PerBox* distances)
      : features_(features) {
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
    for (Index i = 0; i < candidates.count; ++i) {
      const int64_t number = candidates.numbers[i];
      const double* center = centers + number * features_;
      const PerBox found = distances[i] = to_middles(center);
      unroll<kFamilyVectors>([&](auto p) {
        const Masks nearer = found[p] < least_[p];
        least_[p] = min(found[p], least_[p]);
        numbers_[p] = nearer ? splat(number) : numbers_[p];
        for_each_feature(features_, [&](Index f) {
          favourite_[f][p] = nearer ? splat(center[f]) : favourite_[f][p];
        });
      });
    }
  }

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
  uint32_t beats_favourite(const double* center, const PerBox& distances) const {
    const PerBox swings = swing(center);
    uint32_t won = 0;
    unroll<kFamilyVectors>(
        [&](auto p) { won |= lanes_above(least_[p], distances[p] + swings[p]) << p * kDoubles; });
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

// One thread's walks down a tree, for up to `most` centres.
template <class Features>
class Walker {
 public:
  Walker(Context& context, const Tree& tree, Features features, const double* centers, Index most)
      : context_(context),
        tree_(tree),
        features_(features),
        centers_(centers),
        most_(most),
        distances_(most),
        reaches_(tree.levels() * most),
        lists_(tree.levels() * most) {}

  // For this family, and each that is reached below it, `choose(family, sieve, contested)` returns
  // a bit for each box to open. `contested` has one for each box that has several candidates.
  // `at_leaf(begin, end, candidates)` gets the points of each leaf that is opened.
  template <class Choose, class AtLeaf>
  [[gnu::noinline]] void walk(const Family& family, Candidates candidates, const Choose& choose,
                              const AtLeaf& at_leaf, Index depth = 0) {
    if ((sifted_ += candidates.count) > kSiftsPerCheckpoint) context_.checkpoint(), sifted_ = 0;
    uint8_t* reaches = &reaches_[depth * most_];
    int32_t* list = &lists_[depth * most_];
    const uint32_t opened = sift(family, candidates, reaches, choose);
    for_each_bit(opened, [&](Index box) {
      Index count = 0;
      for (Index i = 0; i < candidates.count; ++i) {
        list[count] = candidates.numbers[i];
        count += reaches[i] >> box & 1;
      }
      const Index number = family.eldest + box;
      if (number < tree_.leaves) {
        at_leaf(tree_.starts[number], tree_.starts[number + 1], Candidates{list, count});
      } else {
        walk(tree_.family_in(number), {list, count}, choose, at_leaf, depth + 1);
      }
    });
  }

 private:
  // Each candidate that is sifted may then be measured against eight long leaves.
  static constexpr Index kSiftsPerCheckpoint = 2048;

  // Fills `reaches` with the boxes in which each candidate may win, and returns those to open.
  template <class Choose>
  [[gnu::flatten]] uint32_t sift(const Family& family, Candidates candidates,
                                 uint8_t* __restrict reaches, const Choose& choose) {
    const double* centers = centers_;
    PerBox* distances = distances_.data();
    const Sieve<Features> sieve(family, features_, centers, candidates, distances);
    uint32_t reached = 0, contested = 0;
    for (Index i = 0; i < candidates.count; ++i) {
      const uint32_t boxes =
          sieve.may_win(centers + candidates.numbers[i] * features_, distances[i]);
      reaches[i] = uint8_t(boxes);
      contested |= reached & boxes;
      reached |= boxes;
    }
    return choose(family, sieve, contested) & family.every_box();
  }

  Context& context_;
  const Tree& tree_;
  Features features_;
  const double* centers_;
  Index most_, sifted_ = 0;
  Buffer<PerBox> distances_;
  Buffer<uint8_t> reaches_;  // for each level
  Buffer<int32_t> lists_;    // for each level, the candidates of the box that is open
};

}  // namespace
}  // namespace imkern
