// Where each packed pixel's neighbour at an offset is among the others.
//
//   in the image     packed            overlaps for the offset "down"
//   . a b c .        a b c d e f g     (a b, e f) and (e, g)
//   d e f . .
//   . g . . .
//
// Every family works on overlaps: two equally long ranges of the packed pixels, of which the second
// holds the neighbours of the first. So no loop tests whether a pixel is in the region, and the
// cost follows the region's pixels however far apart they lie. Overlaps are cut to the width of a
// vector, which spares the families an inner loop whose end the processor couldn't foresee.
#pragma once

#include "kernels/texture/table/patch.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// For each lane i below `length`, pixel here + i has pixel there + i at the offset. The length may
// be more than a vector's, and then the next overlap goes on with the rest.
struct Overlap {
  uint32_t here, there, length;

  // The lanes that don't hang over its end.
  LaneMask inside() const { return LaneMask(lane_numbers()) < int32_t(length); }
};

// One of a list of offsets, as (planes, rows, columns).
struct Step {
  Step(const View& offsets, Index number) {
    std::memcpy(along, static_cast<const int64_t*>(offsets.data) + 3 * number, sizeof along);
  }

  bool stays_in_row() const { return along[0] == 0 && along[1] == 0; }
  bool is_adjacent() const { return max(abs(along[0]), max(abs(along[1]), abs(along[2]))) == 1; }
  bool is_along_an_axis() const { return abs(along[0]) + abs(along[1]) + abs(along[2]) == 1; }

  int64_t along[3];
};

// Lists overlaps, by merging a shape's spans with their shifted copies. A list is in the order of
// its pixels, and is valid until the next is asked for.
class Overlaps {
 public:
  using List = Buffer<Overlap>;

  Overlaps(Pace& pace, const Index sides[3]) : pace_(pace), sides_(sides), places_(sides) {}

  // Those of the pixels that were kept. Every family needs the ones with adjacent pixels, so they
  // are remembered until `forget` is called, unless they would take much memory.
  const List& of(const Patch& patch, const Step& step) {
    constexpr Index kLongestRemembered = 1 << 17;
    const bool is_long = patch.kept.count + patch.kept.pixels() / kWidth > kLongestRemembered;
    if (is_long || !step.is_adjacent()) return of(patch.kept, step);
    const auto [planes, rows, columns] = step.along;
    const int number = int(9 * planes + 3 * rows + columns);
    if (!(remembered_ >> number & 1)) merge(patch.kept, step, adjacent_[number]);
    remembered_ |= 1 << number;
    return adjacent_[number];
  }
  void forget() { remembered_ = 0; }

  const List& of(const Shape& shape, const Step& step) {
    merge(shape, step, found_);
    return found_;
  }

  // The pixels that two shapes have in common.
  const List& between(const Shape& from, const Shape& to) {
    merge(from, to, 0, found_);
    return found_;
  }

  // Calls `body(Overlap)` for each of a list.
  template <class Body>
  void for_each(const List& list, const Body& body) {
    pace_.for_each(list.size(), [&, overlaps = list.data()](Index n) { body(overlaps[n]); });
  }

 private:
  static constexpr Index kBurst = 4;

  void merge(const Shape& shape, const Step& step, List& list) {
    pace_.spend(1);
    for (int axis = 0; axis < 3; ++axis) {
      if (abs(step.along[axis]) >= sides_[axis]) return list.reset(0);
    }
    const auto [planes, rows, columns] = step.along;
    const Index one_plane = Index(1) << places_.plane_shift, one_row = Index(1)
                                                                       << places_.row_shift;
    merge(shape, shape, planes * one_plane + rows * one_row + columns, list);
  }

  // Lists the pixels of `from` that lie in `to` when they are moved by so many places.
  [[gnu::noinline]] void merge(const Shape from, const Shape to, Index shift, List& list) {
    list.reset(from.count + to.count + from.pixels() / kWidth + kBurst + 1);
    Overlap* next = list.data();
    const Span *a = from.spans, *a_end = a + from.count, *b = to.spans, *b_end = b + to.count;
    const Index a_origin = from.first(), b_origin = to.first();
    while (a < a_end && b < b_end) {
      Index turns = 0;
      for (; turns < Pace::kBlock && a < a_end && b < b_end; ++turns) {
        const Index a_start = a->place + shift, a_stop = a_start + a->length;
        const Index b_start = b->place, b_stop = b_start + b->length;
        const Index start = max(a_start, b_start), stop = min(a_stop, b_stop);
        next = cut(uint32_t(a->first - a_origin + start - a_start),
                   uint32_t(b->first - b_origin + start - b_start),
                   uint32_t(max<Index>(stop - start, 0)), next);
        a += a_stop <= b_stop, b += b_stop <= a_stop;
      }
      pace_.spend(turns);
    }
    list.resize(next - list.data());
  }

  // Writes the pieces of an overlap in bursts, with rubbish after the last, and returns their end.
  static Overlap* cut(uint32_t here, uint32_t there, uint32_t length, Overlap* pieces) {
    using Fields = Vec<uint32_t, 4>;  // the last spills into the next piece
    constexpr uint32_t kPiece = kWidth;
    Overlap* const end = pieces + (length + kPiece - 1) / kPiece;
    Fields piece{here, there, length, 0};
    do {
      for (Index n = 0; n < kBurst; ++n) {
        store(pieces++, piece);
        piece += Fields{kPiece, kPiece, -kPiece, 0};
      }
    } while (pieces < end);
    return end;
  }

  Pace& pace_;
  const Index* sides_;
  Places places_;
  List found_;
  List adjacent_[14];        // by the step, read as a number in balanced ternary
  uint32_t remembered_ = 0;  // a bit for each of those
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
