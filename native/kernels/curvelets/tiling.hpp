// The frequency tiling of the curvelet transform by wrapping; docs/curvelets.md has the formulas.
#pragma once

#include <functional>
#include <vector>

#include "imkern/context.hpp"
#include "imkern/view.hpp"

namespace imkern::curvelets {

// One window's non-zero samples, in raster order of the signed frequencies (y, x).
struct Window {
  struct Segment {
    Index y, x, length;
  };
  std::vector<Segment> segments;
  std::vector<double> values;
  Index rows = 0, columns = 0;  // of the rectangle that it is wrapped onto
};

// Calls `take` with each window, coarsest scale first. `directions` holds the number of wedges round
// the full circle at each scale: 1 at the coarsest, 1 for wavelets at the finest, else a multiple of
// 4. A real tiling keeps the first half of each circle.
void tile_spectrum(Context& context, Index rows, Index columns, const std::vector<int>& directions,
                   bool real, const std::function<void(int scale, const Window&)>& take);

}  // namespace imkern::curvelets
