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

#include "kernels/texture/table/merging.hpp"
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
    step.fits(sides_) ? merge(shape, shape, step.shift(places_), list) : list.reset(0);
  }

  // Lists the pixels of `from` that lie in `to` when they are moved by so many places.
  [[gnu::noinline]] void merge(const Shape from, const Shape to, Index shift, List& list) {
    list.reset(from.count + to.count + from.pixels() / kWidth + kBurst + 1);
    Overlap* next = list.data();
    const Index from_origin = from.first(), to_origin = to.first();
    const auto add = [&](const Span& a, Index into_a, const Span& b, Index into_b, Index length) {
      next = cut(a.first - from_origin + into_a, b.first - to_origin + into_b, length, next);
    };
    merge_stretches(pace_, from.spans, from.spans + from.count, to.spans, to.spans + to.count,
                    shift, add);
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
