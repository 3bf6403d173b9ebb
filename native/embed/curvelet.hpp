// A plan's transforms, with their arrays checked. imkern::Curvelet and the entry points share them.
#pragma once

#include "imkern/array.hpp"
#include "kernels/curvelets/plan.hpp"

namespace imkern::api {

void curvelet_forward(const curvelets::Plan& plan, const Array& image, const Array& coefficients,
                      int workers);
void curvelet_inverse(const curvelets::Plan& plan, const Array& coefficients, const Array& image,
                      int workers);

}  // namespace imkern::api
