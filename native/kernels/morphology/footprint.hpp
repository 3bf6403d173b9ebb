// A footprint as the offsets that matter for one image.
#pragma once

#include "core/support.hpp"

namespace imkern {
namespace {

// The first index from `x` on at which a line of a footprint is not `kMember`, or else `end`.
template <bool kMember>
Index skip_while(const uint8_t* line, Index stride, Index x, Index end) {
  constexpr uint64_t kEightAlike = kMember ? 0x0101010101010101 : 0;
  for (uint64_t eight; stride == 1 && x + 8 <= end; x += 8) {
    std::memcpy(&eight, line + x, 8);
    if (eight != kEightAlike) break;
  }
  while (x < end && bool(line[x * stride]) == kMember) ++x;
  return x;
}

// Calls `body(offset, length)` for each chord of a footprint: a run along the last axis, which
// starts `offset[axis]` from the origin. Whatever reaches across the whole image is left out.
template <class Body>
void for_each_chord(const View& footprint, const Index* image_shape, const Body& body) {
  const int last = footprint.ndim - 1;
  const Index width = footprint.shape[last], origin = width / 2, stride = footprint.strides[last];
  const Index begin = max<Index>(0, origin - image_shape[last] + 1);
  const Index end = min(width, origin + image_shape[last]);
  const Index lines = size(footprint) / width;
  Index offset[kMaxDims];
  for (Index line = 0; line < lines; ++line) {
    const uint8_t* members = static_cast<const uint8_t*>(footprint.data);
    bool inside = true;
    for (Index axis = last - 1, rest = line; axis >= 0; rest /= footprint.shape[axis--]) {
      const Index at = rest % footprint.shape[axis];
      members += at * footprint.strides[axis];
      offset[axis] = at - footprint.shape[axis] / 2;
      inside &= abs(offset[axis]) < image_shape[axis];
    }
    if (!inside) continue;
    for (Index x = begin; (x = skip_while<false>(members, stride, x, end)) < end;) {
      const Index first = x;
      x = skip_while<true>(members, stride, x, end);
      offset[last] = first - origin;
      body(offset, x - first);
    }
  }
}

}  // namespace
}  // namespace imkern
