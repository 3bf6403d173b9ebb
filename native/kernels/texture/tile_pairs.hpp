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

#include "kernels/texture/map_axes.hpp"
#include "kernels/texture/map_rows.hpp"

namespace imkern {
namespace {

// Rows or columns begin..end-1 of the grid.
struct Span {
  Index begin, end;

  Index length() const { return end - begin; }
};

// What can be read of a pair of levels i and j. Each is 0 where either pixel is masked.
enum Quantity {
  kInUse,            // -1, as a comparison of vectors gives it
  kLevelSum,         // i + j
  kLevelDifference,  // |i - j|
  kTablePlace,       // |i - j| + 1
  kQuantities
};

// Some quantities of the pairs in one row of the grid, followed by zeros.
class PairRow {
 public:
  void want(Quantity quantity) { wanted_[quantity] = true; }

  void clear(Index width) {
    for (int q = 0; q < kQuantities; ++q) {
      if (wanted_[q]) values_[q].assign(padded(width), 0);
    }
  }

  // Null if it isn't wanted.
  int32_t* operator[](Quantity quantity) const {
    return wanted_[quantity] ? values_[quantity].data() : nullptr;
  }

 private:
  bool wanted_[kQuantities] = {};
  Buffer<int32_t> values_[kQuantities];
};

class TilePairs {
 public:
  TilePairs(Context& context, const Texture& texture, const MapAxes& axes)
      : texture_(texture), axes_(axes), pacer_(context) {}

  // Lays out the grid for a tile, which lies in one plane. Returns false if no window has a pair.
  bool locate(const Box& tile, const Offset& offset) {
    tile_ = tile;
    to_partner_ = offset.flat;
    for (int axis = 0; axis < 3; ++axis) {
      const Index step = steps_[axis] = offset.steps[axes_.order[axis]], radius = axes_.radii[axis];
      if (abs(step) > 2 * radius) return false;
      // The pixels that are in some window, less those whose partners are not.
      const Index begin = max<Index>(tile.begin[axis] - radius, 0);
      const Index end = min(tile.end[axis] + radius, axes_.shape[axis]);
      anchors_.begin[axis] = begin + max<Index>(0, -step);
      anchors_.end[axis] = end - max<Index>(0, step);
    }
    return anchors_.size() > 0;
  }

  Index width() const { return anchors_.length(2); }
  Index height() const { return anchors_.length(0) * anchors_.length(1); }
  bool is_masked() const { return texture_.mask.data; }

  // The tile's size.
  Index windows_across() const { return tile_.length(2); }
  Index windows_down() const { return tile_.length(1); }

  // What the windows in the tile's row y, or its column x, hold of the grid.
  Span window_rows(Index y) const {
    const Span rows = clipped(1, reach_along(1, y));
    const Index planes = anchors_.length(0);
    return {rows.begin * planes, rows.end * planes};
  }
  Span window_columns(Index x) const { return clipped(2, reach_along(2, x)); }

  // The columns of the first window, were the grid endless. Each next window is one further on.
  Span first_reach() const { return reach_along(2, 0); }

  // `row` has been cleared for this grid's width.
  void read(Index number, const PairRow& row) {
    const Index planes = anchors_.length(0);
    const Index anchor = axes_.place(anchors_.begin[0] + number % planes,
                                     anchors_.begin[1] + number / planes, anchors_.begin[2]);
    const uint8_t* mask = static_cast<const uint8_t*>(texture_.mask.data);
    visit_levels(texture_, [&](const auto* image) {
      if (mask) return read_pairs<true>(image + anchor, mask + anchor, row);
      read_pairs<false>(image + anchor, nullptr, row);
    });
    pacer_.count(width());
  }

 private:
  Span reach_along(int axis, Index window) const {
    const Index center = tile_.begin[axis] + window - anchors_.begin[axis], step = steps_[axis];
    // The window loses the anchors at the end that the step points to.
    return {center - axes_.radii[axis] + max<Index>(0, -step),
            center + axes_.radii[axis] + 1 - max<Index>(0, step)};
  }

  Span clipped(int axis, Span span) const {
    const Index length = anchors_.length(axis);
    return {clamp<Index>(span.begin, 0, length), clamp<Index>(span.end, 0, length)};
  }

  template <bool kMasked, class Level>
  [[gnu::noinline]] void read_pairs(const Level* levels, const uint8_t* mask,
                                    const PairRow& row) const {
    const auto read_quantity = [&](Quantity quantity, auto of_levels) {
      if (row[quantity]) read_values<kMasked>(levels, mask, of_levels, row[quantity], row[kInUse]);
    };
    read_quantity(kLevelSum, [](auto i, auto j) { return i + j; });
    read_quantity(kLevelDifference, [](auto i, auto j) { return abs(i - j); });
    read_quantity(kTablePlace, [](auto i, auto j) { return abs(i - j) + 1; });
    const bool has_others = row[kLevelSum] || row[kLevelDifference] || row[kTablePlace];
    if (!kMasked || !has_others) read_quantity(kInUse, [](auto i, auto) { return ~decltype(i){}; });
  }

  // With a mask this also says which pairs are `in_use`, which is then always wanted.
  template <bool kMasked, class Level, class OfLevels>
  [[gnu::always_inline]] void read_values(const Level* levels, const uint8_t* mask,
                                          OfLevels of_levels, int32_t* values,
                                          int32_t* in_use) const {
    const Index to_partner = to_partner_;
    cover_row(width(), axes_.strides[2], [=](Index x, Index place, auto lanes) {
      const Index partner = place + to_partner;
      const auto at = [=](const auto* pixels, Index i) {
        return widen(load_lanes<lanes>(pixels + i));
      };
      auto found = of_levels(at(levels, place), at(levels, partner));
      if constexpr (kMasked) {
        const auto keep = min(at(mask, place), at(mask, partner)) > 0;
        store(in_use + x, keep);
        found &= keep;
      }
      store(values + x, found);
    });
  }

  const Texture& texture_;
  const MapAxes& axes_;
  Pacer pacer_;
  Box tile_{}, anchors_{};
  Index steps_[3] = {}, to_partner_ = 0;
};

}  // namespace
}  // namespace imkern
