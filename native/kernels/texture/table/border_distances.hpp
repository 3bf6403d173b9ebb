// The city-block distance from each pixel to the nearest one outside its region.
//
// That distance is separable. It is first taken along the rows alone. Then for each other axis, a
// sweep onwards and a sweep back lower it to 1 more than the neighbour's, which is 0 outside.
#pragma once

#include "kernels/texture/table/patch.hpp"

namespace imkern::IMKERN_ISA {
namespace {

class BorderDistances {
 public:
  BorderDistances(Pace& pace, Overlaps& overlaps) : pace_(pace), overlaps_(overlaps) {}

  // Returns those of the pixels that were kept, from the border of the whole patch. The axes are
  // those that `offsets` has a single step along.
  [[gnu::noinline]] const uint32_t* find(const Patch& patch, const View& offsets) {
    const Index pixels = patch.whole.pixels();
    uint32_t* distances = distances_.room_for(pixels);
    along_rows(patch.whole, distances);
    for (Index o = 0; o < offsets.shape[0]; ++o) {
      const Step step(offsets, o);
      if (step.city_blocks() > 1 || step.stays_in_row()) continue;
      const Buffer<Overlap>& list = overlaps_.of(patch.whole, step);
      sweep(list, /*onwards=*/true, pixels, distances);
      sweep(list, /*onwards=*/false, pixels, distances);
    }
    if (patch.kept.pixels() == pixels) return distances;

    uint32_t* kept = spare_.room_for(patch.kept.pixels());
    overlaps_.for_each(overlaps_.between(patch.kept, patch.whole, 0), [=](const Overlap overlap) {
      for_each_vector(overlap, [=](Index here, Index there, auto) {
        store(kept + here, load(distances + there));
      });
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

  [[gnu::noinline]] void sweep(const Buffer<Overlap>& list, bool onwards, Index pixels,
                               uint32_t* distances) {
    // The distance by way of the pixel that the sweep comes from.
    uint32_t* by_neighbour = spare_.filled(pace_, pixels, 1);
    for (Index n = 0; n < list.size(); ++n) {
      Overlap overlap = list[onwards ? n : list.size() - 1 - n];
      if (!onwards) swap(overlap.here, overlap.there);
      for_each_vector(overlap, [=](Index from, Index to, auto inside) {
        const Lanes distance = min(load(distances + from), load(by_neighbour + from));
        store(by_neighbour + to, inside ? distance + 1 : load(by_neighbour + to));
      });
      pace_.spend(overlap.length);
    }
    pace_.for_each(pixels, [=](Index i) { distances[i] = min(distances[i], by_neighbour[i]); });
  }

  Pace& pace_;
  Overlaps& overlaps_;
  PerPixel distances_, spare_;
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
