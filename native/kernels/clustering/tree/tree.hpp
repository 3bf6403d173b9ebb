// A tree of boxes over points that have been sorted into leaves (see sorting.cpp).
//
// Each leaf has the smallest box that holds its points, and their totals: the weighted sum of each
// feature, then the weight. Up to eight consecutive boxes are a family, whose corners are the lanes
// of a vector, and a box on the next level holds them all. Boxes and families are each numbered
// from the lowest level up, so that family f lies in the box `leaves` + f:
//
//     family 3    [   13            14           15    ]      the root
//     0, 1, 2     [0 1 2 3 4] [5 6 7 8 9 10] [11 12]          a box for each of 13 leaves
#pragma once

#include "kernels/clustering/tree/fields.hpp"

namespace imkern {
namespace {

constexpr Index kFamily = PointTree::kFamily;
// The vectors that hold a double for each of a family's boxes.
constexpr Index kFamilyVectors = kFamily / kDoubles;

// Calls `body` with the number of each bit that is set, lowest first.
template <class Body>
[[gnu::always_inline]] inline void for_each_bit(uint32_t bits, const Body& body) {
  for (; bits; bits &= bits - 1) body(Index(__builtin_ctz(bits)));
}

// How long an array with an entry for each feature must be.
template <class Features>
constexpr Index most_features(Features features) {
  return std::is_integral_v<Features> ? kMostFeatures : Index(features);
}

struct Family {
  Index eldest, boxes;  // the number of its first box, and how many it has
  // The boxes' corners are (features, kFamily), and their totals (kFamily, features + 1).
  double *low, *high, *totals;

  uint32_t every_box() const { return (uint32_t{1} << boxes) - 1; }
};

// The families of one level, which are consecutive.
struct Level {
  Index begin, end;

  Index size() const { return end - begin; }
};

class Tree {
 public:
  explicit Tree(const PointTree& tree)
      : fields(tree),
        leaves(tree.starts.shape[0] - 1),
        root(tree.families.shape[0] - 1),
        starts(static_cast<const int64_t*>(tree.starts.data)),
        eldest_(static_cast<const int64_t*>(tree.eldest.data)),
        memory_(static_cast<double*>(tree.families.data)) {}

  Family family(Index number) const {
    const Index corner = fields.features * kFamily;
    double* low = memory_ + number * (3 * corner + kFamily);
    const Index eldest = eldest_[number];
    return {eldest, eldest_[number + 1] - eldest, low, low + corner, low + 2 * corner};
  }

  // The family in a box that is no leaf's.
  Family family_in(Index box) const { return family(box - leaves); }

  Level top() const { return {root, root + 1}; }
  bool is_lowest(Level level) const { return level.begin == 0; }
  Level below(Level level) const {
    return {eldest_[level.begin] - leaves, eldest_[level.end] - leaves};
  }

  Index levels() const {
    Index count = 1;
    for (Level level = top(); !is_lowest(level); level = below(level)) ++count;
    return count;
  }

  const Fields fields;
  const Index leaves, root;
  const int64_t* const starts;  // of each leaf, and then the end of the last

 private:
  const int64_t* eldest_;
  double* memory_;
};

// Sums of many doubles are kept in this many lanes at any vector width, and so have the same bits.
struct LaneSums {
  static constexpr Index kParts = 8 / kDoubles;

  // Adds vector `v` of a run of points.
  void add(Index v, Doubles terms) { parts[v % kParts] += terms; }

  double total() const {
    double s[8];
    std::memcpy(s, parts, sizeof s);
    return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
  }

  Doubles parts[kParts];
};

// As many of a leaf's points as the registers can work on together, in float64.
constexpr Index kHandVectors = 4, kHandPoints = kHandVectors * kDoubles;
static_assert(kHandPoints <= PointTree::kPadding && kHandVectors % LaneSums::kParts == 0);

// A double for each of those points.
using PerPointInHand = Doubles[kHandVectors];

// For each of them, a place in a list of candidates.
using Places = Masks[kHandVectors];

// Which lanes of vector `v` hold the first `count` of them.
inline Masks among_first(Index count, Index v) {
  static constexpr int64_t kLaneNumbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
  return load(kLaneNumbers) + v * kDoubles < count;
}

// Some centres' numbers, in rising order.
struct Candidates {
  const int32_t* numbers;
  Index count;
};

template <class Features>
struct Handful {
  // Lanes from `end` on hold the next leaf's points, or padding, with a weight of 0.
  [[gnu::always_inline]] Handful(const Fields& fields, Features feature_count, Index first,
                                 Index end)
      : features(feature_count), count(end - first) {
    for_each_feature(features, [&](Index f) { fields.feature[f].read(first, values[f]); });
    unroll<kHandVectors>([&](auto v) { weights[v] = splat(1.0); });
    if (fields.weighted) fields.weight.read(first, weights);
    unroll<kHandVectors>([&](auto v) { weights[v] = in_leaf(v) ? weights[v] : 0; });
  }

  // Which lanes of a vector hold the leaf's own points.
  Masks in_leaf(Index v) const { return among_first(count, v); }

  // The distances that define the labels, to the last bit.
  [[gnu::always_inline]] void measure(const double* center, PerPointInHand& distances) const {
    unroll<kHandVectors>([&](auto v) { distances[v] = square(values[0][v] - center[0]); });
    for_each_feature<1>(features, [&](Index f) {
      unroll<kHandVectors>([&](auto v) { distances[v] += square(values[f][v] - center[f]); });
    });
  }

  // The nearest candidates, and the first on a tie.
  void find_nearest(const double* centers, Candidates candidates, PerPointInHand& least,
                    Places& places) const {
    measure(centers + candidates.numbers[0] * features, least);
    unroll<kHandVectors>([&](auto v) { places[v] = Masks{}; });
    for (Index i = 1; i < candidates.count; ++i) {
      PerPointInHand distances;
      measure(centers + candidates.numbers[i] * features, distances);
      unroll<kHandVectors>([&](auto v) {
        places[v] = distances[v] < least[v] ? splat(int64_t{i}) : places[v];
        least[v] = min(distances[v], least[v]);
      });
    }
  }

  static Doubles square(Doubles x) { return x * x; }

  Features features;
  Index count;  // of the points up to the end of the leaf
  PerPointInHand values[most_features(Features{})], weights;
};

}  // namespace
}  // namespace imkern
