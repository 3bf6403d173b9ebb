// Calls a plan's kernels, in a unit that keeps their sums within range.
//
// An FFT divides its sums only at the end, so they can overflow, or vanish, where its result would
// not. An image within the middle half of the exponent's range is safe. Any other is rare, and is
// simply transformed again, divided by a power of two.
#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>

#include "core/reader.hpp"
#include "imkern/kernels.hpp"
#include "kernels/curvelets/plan.hpp"

namespace imkern::curvelets {
namespace {

template <class Real>
bool is_safe(double largest) {
  const double limit = std::ldexp(1.0, std::numeric_limits<Real>::max_exponent / 2);
  return 1 / limit < largest && largest < limit;
}

template <class Real>
bool all_finite(const Real* values, Index count) {
  return std::all_of(values, values + count, [](Real value) { return std::isfinite(value); });
}

template <class Real>
void multiply(Context& context, Real* values, Index count, int power_of_two) {
  constexpr Index kPerCheckpoint = 1 << 20;
  for (Index i = 0; i < count; ++i) {
    if (i % kPerCheckpoint == 0) context.checkpoint();
    values[i] = std::ldexp(values[i], power_of_two);
  }
}

template <class Real, class Kernel>
void run_in_range(Context& context, const Transform& plan, Kernel* kernel, const View& input,
                  const View& output, const std::string& name) {
  if (is_safe<Real>(kernel(context, plan, input, output))) return;

  const Index count = size(input), stride = sizeof(Real);
  Reader<Real> reader(input, count);
  const Real* values = reader.read(0, count);
  if (!all_finite(values, count)) {
    throw std::invalid_argument(
        name + " holds NaN or infinity, or overflows the plan's dtype; replace those values");
  }
  const auto [least, greatest] = std::minmax_element(values, values + count);
  const Real largest = std::max(-*least, *greatest);
  if (largest == 0) return;

  std::vector<Real> scaled(values, values + count);
  multiply(context, scaled.data(), count, -std::ilogb(largest));
  kernel(context, plan, View{scaled.data(), output.dtype, 1, &count, &stride}, output);
  Real* result = static_cast<Real*>(output.data);
  multiply(context, result, size(output), std::ilogb(largest));
  if (!all_finite(result, size(output))) {
    const std::string dtype = plan.single_precision ? "float32" : "float64";
    throw std::invalid_argument("the result would overflow " + dtype + "; scale the " + name +
                                " down");
  }
}

template <class Kernel>
void run(Context& context, const Transform& plan, Kernel* kernel, const View& input,
         const View& output, const char* name) {
  plan.single_precision ? run_in_range<float>(context, plan, kernel, input, output, name)
                        : run_in_range<double>(context, plan, kernel, input, output, name);
}

}  // namespace

void Plan::forward(Context& context, const View& image, const View& coefficients) const {
  run(context, transform_, active_kernels().curvelet_forward, image, coefficients, "image");
}

void Plan::inverse(Context& context, const View& coefficients, const View& image) const {
  run(context, transform_, active_kernels().curvelet_inverse, coefficients, image, "coefficients");
}

}  // namespace imkern::curvelets
