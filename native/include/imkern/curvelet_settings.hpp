// What a curvelet plan is made from, and how it lays out the coefficients. See docs/curvelets.md.
#pragma once

#include "imkern/view.hpp"

namespace imkern {

struct CurveletSettings {
  Index rows, columns;
  int scales = 0;  // 0 means the default for this shape
  int angles = 16;
  bool finest_wavelets = false;
  bool single_precision = false;
  bool complex_images = false;
};

// One wedge's coefficients, in C order.
struct CurveletBlock {
  int scale;
  Index rows, columns;
  Index start;         // among all the coefficients
  double angle;        // of the edges that it responds to; NaN if it has no direction
  double noise_level;  // its root mean square under white noise of 1
};

}  // namespace imkern
