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

// Counts integers of 8 or 16 bits in a bin for each value from `first` on. The last bin holds every
// value from its own to `last`, and the dtype holds them all. `out` is int64 (groups, bins), as for
// Histogram, but need not be zeroed.
using CountValues = void(Context&, const View& values, const View& mask, int32_t first,
                         int32_t last, const View& out);

// Fills `out`, two or more float64, as numpy.linspace(low, high) would.
using EvenEdges = void(double low, double high, const View& out);

// Whether every edge but the last rounds up to `first` plus its index. The edges are contiguous,
// int64 or float64, and at most 65,537.
using StartsAtEachValue = bool(const View& edges, int32_t first);

// Adds the uint8 pixels (..., 3) to the int64 counts (16, 4, 4) of hue, saturation and value.
using HsvHistogram = void(Context&, const View& rgb, const View& mask, const View& out);

#define IMKERN_HISTOGRAMS_KERNELS(X)         \
  X(Extrema, extrema)                        \
  X(Histogram, histogram)                    \
  X(CountValues, count_values)               \
  X(EvenEdges, even_edges)                   \
  X(StartsAtEachValue, starts_at_each_value) \
  X(HsvHistogram, hsv_histogram)

}  // namespace imkern
