// Where the pixels of an image lie on a canvas, and where a footprint moves their values.
//
// Each row of the image starts a line. Empty pixels follow each row, and empty lines each plane, as
// far as a move can reach, so no step needs a bounds check. The padding after one row or plane
// also comes before the next.
#pragma once

#include "core/support.hpp"
#include "kernels/morphology/footprint.hpp"

namespace imkern {
namespace {

// The lines of a tile have a bit each.
using Lines = uint64_t;
constexpr Index kTileLines = 64;

// A value may move this many lines on, and this many pixels along.
struct Move {
  Index lines, pixels;
};

// What a step did to one line of a tile: anything, and anything that the tiles beside it can see.
struct Change {
  bool any, left, right;
};

// The same, for all the lines of a tile.
struct Changes {
  Lines any, left, right;
};

class Grid {
 public:
  struct Row {
    Index line, empty_lines_after;
    Index index[kMaxDims];  // in the image, along every axis but the last
  };

  Grid(const View& image, const View& footprint) : image_(image) {
    const int last = image.ndim - 1;
    const auto reach = [&](int axis) {
      return min(footprint.shape[axis] / 2, image.shape[axis] - 1);
    };
    for (Index axis = last - 1, step = 1; axis >= 0; --axis) {
      line_steps_[axis] = step;
      lines += (image.shape[axis] - 1) * step;
      line_reach += reach(axis) * step;
      step *= image.shape[axis] + reach(axis);
    }
    width = image.shape[last];
    rows = size(image) / width;
    pixel_reach = reach(last);
    for_each_chord(footprint, image.shape, [&](const Index* offset, Index length) {
      Index down = 0;
      for (int axis = 0; axis < last; ++axis) down += offset[axis] * line_steps_[axis];
      add_chord(down, offset[last], offset[last] + length);
    });
    if (usual && line_reach == 1 && moves_right) {
      if (fans.size() == 3) shape = kSquare;
      if (fans.size() == 1 && lone_moves.size() == 2) shape = kCross;
    }
  }

  // Calls `body(row)` for `count` rows of the image, from row `first` on.
  template <class Body>
  void for_each_row(Index first, Index count, const Body& body) const {
    Row row;
    row.line = 0;
    for (int axis = image_.ndim - 2; axis >= 0; first /= image_.shape[axis--]) {
      row.index[axis] = first % image_.shape[axis];
      row.line += row.index[axis] * line_steps_[axis];
    }
    for (; count > 0; --count) {
      // Count on as an odometer does: the axes after `turning` go back to zero.
      int turning = image_.ndim - 2;
      Index next = row.line;
      for (; turning >= 0 && row.index[turning] == image_.shape[turning] - 1; --turning) {
        next -= row.index[turning] * line_steps_[turning];
      }
      next = turning < 0 ? lines : next + line_steps_[turning];
      row.empty_lines_after = next - row.line - 1;
      body(row);
      row.line = next;
      if (turning >= 0) ++row.index[turning];
      for (int axis = turning + 1; axis < image_.ndim - 1; ++axis) row.index[axis] = 0;
    }
  }

  Index width, rows, lines = 1;
  Index line_reach = 0, pixel_reach;
  Buffer<Move> moves;

  // The same moves in two lists: the lines to which a value moves both straight and one pixel to
  // either side, which may include its own, and the rest.
  Buffer<Index> fans;
  Buffer<Move> lone_moves;
  // Whether the lone moves all go straight, as those of any usual connectivity do.
  bool usual = true;
  bool moves_left = false, moves_right = false;           // by one pixel, along a value's own line
  enum Shape { kCross, kSquare, kOther } shape = kOther;  // 4 or 8 neighbours in a plane

 private:
  void add_chord(Index down, Index begin, Index end) {
    const bool fan = begin <= -1 && end >= 2;
    if (fan) fans.push(down);
    for (Index along = begin; along < end; ++along) {
      if (down == 0 && along == 0) continue;
      moves.push({down, along});
      if (down == 0 && abs(along) == 1) (along > 0 ? moves_right : moves_left) = true;
      if (fan && abs(along) <= 1) continue;
      lone_moves.push({down, along});
      usual &= along == 0;
    }
  }

  const View image_;
  Index line_steps_[kMaxDims];
};

// The steps from where a value arrives to where it was, on a canvas whose lines are `stride` apart.
// A tile has its own copy, which the compiler can keep in registers.
class Sources {
 public:
  Sources(const Grid& grid, Index stride) : grid_(grid), shape_(grid.shape), stride_(stride) {}

  // Calls `fan(step)` for the middle of each fan, and `lone(step)` for each other move.
  template <class Fan, class Lone>
  [[gnu::always_inline]] void for_each(const Fan& fan, const Lone& lone) const {
    if (shape_ == Grid::kSquare) {
      fan(0);
      fan(-stride_);
      fan(stride_);
    } else if (shape_ == Grid::kCross) {
      fan(0);
      lone(-stride_);
      lone(stride_);
    } else {
      for (const Index lines : grid_.fans) fan(-lines * stride_);
      for (const Move move : grid_.lone_moves) lone(-move.lines * stride_ - move.pixels);
    }
  }

 private:
  const Grid& grid_;
  const Grid::Shape shape_;
  const Index stride_;
};

}  // namespace
}  // namespace imkern
