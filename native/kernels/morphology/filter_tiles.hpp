// The tiles into which a flat filter cuts an image, and the stream of rows that each one becomes.
//
// A tile is read with the halo that its footprints see. Blank margins follow each row, each plane
// and so on, and are wide enough that no offset of the footprint crosses one. So every offset is a
// fixed shift along the stream, with no test for borders. For two planes of two rows:
//
//   x x x x . .   x x x x . .   . . . . . .   x x x x . .   x x x x . .   . . . . . .
//   |- pitch -|
#pragma once

#include "core/support.hpp"
#include "kernels/morphology/filter_layout.hpp"

namespace imkern {
namespace {

struct Box {
  Index begin[kMaxDims], end[kMaxDims];
};

// Rows of a stream.
struct Span {
  Index begin, end;

  Span and_before(Index rows) const { return {begin - rows, end}; }
};

// Consecutive rows of a stream that are all in a box, or all outside it.
struct Stretch {
  Index rows;
  bool inside;
  // If they are inside: the first pixel, and how many each row has.
  Index corner[kMaxDims], pixels;
};

class Tiles {
 public:
  // `passes` filters follow one another. A row is a whole number of units, of `unit` keys each.
  Tiles(const Layout& layout, Index passes, Index key_bits, Index unit)
      : layout_(layout), last_(layout.axes - 1), passes_(passes), key_bits_(key_bits), unit_(unit) {
    for (int axis = 0; axis <= last_; ++axis) lengths_[axis] = layout.sides[axis];
    while (outermost_ < last_ && layout.reaches[outermost_] == 0) ++outermost_;
    measure();
    if (row_bytes() > widest_row()) cut_into_strips(ceil_div(row_bytes(), widest_row()));
    for (int axis = axis_to_halve(); axis >= 0; axis = axis_to_halve()) {
      lengths_[axis] = ceil_div(lengths_[axis], 2);
      measure();
    }
  }

  // Cuts the outer axes further, which leaves the stream's shape as it is. An axis is cut only
  // once those before it are down to one pixel.
  void share_among(Index workers) {
    for (int axis = 0; axis <= min(outermost_, last_ - 1) && workers > 1; ++axis) {
      const Index side = layout_.sides[axis], others = count() / pieces(axis);
      const Index needed = ceil_div(workers, others);
      const Index wanted = ceil_div(kTilesPerWorker * workers, others);
      const Index cheap = max<Index>(1, side / max<Index>(1, kCheapCut * halos(axis)));
      lengths_[axis] = min(lengths_[axis], ceil_div(side, min(wanted, round_up(cheap, needed))));
      if (lengths_[axis] > 1) break;
    }
  }

  Index count() const {
    Index tiles = 1;
    for (int axis = 0; axis <= last_; ++axis) tiles *= pieces(axis);
    return tiles;
  }

  // The pixels that a tile writes, and those that it reads. Its stream starts at the latter.
  void find(Index tile, Box& own, Box& read) const {
    for (int axis = last_; axis >= 0; tile /= pieces(axis--)) {
      const Index side = layout_.sides[axis], halo = halos(axis) / 2;
      own.begin[axis] = tile % pieces(axis) * lengths_[axis];
      own.end[axis] = min(side, own.begin[axis] + lengths_[axis]);
      read.begin[axis] = max<Index>(0, own.begin[axis] - halo);
      read.end[axis] = min(side, own.end[axis] + halo);
    }
  }

  bool is_leftmost(Index tile) const { return tile % pieces(last_) == 0; }

  Index pitch() const { return pitch_; }  // in keys
  Index row_bytes() const { return pitch_ * key_bits_ / 8; }
  Index spanned_bytes() const { return 2 * passes_ * rows_in(layout_.reaches) * row_bytes(); }
  bool has_strips() const { return lengths_[last_] < layout_.sides[last_]; }

  // How many rows further along the stream an offset leads.
  Index rows_in(const Index* offset) const {
    Index rows = 0;
    for (int axis = 0; axis < last_; ++axis) rows += offset[axis] * steps_[axis];
    return rows;
  }

  // The rows from a box's first to its last, in the stream that starts at `read`.
  Span rows_of(const Box& read, const Box& box) const {
    const Index origin = rows_in(read.begin);
    Index last = 0;
    for (int axis = 0; axis < last_; ++axis) last += (box.end[axis] - 1) * steps_[axis];
    return {rows_in(box.begin) - origin, last + 1 - origin};
  }

  // How many rows a whole tile's stream has, at most.
  Index rows_in_stream() const {
    Index rows = 1 + passes_;
    for (int axis = 0; axis < last_; ++axis) {
      rows += (lengths_[axis] - 1 + halos(axis)) * steps_[axis];
    }
    return rows;
  }

  // The stretch that starts at `row`, in the stream that starts at `read`.
  void find_stretch(const Box& read, const Box& box, Index row, Stretch& found) const {
    constexpr Index kEndless = PTRDIFF_MAX / 2;
    found.corner[last_] = box.begin[last_];
    found.pixels = box.end[last_] - box.begin[last_];
    found.inside = row >= 0;
    found.rows = row < 0 ? -row : kEndless;
    if (row < 0) return;
    for (int axis = 0; axis < last_ - 1; row %= steps_[axis++]) {
      const Index at = found.corner[axis] = read.begin[axis] + row / steps_[axis];
      found.inside &= box.begin[axis] <= at && at < box.end[axis];
    }
    const int down = last_ - 1;
    const Index y = found.corner[down] = read.begin[down] + row;
    if (down > 0) found.rows = min(found.rows, steps_[down - 1] - row);
    if (y < box.end[down]) {
      found.rows = min(found.rows, (y < box.begin[down] ? box.begin : box.end)[down] - y);
    }
    found.inside &= box.begin[down] <= y && y < box.end[down];
  }

 private:
  // In bytes. All that the footprint spans should fit in the second-level cache.
  static constexpr Index kMostSpanned = 384 << 10, kNarrowestRow = 512;
  // Halos are worked on twice. No tile is made shorter than the first of these multiples of them,
  // and at the second they hardly count.
  static constexpr Index kLeastCut = 3, kCheapCut = 16;
  // The processor reads ahead into the next strip, so that strip's turn should come soon.
  static constexpr Index kRowsInStrip = 64;
  static constexpr Index kTilesPerWorker = 4;  // for balance

  Index pieces(int axis) const { return ceil_div(layout_.sides[axis], lengths_[axis]); }
  Index halos(int axis) const { return 2 * passes_ * layout_.reaches[axis]; }

  Index shortest(int axis) const { return max<Index>(1, kLeastCut * halos(axis)); }

  // Where a tile has the whole axis, one margin serves both of its ends.
  Index padded(int axis) const {
    return min(layout_.sides[axis] + layout_.reaches[axis], lengths_[axis] + halos(axis));
  }

  void measure() {
    pitch_ = round_up(padded(last_) * layout_.channels, unit_);
    steps_[last_ - 1] = 1;
    for (int axis = last_ - 2; axis >= 0; --axis) {
      steps_[axis] = steps_[axis + 1] * padded(axis + 1);
    }
  }

  // In bytes. Wide rows are quicker to fetch, but the rows that the footprint spans should stay in
  // the first-level cache, unless they are too many for it anyway.
  Index widest_row() const {
    constexpr Index kFewRows = 4, kManyRows = 32;
    constexpr Index kForFew = 4400, kForSeveral = 2600, kForMany = 8800;
    const Index rows = spanned_bytes() / row_bytes();
    return rows <= kFewRows ? kForFew : rows <= kManyRows ? kForSeveral : kForMany;
  }

  void cut_into_strips(Index wanted) {
    const Index side = layout_.sides[last_];
    lengths_[last_] = ceil_div(side, clamp<Index>(side / shortest(last_), 1, wanted));
    const int down = last_ - 1;
    if (outermost_ >= down) {
      lengths_[down] = min(lengths_[down], max(kRowsInStrip, kCheapCut * halos(down)));
      for (int axis = 0; axis < down && pieces(down) > 1; ++axis) lengths_[axis] = 1;
    }
    measure();
  }

  // The axis to cut if the footprint spans too much memory; else -1.
  int axis_to_halve() const {
    const auto can_halve = [&](int axis) {
      const bool wide_enough = axis < last_ || row_bytes() >= 2 * kNarrowestRow;
      return wide_enough && lengths_[axis] / 2 >= shortest(axis);
    };
    if (spanned_bytes() <= kMostSpanned) return -1;
    int best = -1;
    for (int axis = outermost_ + 1; axis <= last_; ++axis) {
      if (!can_halve(axis)) continue;
      if (best < 0 || halos(axis) * lengths_[best] < halos(best) * lengths_[axis]) best = axis;
    }
    return best;
  }

  const Layout& layout_;
  int last_;
  int outermost_ = 0;  // the first axis along which the footprint reaches
  Index passes_, key_bits_, unit_, pitch_;
  Index lengths_[kMaxDims];  // of a tile
  Index steps_[kMaxDims];    // in rows of the stream
};

}  // namespace
}  // namespace imkern
