// A footprint as the offsets that matter for one image.
#pragma once

#include "core/support.hpp"

namespace imkern {
namespace {

// Calls `body(offset, length)` for each chord of a footprint: a run along the last axis, which
// starts `offset[axis]` from the origin. Whatever reaches across the whole image is left out.
template <class Body>
void for_each_chord(const View& footprint, const Index* image_shape, const Body& body) {
  const int last = footprint.ndim - 1;
  const Index width = footprint.shape[last], origin = width / 2;
  const Index begin = max<Index>(0, origin - image_shape[last] + 1);
  const Index end = min(width, origin + image_shape[last]);
  Index offset[kMaxDims];
  for (Index line = 0; line < size(footprint) / width; ++line) {
    bool inside = true;
    for (Index axis = last - 1, rest = line; axis >= 0; rest /= footprint.shape[axis--]) {
      offset[axis] = rest % footprint.shape[axis] - footprint.shape[axis] / 2;
      inside &= abs(offset[axis]) < image_shape[axis];
    }
    if (!inside) continue;
    const uint8_t* members = static_cast<const uint8_t*>(footprint.data) + line * width;
    for (Index x = begin; x < end; ++x) {
      const Index first = x;
      while (x < end && members[x]) ++x;
      offset[last] = first - origin;
      if (x > first) body(offset, x - first);
    }
  }
}

}  // namespace
}  // namespace imkern
