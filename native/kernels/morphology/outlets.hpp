// The pixels that one move of a footprint reaches from outside the image: a frame round its edge,
// as thick on each side as the longest move inwards.
#pragma once

#include "core/support.hpp"

namespace imkern {
namespace {

class Outlets {
 public:
  struct Span {
    Index begin, end;
  };

  // An absent footprint leaves none.
  Outlets(const View& image, const View& footprint) : ndim_(image.ndim) {
    for (int axis = 0; axis < image.ndim; ++axis) inner_[axis] = {0, image.shape[axis]};
    const uint8_t* members = static_cast<const uint8_t*>(footprint.data);
    for (Index member = 0, count = members ? size(footprint) : 0; member < count; ++member) {
      if (!members[member]) continue;
      for (Index axis = image.ndim - 1, rest = member; axis >= 0; rest /= footprint.shape[axis--]) {
        const Index move = rest % footprint.shape[axis] - footprint.shape[axis] / 2;
        inner_[axis].begin = max(inner_[axis].begin, move);
        inner_[axis].end = min(inner_[axis].end, image.shape[axis] + move);
      }
    }
  }

  // Of `count` pixels from x on, in the row that has this index, those that are not outlets.
  Span inner_part(const Index* row, Index x, Index count) const {
    const int last = ndim_ - 1;
    for (int axis = 0; axis < last; ++axis) {
      if (row[axis] < inner_[axis].begin || row[axis] >= inner_[axis].end) return {0, 0};
    }
    const Index begin = clamp<Index>(inner_[last].begin - x, 0, count);
    return {begin, clamp(inner_[last].end - x, begin, count)};
  }

 private:
  int ndim_;
  Span inner_[kMaxDims];
};

}  // namespace
}  // namespace imkern
