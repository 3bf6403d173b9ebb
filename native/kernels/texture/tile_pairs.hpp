// The pairs at one offset that a tile's windows can see, as a grid in which every window is a
// rectangle.
//
// A pair is filed under its first pixel, its anchor, and a window holds it only if it holds both
// pixels. Along one axis, with a radius of 3 and a step of 2:
//
//     pixels     4  5  6  7  8  9  10       the window round pixel 7
//     anchors    4  5  6  7  8              for a step of -2, they are 6..10
//
// In a volume, the planes' rows take turns in the grid. Every window of a tile spans the same
// planes, so it is still a rectangle. With three planes:
//
//     row of the grid     0  1  2  3  4  5  6  ...
//     row of the image    0  0  0  1  1  1  2
//     plane               0  1  2  0  1  2  0
#pragma once

#include "kernels/texture/cells.hpp"
#include "kernels/texture/pairs.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// Rows or columns begin..end-1 of the grid.
struct Span {
  Index begin, end;
};

class TilePairs {
 public:
  TilePairs(const Texture& texture, const Index* radii)
      : texture_(texture), radii_(radii), code_(texture.levels) {}

  // Fills the grid for a tile, which lies in one plane. Returns false if no window has a pair.
  bool read(const Box& tile, const Offset& offset) {
    for (int axis = 0; axis < 3; ++axis) {
      if (abs(offset.steps[axis]) > 2 * radii_[axis]) return false;
    }
    steps_ = offset.steps;
    anchors_ = offset.anchors(windows_of(tile));
    if (anchors_.size() == 0) return false;
    width_ = anchors_.length(2);
    visit_levels(texture_, [&](const auto* image) { encode(image, offset.flat); });
    return true;
  }

  PairCode code() const { return code_; }
  Index width() const { return width_; }
  Index height() const { return anchors_.length(0) * anchors_.length(1); }
  // A row of codes, with PairCode::kNoPair wherever either pixel is masked.
  const uint32_t* row(Index number) const { return &pairs_[number * width_]; }

  // What the windows round the image's row y, or its column x, hold of the grid.
  Span window_rows(Index y) const {
    const Span rows = window_along(1, y);
    const Index planes = anchors_.length(0);
    return {rows.begin * planes, rows.end * planes};
  }
  Span window_columns(Index x) const { return window_along(2, x); }

 private:
  // All the pixels that are in the window of some pixel of the box.
  Box windows_of(Box box) const {
    for (int axis = 0; axis < 3; ++axis) {
      box.begin[axis] -= radii_[axis];
      box.end[axis] += radii_[axis];
    }
    return box.intersect(whole(texture_));
  }

  Span window_along(int axis, Index pixel) const {
    const Index center = pixel - anchors_.begin[axis], step = steps_[axis];
    // The window loses the anchors at the end that the step points to.
    const Index begin = center - radii_[axis] + max<Index>(0, -step);
    const Index end = center + radii_[axis] + 1 - max<Index>(0, step);
    const Index length = anchors_.length(axis);
    return {clamp<Index>(begin, 0, length), clamp<Index>(end, 0, length)};
  }

  template <class Level>
  void encode(const Level* image, Index offset) {
    const uint8_t* mask = static_cast<const uint8_t*>(texture_.mask.data);
    const Index width = width_;
    const PairCode code = code_;
    pairs_.reset(anchors_.size());
    uint32_t* __restrict pairs = pairs_.data();
    for (Index y = anchors_.begin[1]; y < anchors_.end[1]; ++y) {
      for (Index z = anchors_.begin[0]; z < anchors_.end[0]; ++z, pairs += width) {
        const Index p = flat_index(texture_, z, y, anchors_.begin[2]), q = p + offset;
        for (Index x = 0; x < width; ++x) pairs[x] = code(image[p + x], image[q + x]);
        if (!mask) continue;
        for (Index x = 0; x < width; ++x) {
          const bool both_in_use = min(mask[p + x], mask[q + x]) != 0;
          pairs[x] = both_in_use ? pairs[x] : PairCode::kNoPair;
        }
      }
    }
  }

  const Texture& texture_;
  const Index* radii_;
  PairCode code_;
  const int64_t* steps_ = nullptr;
  Box anchors_{};
  Index width_ = 0;
  Buffer<uint32_t> pairs_;
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
