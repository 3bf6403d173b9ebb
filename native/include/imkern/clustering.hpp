#pragma once

#include "imkern/context.hpp"
#include "imkern/view.hpp"

namespace imkern {

// Points are (n, d), of any dtype, and weights are optional and (n,). Centres are contiguous
// float64 (k, d), and labels contiguous int32 (n,). A distance is the sum of squared differences,
// taken in float64 and in feature order; where the one that matters is not finite, that is an
// error.
struct Points {
  View values;
  View weights;
};

// Labels each point with its nearest centre, the first on a tie. If `sums` is present it is filled
// as by ClusterSums in the same pass.
using Assign = void(Context&, const Points&, const View& centers, const View& labels,
                    const View& sums);

// Fills `sums`, float64 (k, d + 1), with each cluster's weighted sum of points, then its weight.
using ClusterSums = void(Context&, const Points&, const View& labels, const View& sums);

// Returns the weighted sum of the distances from the points to their own centres. Each distance,
// unweighted, also goes to `distances` if that is present.
using Inertia = double(Context&, const Points&, const View& centers, const View& labels,
                       const View& distances);

// Greedy k-means++. `draws` is contiguous float64 (k, candidates), uniform in [0, 1); the first
// centre uses only its first draw. Writes the k chosen points' indices to `chosen`, int64.
using SeedCenters = void(Context&, const Points&, const View& draws, const View& chosen);

#define IMKERN_CLUSTERING_KERNELS(X) \
  X(Assign, assign)                  \
  X(ClusterSums, cluster_sums)       \
  X(Inertia, inertia)                \
  X(SeedCenters, seed_centers)

}  // namespace imkern
