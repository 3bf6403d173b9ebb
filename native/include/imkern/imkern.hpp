// The kernels for C++ programs, with the results of the Python functions of the same names.
//
// Inputs may have any dtype and strides unless stated. An output is in C order, overlaps no input,
// and is overwritten. In a mask, which is bool or uint8, non-zero means use. `workers` is the most
// threads to use, the caller's included. Bad arguments throw std::invalid_argument.
#pragma once

#include <memory>
#include <vector>

#include "imkern/array.hpp"
#include "imkern/curvelet_settings.hpp"
#include "imkern/morphology.hpp"

namespace imkern {

// The instruction set in use: the processor's best, capped by the variable IMKERN_ISA.
const char* instruction_set();

// Counts pairs of grey levels. `image` is 2-D or 3-D and holds integers below `levels`; `offsets`
// is (n, image.ndim) integers; `counts` is int64 (n, levels, levels).
void glcm(const Array& image, const Array& offsets, const Array& counts, bool symmetric = false,
          const Array& mask = {}, int workers = 1);

// Spreads `seed` as far as `mask` lets it go. They and `out` have one shape and dtype. The
// footprint is bool or uint8; by default it is every neighbour.
void reconstruct(const Array& seed, const Array& mask, const Array& out,
                 Method method = Method::Dilation, const Array& footprint = {}, int workers = 1);

// Labels `points` (n, d) with the nearest of `centers` (k, d). `labels` is int32 (n,).
void assign(const Array& points, const Array& centers, const Array& labels, int workers = 1);

// Counts `values` between ascending `edges`, compared as float64. A bin holds its lower edge, and
// the last its upper edge too. `counts` is one shorter than `edges`: int64, or float64 with
// weights.
void histogram(const Array& values, const Array& edges, const Array& counts,
               const Array& weights = {}, const Array& mask = {}, int workers = 1);

// Counts uint8 pixels (..., 3) by hue, saturation and value. `counts` is int64 (16, 4, 4).
void hsv_histogram(const Array& rgb, const Array& counts, const Array& mask = {}, int workers = 1);

namespace curvelets {
class Plan;
}

// A plan for the curvelet transform of images of one shape. Threads and copies may share it.
//
// A complex number is a pair of reals. So an image is (rows, columns), or (rows, columns, 2) for a
// complex plan, and coefficients are (size(), 2) in C order. The image that `forward` reads may
// have any dtype; the other arrays have the plan's precision.
class Curvelet {
 public:
  explicit Curvelet(const CurveletSettings& settings);

  Index size() const;

  // Coarsest scale first.
  const std::vector<CurveletBlock>& blocks() const;

  void forward(const Array& image, const Array& coefficients, int workers = 1) const;
  void inverse(const Array& coefficients, const Array& image, int workers = 1) const;

 private:
  std::shared_ptr<const curvelets::Plan> plan_;
};

}  // namespace imkern
