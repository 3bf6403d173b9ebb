#pragma once

#include "imkern/context.hpp"
#include "imkern/view.hpp"

namespace imkern {

// Writes the least and greatest value under the optional mask to `out`, two elements of the same
// dtype. If there is a NaN, one of them is NaN. Returns false if there are no values.
using Extrema = bool(Context&, const View& values, const View& mask, const View& out);

// Bins points whose coordinates are the matching elements of `columns[0..dims)`. `edges[d]` is
// contiguous, float64 and ascending; a bin holds its lower edge, and the last its upper edge too.
// `out` is zeroed and (groups, bins in all), with fewer than 2^31 bins: the elements are divided in
// C order into that many equal groups. It is float64 with `weights` and int64 without.
using Histogram = void(Context&, int dims, const View* columns, const View* edges, const View& mask,
                       const View& weights, const View& out);

// Adds the uint8 pixels (..., 3) to the int64 counts (16, 4, 4) of hue, saturation and value.
using HsvHistogram = void(Context&, const View& rgb, const View& mask, const View& out);

#define IMKERN_HISTOGRAMS_KERNELS(X) \
  X(Extrema, extrema)                \
  X(Histogram, histogram)            \
  X(HsvHistogram, hsv_histogram)

}  // namespace imkern
