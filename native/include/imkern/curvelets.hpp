#pragma once

#include "imkern/context.hpp"
#include "imkern/view.hpp"

namespace imkern {
namespace curvelets {

// The tables of a plan. See kernels/curvelets/plan.hpp, which makes them and calls these kernels.
struct Transform;

}  // namespace curvelets

// A complex number is a pair of reals. So an image is (rows, columns), or (rows, columns, 2) for a
// complex plan, and coefficients are contiguous (size, 2). The image that is read may have any
// dtype; the other arrays have the plan's precision.
//
// Both return the largest magnitude in the image, which is not finite if any value isn't. They
// leave it to the caller to judge from that whether their sums stayed within range.
using CurveletForward = double(Context&, const curvelets::Transform&, const View& image,
                               const View& coefficients);
using CurveletInverse = double(Context&, const curvelets::Transform&, const View& coefficients,
                               const View& image);

#define IMKERN_CURVELETS_KERNELS(X)    \
  X(CurveletForward, curvelet_forward) \
  X(CurveletInverse, curvelet_inverse)

}  // namespace imkern
