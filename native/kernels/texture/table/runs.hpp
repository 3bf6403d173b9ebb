// Runs: lines of pixels of one level in one direction.
//
// Every pixel starts as a run of length 1. Overlaps come in the order of their pixels, so a pixel
// can hand its length on to a neighbour of the same level, and keep 0 for itself. What is left is
// each run's length, at its last pixel.
#pragma once

#include "kernels/texture/table/patch.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// `lengths` is 1 for each pixel at first.
[[gnu::noinline]] inline void measure_runs(const Patch& patch, const Step& step, Overlaps& overlaps,
                                           uint32_t* lengths) {
  const uint32_t* levels = patch.levels;
  const Buffer<Overlap>& list = overlaps.of(patch.kept, step);
  if (step.stays_in_row()) {
    // Each pixel waits for the one before it.
    overlaps.for_each(list, [=](const Overlap overlap) {
      const Index last = overlap.here + overlap.length;
      uint32_t length = lengths[overlap.here];
      for (Index here = overlap.here; here < last; ++here) {
        const uint32_t goes_on = -uint32_t(levels[here] == levels[here + 1]);
        lengths[here] = length & ~goes_on;
        length = (length & goes_on) + 1;
      }
      lengths[last] = length;
    });
    return;
  }
  overlaps.for_each(list, [=](const Overlap overlap) {
    for_each_vector(overlap, [=](Index here, Index there, auto inside) {
      const auto goes_on = inside & (load(levels + here) == load(levels + there));
      const Lanes length = load(lengths + here);
      store(lengths + here, goes_on ? 0 : length);
      store(lengths + there, goes_on ? length + 1 : load(lengths + there));
    });
  });
}

}  // namespace
}  // namespace imkern::IMKERN_ISA
