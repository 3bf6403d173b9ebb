// The order in which a texture map takes an image's axes.
//
// All the work is done along rows, and a row of a few pixels doesn't repay its set-up. So if the
// image is that narrow, a longer axis takes the place of the last. Features come from exact sums
// and counts, which are the same in any order.
#pragma once

#include "kernels/texture/pairs.hpp"

namespace imkern {
namespace {

// Each array is by (planes, rows, columns) as the map takes them. Strides are in pixels.
struct MapAxes {
  MapAxes(const Texture& texture, const Index image_radii[3], bool may_turn) {
    const Index* sides = texture.image.shape;
    if (may_turn) swap(order[2], order[axis_for_columns(sides)]);
    const Index image_strides[3] = {sides[1] * sides[2], sides[2], 1};
    for (int axis = 0; axis < 3; ++axis) {
      shape[axis] = sides[order[axis]];
      strides[axis] = image_strides[order[axis]];
      radii[axis] = image_radii[order[axis]];
    }
  }

  Box whole() const { return {{0, 0, 0}, {shape[0], shape[1], shape[2]}}; }

  // Where a pixel is in the image, the mask and each map.
  Index place(Index plane, Index row, Index column) const {
    return plane * strides[0] + row * strides[1] + column * strides[2];
  }

  int order[3] = {0, 1, 2};  // the image's own numbers for these axes
  Index shape[3], strides[3], radii[3];

 private:
  static int axis_for_columns(const Index sides[3]) {
    // A step along axis 1 is the shorter in memory, so that axis is preferred if it is long enough.
    constexpr Index kNarrow = 16, kLongEnough = 64;
    const int longer = sides[1] >= min(sides[0], kLongEnough) ? 1 : 0;
    return sides[2] < kNarrow && sides[longer] >= 2 * sides[2] ? longer : 2;
  }
};

}  // namespace
}  // namespace imkern
