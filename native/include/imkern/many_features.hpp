// k-means for points with many features. The terms are those of clustering.hpp.
#pragma once

#include "imkern/clustering.hpp"

namespace imkern {

// What one labelling of the points leaves for the next, which can then skip most of the centres.
// The kernel arranges the centres in panels of 16. The caller makes these arrays, which are
// contiguous, and the first call fills them.
struct Trails {
  View order;     // int32 (k): the label of the centre in each place, panel by panel
  View places;    // int32 (points): the place of each point's nearest centre
  View bounds;    // float32 (m, panels), for about the first m points; m is a multiple of 16
  View origin;    // float32 (d): what the points and centres are measured from, to be coded
  View scales;    // float32 (points, 3), which make coding the points again quicker; or absent
  View previous;  // the centres of the last call, or absent on the first
  bool scaled;    // whether an earlier call has filled `scales`
  // Whether `sums` still holds those of the last call. Then only the points that change their
  // clusters are moved, so there must be no weights, and SumsAreExact must hold.
  bool summed;
};

// Assign, for points that have from 16 to 65,536 features. It takes k²/4 bytes of its own.
using AssignByPanels = void(Context&, const Points&, const View& centers, const View& labels,
                            const View& sums, const Trails&);

// Whether float64 holds every sum of the points, unweighted, without rounding.
using SumsAreExact = bool(Context&, const Points&);

// SeedCenters, for unweighted points that have from 32 to 65,536 features. It needs about 21 bytes
// a point, and uses any spare bytes to keep the points in 16 bits.
using SeedByPanels = void(Context&, const Points&, const View& draws, const View& chosen,
                          Index spare_bytes);

#define IMKERN_MANY_FEATURES_KERNELS(X) \
  X(AssignByPanels, assign_by_panels)   \
  X(SeedByPanels, seed_by_panels)       \
  X(SumsAreExact, sums_are_exact)

}  // namespace imkern
