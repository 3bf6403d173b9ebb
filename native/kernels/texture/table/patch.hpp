// A region's pixels packed end to end, and where each one's neighbour at an offset is among them.
//
//   in the image     packed            overlaps for the offset "down"
//   . a b c .        a b c d e f g     (a b, e f) and (e, g)
//   d e f . .
//   . g . . .
//
// Every family works on overlaps: two equally long ranges of the packed pixels, of which the second
// holds the neighbours of the first. So no loop tests whether a pixel is in the region, and the
// cost follows the region's pixels however far apart they lie.
#pragma once

#include "core/simd.hpp"
#include "imkern/texture_table.hpp"
#include "kernels/texture/table/pace.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// Grey levels, counts and the numbers of pixels all have 32 bits, so that their lanes match.
using Lanes = Vec<uint32_t>;
constexpr Index kWidth = kLanes<uint32_t>;

inline Lanes lane_numbers() {
  constexpr uint32_t kNumbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return load(kNumbers);
}

// A number for each pixel, with room for a vector that hangs over the end.
class PerPixel {
 public:
  uint32_t* room_for(Index pixels) {
    numbers_.reset(pixels + kWidth);
    store(data() + pixels, Lanes{});
    return data();
  }
  uint32_t* filled(Pace& pace, Index pixels, uint32_t value) {
    uint32_t* numbers = room_for(pixels);
    pace.for_each(pixels, [=](Index i) { numbers[i] = value; });
    return numbers;
  }
  uint32_t* data() const { return numbers_.data(); }

 private:
  Buffer<uint32_t> numbers_;
};

// A stretch, and where its pixels are packed.
struct Span {
  Index place;
  uint32_t first, length;
};

// The spans of a region, or of one of its slices. Its pixels are numbered from 0.
struct Shape {
  const Span* spans;
  Index count;

  Index first() const { return count ? spans[0].first : 0; }
  Index pixels() const {
    return count ? spans[count - 1].first + spans[count - 1].length - first() : 0;
  }
};

// What a family measures: a region, or one of its slices.
struct Patch {
  Shape kept;
  Shape whole;             // before any pixel was dropped
  const uint32_t* levels;  // of the pixels that were kept, from 0
  Index level_bound;       // the region's greatest level, plus 1
  Index extent;            // the longest side of the region's box
};

// For each i below `length`, pixel here + i has pixel there + i at the offset.
struct Overlap {
  uint32_t here, there, length;
};

// Calls `body(here, there, inside)` for each vector of an overlap. The lanes of `inside` are all
// ones, except for those that hang over its end.
template <class Body>
[[gnu::always_inline]] inline void for_each_vector(const Overlap overlap, const Body& body) {
  const auto lanes = Vec<int32_t>(lane_numbers());
  const Index here = overlap.here, there = overlap.there, length = overlap.length;
  Index i = 0;
  do {
    body(here + i, there + i, lanes < int32_t(length - i));
  } while ((i += kWidth) < length);
}

// One of a list of offsets, as (planes, rows, columns).
struct Step {
  Step(const View& offsets, Index number) {
    std::memcpy(along, static_cast<const int64_t*>(offsets.data) + 3 * number, sizeof along);
  }

  bool stays_in_row() const { return along[0] == 0 && along[1] == 0; }
  Index city_blocks() const { return abs(along[0]) + abs(along[1]) + abs(along[2]); }

  int64_t along[3];
};

// Lists overlaps, by merging a shape's spans with their shifted copies.
class Overlaps {
 public:
  Overlaps(Pace& pace, const Index sides[3]) : pace_(pace), sides_(sides), places_(sides) {}

  // The result is in the order of its pixels, and is valid until the next call.
  const Buffer<Overlap>& of(const Shape& shape, const Step& step) {
    for (int axis = 0; axis < 3; ++axis) {
      if (abs(step.along[axis]) >= sides_[axis]) return between({}, {}, 0);
    }
    const auto [planes, rows, columns] = step.along;
    const Index one_plane = Index(1) << places_.plane_shift, one_row = Index(1)
                                                                       << places_.row_shift;
    return between(shape, shape, planes * one_plane + rows * one_row + columns);
  }

  // The pixels of `from` that lie in `to` when they are moved by so many places.
  [[gnu::noinline]] const Buffer<Overlap>& between(const Shape from, const Shape to, Index shift) {
    found_.reset(from.count + to.count);
    Overlap* __restrict next = found_.data();
    const Span *a = from.spans, *a_end = a + from.count, *b = to.spans, *b_end = b + to.count;
    const Index a_origin = from.first(), b_origin = to.first();
    while (a < a_end && b < b_end) {
      for (Index turn = 0; turn < Pace::kBlock && a < a_end && b < b_end; ++turn) {
        const Index a_start = a->place + shift, a_stop = a_start + a->length;
        const Index b_start = b->place, b_stop = b_start + b->length;
        const Index start = max(a_start, b_start), stop = min(a_stop, b_stop);
        *next = {uint32_t(a->first - a_origin + start - a_start),
                 uint32_t(b->first - b_origin + start - b_start), uint32_t(stop - start)};
        next += start < stop;
        a += a_stop <= b_stop, b += b_stop <= a_stop;
      }
      pace_.spend(min(Pace::kBlock, from.count));
    }
    pace_.spend(1);
    found_.resize(next - found_.data());
    return found_;
  }

  // Calls `body(Overlap)` for each of a list.
  template <class Body>
  void for_each(const Buffer<Overlap>& list, const Body& body) {
    constexpr Index kAtOnce = 64;
    for (Index first = 0; first < list.size(); first += kAtOnce) {
      const Overlap *overlap = list.data() + first,
                    *end = list.data() + min(first + kAtOnce, list.size());
      pace_.spend(end[-1].here + end[-1].length - overlap->here);
      for (; overlap < end; ++overlap) body(*overlap);
    }
  }

 private:
  Pace& pace_;
  const Index* sides_;
  Places places_;
  Buffer<Overlap> found_;
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
