#pragma once

#include "imkern/context.hpp"
#include "imkern/view.hpp"

namespace imkern {

// out = clip(floor((image - low) * levels / (high - low))) in float64, and 0 where masked. `out` is
// uint8 up to 256 levels and uint16 beyond. An unmasked NaN is an error.
using Quantize = void(Context&, const View& image, const View& mask, double low, double high,
                      int levels, const View& out);

// The same for the bins of `edges`, which are as for Histogram and run from -inf to inf.
using Digitize = void(Context&, const View& image, const View& mask, const View& edges,
                      const View& out);

// An image of grey levels, and the pairs of pixels to look at. All views are contiguous.
struct Texture {
  View image;    // (planes, rows, columns), uint8 up to 256 levels and uint16 beyond
  View mask;     // optional; a pixel that is masked out may hold any value
  View offsets;  // int64 (offsets, 3), no step longer than its side of the image
  int levels;
};

// Counts pairs into `out`, which is int64 (offsets, levels, levels) and zeroed.
using Glcm = void(Context&, const Texture&, bool symmetric, const View& out);

}  // namespace imkern
