#pragma once

#include "imkern/context.hpp"
#include "imkern/view.hpp"

namespace imkern {

// In all of these the images and `out` share a dtype and a shape that is not empty, and `out` may
// have any strides. The footprint is Bool and contiguous, with as many axes and its origin at
// shape / 2. The last axis is the one that is vectorised. NaN is an error.
//
// `valid` is optional, Bool and of the images' shape. Where it is false a pixel is missing: it is
// like one outside the image, may hold anything, and goes to `out` as the image has it.
enum class Method { Dilation, Erosion };

// Values move from p to p + (footprint index - origin), for either method, until nothing changes.
// A seed beyond the mask is an error. Missing pixels are copied from `kept`, which is the seed or
// the mask.
using Reconstruct = void(Context&, const View& seed, const View& mask, const View& valid,
                         const View& kept, const View& footprint, Method, const View& out);

// The same, stopped after `steps` synchronous steps.
using GeodesicSteps = void(Context&, const View& seed, const View& mask, const View& valid,
                           const View& kept, const View& footprint, Method, Index steps,
                           const View& out);

// The reconstruction by erosion, over the image, of the lowest value from outside it.
using FillHoles = void(Context&, const View& image, const View& valid, const View& footprint,
                       const View& out);

// The greatest of image(p - b), or the least of image(p + b), over the footprint's offsets b that
// stay in the image; where there is none, the dtype's lowest or highest value. Or one and then the
// other, or how far that is from the image, which is an error if it overflows a signed integer.
//
// If it `merges`, which a top-hat can't, `out` becomes the greater of what it holds and a result
// that ends in a dilation, or the lesser of that and one that ends in an erosion.
//
// This kernel arranges the axes itself, and its footprint may have any strides.
enum class Filter { Dilation, Erosion, Opening, Closing, WhiteTopHat, BlackTopHat };
using ExtremeFilter = void(Context&, const View& image, const View& valid, const View& footprint,
                           Filter, bool merges, const View& out);

#define IMKERN_MORPHOLOGY_KERNELS(X) \
  X(Reconstruct, reconstruct)        \
  X(GeodesicSteps, geodesic_steps)   \
  X(FillHoles, fill_holes)           \
  X(ExtremeFilter, extreme_filter)

}  // namespace imkern
