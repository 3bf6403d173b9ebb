// The city-block distance from each pixel to the nearest one outside its region.
//
// That distance is separable. It is first taken along the rows alone. Then for each other axis, a
// sweep onwards and a sweep back lower it to 1 more than the neighbour's, which is 0 outside.
#pragma once

#include "kernels/texture/table/overlaps.hpp"

namespace imkern::IMKERN_ISA {
namespace {

class BorderDistances {
 public:
  BorderDistances(Pace& pace, Overlaps& overlaps) : pace_(pace), overlaps_(overlaps) {}

  // Returns those of the pixels that were kept, from the border of the whole patch. The axes are
  // those that `offsets` has a single step along.
  [[gnu::noinline]] const uint32_t* find(const Patch& patch, const View& offsets) {
    const Index pixels = patch.whole.pixels();
    uint32_t* distances = patch.room.distances;
    along_rows(patch.whole, distances);
    for (Index o = 0; o < offsets.shape[0]; ++o) {
      const Step step(offsets, o);
      if (!step.is_along_an_axis() || step.stays_in_row()) continue;
      const Overlaps::List& list = overlaps_.of(patch.whole, step);
      sweep(list, /*onwards=*/true, pixels, patch.room);
      sweep(list, /*onwards=*/false, pixels, patch.room);
    }
    if (patch.kept.pixels() == pixels) return distances;

    uint32_t* kept = patch.room.spare;
    overlaps_.for_each(overlaps_.between(patch.kept, patch.whole), [=](const Overlap overlap) {
      store(kept + overlap.here, load(distances + overlap.there));
    });
    return kept;
  }

 private:
  void along_rows(const Shape& shape, uint32_t* distances) {
    for (Index s = 0; s < shape.count;) {
      // A long row of pixels is several spans.
      const Span first = shape.spans[s];
      uint32_t length = 0;
      for (; s < shape.count && shape.spans[s].place == first.place + length; ++s) {
        length += shape.spans[s].length;
      }
      uint32_t* row = distances + (first.first - shape.first());
      for (uint32_t x = 0; x < length; x += kWidth) {
        store(row + x, min(lane_numbers() + (x + 1), length - x - lane_numbers()));
        pace_.spend(kWidth);
      }
    }
  }

  [[gnu::noinline]] void sweep(const Overlaps::List& list, bool onwards, Index pixels,
                               const Room& room) {
    uint32_t* distances = room.distances;
    // The distance by way of the pixel that the sweep comes from.
    uint32_t* by_neighbour = filled(pace_, room.spare, pixels, 1);
    pace_.for_each(list.size(), [=, first = list.begin(), end = list.end()](Index n) {
      const Overlap overlap = onwards ? first[n] : end[-1 - n];
      const Index from = onwards ? overlap.here : overlap.there,
                  to = onwards ? overlap.there : overlap.here;
      const Lanes distance = min(load(distances + from), load(by_neighbour + from));
      store(by_neighbour + to, overlap.inside() ? distance + 1 : load(by_neighbour + to));
    });
    pace_.for_each(pixels, [=](Index i) { distances[i] = min(distances[i], by_neighbour[i]); });
  }

  Pace& pace_;
  Overlaps& overlaps_;
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
