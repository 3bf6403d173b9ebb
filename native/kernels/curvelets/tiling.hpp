// The frequency tiling of the curvelet transform by wrapping; docs/curvelets.md has the formulas.
#pragma once

#include <vector>

#include "imkern/context.hpp"
#include "imkern/curvelet_settings.hpp"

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

// The number of wedges round the full circle at a scale: 1 at the coarsest, and for wavelets.
int directions_at(const CurveletSettings& settings, int scale);

// The windows of one scale. A real plan keeps the first half of the circle.
std::vector<Window> windows_at(Context& context, const CurveletSettings& settings, int scale);

// The number of the window that is the mirror image of this one, upside down.
int mirror_of(int window, int directions);

// Whether each segment of one has its mirror image in the other, and they wrap alike.
bool are_mirror_images(const Window& a, const Window& b);

}  // namespace imkern::curvelets
