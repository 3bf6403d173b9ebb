#include "embed/curvelet.hpp"

#include <algorithm>

#include "embed/arguments.hpp"
#include "imkern/imkern.hpp"

namespace imkern {
namespace {

using namespace api;

// With the default number of scales filled in.
CurveletSettings checked(CurveletSettings settings) {
  const Index shorter = std::min(settings.rows, settings.columns);
  require(shorter >= 8 && std::max(settings.rows, settings.columns) <= 1 << 28,
          "rows and columns must be from 8 to 2^28");
  int octaves = 0;
  while (Index(1) << octaves < shorter) ++octaves;
  if (settings.scales == 0) settings.scales = std::max(2, octaves - 3);
  require(2 <= settings.scales && settings.scales <= octaves,
          "scales must be from 2 to log2 of the shorter side, rounded up, or 0 for the default");
  require(4 <= settings.angles && settings.angles <= 4 * shorter && settings.angles % 4 == 0,
          "angles must be a multiple of 4, from 4 to 4 times the shorter side");
  return settings;
}

DType dtype_of(const curvelets::Plan& plan) {
  return plan.settings().single_precision ? DType::F32 : DType::F64;
}

std::vector<Index> image_shape(const curvelets::Plan& plan) {
  const CurveletSettings& settings = plan.settings();
  if (settings.complex_images) return {settings.rows, settings.columns, 2};
  return {settings.rows, settings.columns};
}

}  // namespace

void api::curvelet_forward(const curvelets::Plan& plan, const Array& image,
                           const Array& coefficients, int workers) {
  Context context = context_for(workers);
  const View pixels = input(image, "image");
  require(std::vector<Index>(pixels.shape, pixels.shape + pixels.ndim) == image_shape(plan),
          "image must have the plan's shape, and be complex just if the plan is");
  plan.forward(context, pixels,
               output(coefficients, "coefficients", dtype_of(plan), {plan.size(), 2}, {pixels}));
}

void api::curvelet_inverse(const curvelets::Plan& plan, const Array& coefficients,
                           const Array& image, int workers) {
  Context context = context_for(workers);
  // The coefficients are only read, but they must be laid out as they were written.
  const View given = output(coefficients, "coefficients", dtype_of(plan), {plan.size(), 2}, {});
  plan.inverse(context, given, output(image, "image", dtype_of(plan), image_shape(plan), {given}));
}

Curvelet::Curvelet(const CurveletSettings& settings) {
  Context context(1);
  plan_ = std::make_shared<const curvelets::Plan>(context, checked(settings));
}

Index Curvelet::size() const { return plan_->size(); }

const std::vector<CurveletBlock>& Curvelet::blocks() const { return plan_->blocks(); }

void Curvelet::forward(const Array& image, const Array& coefficients, int workers) const {
  api::curvelet_forward(*plan_, image, coefficients, workers);
}

void Curvelet::inverse(const Array& coefficients, const Array& image, int workers) const {
  api::curvelet_inverse(*plan_, coefficients, image, workers);
}

}  // namespace imkern
