#pragma once

#include "imkern/context.hpp"
#include "imkern/view.hpp"

namespace imkern {

// The values are (..., d), of any dtype: a picture of any shape, with d features for each pixel.
// Weights, labels and distances have the picture's shape, and an index counts its pixels in C
// order. Centres are contiguous float64 (k, d), and labels contiguous int32. A distance is the sum
// of squared differences, taken in float64 and in feature order; where the one that matters is not
// finite, that is an error.
//
// Weights are optional. So is `used`, contiguous Bool, which must be true somewhere. Only the
// pixels where it is true are points, and every result has the bits that they alone would give.
// The others get the label -1 and the distance 0.
struct Points {
  View values;
  View weights;
  View used = {};
};

// Makes `used` false for each pixel of which any of the flags, Bool (..., channels), equals
// `missing_if`.
using DropPixels = void(Context&, const View& flags, bool missing_if, const View& used);

// Labels each point with its nearest centre, the first on a tie. If `sums` is present it is filled
// as by ClusterSums in the same pass.
using Assign = void(Context&, const Points&, const View& centers, const View& labels,
                    const View& sums);

// Fills `sums`, float64 (k, d + 1), with each cluster's weighted sum of points, then its weight.
using ClusterSums = void(Context&, const Points&, const View& labels, const View& sums);

// Fills `bounds`, float64 (2, k, d), with the least and then the greatest values of each cluster's
// points of positive weight: +∞ and -∞ if it has none.
using ClusterBounds = void(Context&, const Points&, const View& labels, const View& bounds);

// Returns the weighted sum of the distances from the points to their own centres. Each distance,
// unweighted, also goes to `distances` if that is present.
using Inertia = double(Context&, const Points&, const View& centers, const View& labels,
                       const View& distances);

// Greedy k-means++. `draws` is contiguous float64 (k, candidates), uniform in [0, 1); the first
// centre uses only its first draw. Writes the k chosen points' indices to `chosen`, int64.
using SeedCenters = void(Context&, const Points&, const View& draws, const View& chosen);

// A copy of some points, sorted into the leaves of a tree of boxes (kernels/clustering/tree draws
// it). The caller makes the arrays, which are contiguous. SortPoints and MeasureBoxes fill them.
struct PointTree {
  static constexpr Index kMostFeatures = 16;
  static constexpr Index kPadding = 32;        // points that may be read after the last
  static constexpr Index kOriginPoints = 128;  // consecutive points that share an origin
  static constexpr Index kPointsPerLeaf = 32;  // the fewest, on average
  static constexpr Index kFamily = 8;          // the most boxes that one box holds

  Points points;
  // uint32 (columns, n + kPadding), with zeros in the padding. There are just enough columns for
  // the bytes of a point, and then for those of any weight.
  View words;
  // uint32 (n), for seeding alone: each sorted point's first number, divided by kOriginPoints.
  View origins;
  // int64 (leaves + 1): each leaf's first point, and then n.
  View starts;
  // int64 (families + 1): each family's first box, and then the end of the last.
  View eldest;
  // float64 (families, 3d + 1, kFamily): the boxes' corners and totals.
  View families;
};

struct TreeSize {
  Index leaves, families;
};

// `starts` and `eldest` must each have room for n / kPointsPerLeaf + 2 entries, and are then to be
// cut to the size returned. `families` may be absent.
using SortPoints = TreeSize(Context&, const PointTree&);

// Fills `families`. A point that is not finite makes some total of the last family so too.
using MeasureBoxes = void(Context&, const PointTree&);

// Returns the mean of the features' variances. Weights don't count.
using MeanVariance = double(Context&, const PointTree&);

// Fills `sums` as Assign does, though in another order of addition. Returns how many times it
// compared a point with a centre. No distance between the points and centres may overflow.
using SumByBoxes = Index(Context&, const PointTree&, const View& centers, const View& sums);

// As SeedCenters, to within rounding. No distance between the points may overflow.
using SeedByBoxes = void(Context&, const PointTree&, const View& draws, const View& chosen);

#define IMKERN_CLUSTERING_KERNELS(X) \
  X(DropPixels, drop_pixels)         \
  X(Assign, assign)                  \
  X(ClusterSums, cluster_sums)       \
  X(ClusterBounds, cluster_bounds)   \
  X(Inertia, inertia)                \
  X(SeedCenters, seed_centers)       \
  X(SortPoints, sort_points)         \
  X(MeasureBoxes, measure_boxes)     \
  X(MeanVariance, mean_variance)     \
  X(SumByBoxes, sum_by_boxes)        \
  X(SeedByBoxes, seed_by_boxes)

}  // namespace imkern
