// Runs: lines of pixels of one level in one direction.
//
// Every pixel starts as a run of length 1. Overlaps come in the order of their pixels, so a pixel
// can hand its length on to a neighbour of the same level, and keep 0 for itself. What is left is
// each run's length, at its last pixel. Along a row the lanes would have to wait for each other, so
// there the lengths come from where the runs start.
#pragma once

#include "kernels/texture/table/overlaps.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// Gives each pixel the number of the first pixel of its run along the row.
[[gnu::noinline]] inline void find_run_starts(Pace& pace, const Patch& patch, uint32_t* starts) {
  const uint32_t* levels = patch.levels;
  const Span* spans = patch.kept.spans;
  for (Index s = 0; s < patch.kept.count; ++s) {
    const uint32_t first = uint32_t(spans[s].first - patch.kept.first());
    // A long row of pixels is several spans.
    const bool follows = s > 0 && spans[s - 1].place + spans[s - 1].length == spans[s].place;
    starts[first] = follows && levels[first] == levels[first - 1] ? starts[first - 1] : first;
    for (uint32_t at = first + 1; at < first + spans[s].length; at += kWidth) {
      const LaneMask is_new = load(levels + at) != load(levels + at - 1);
      store(starts + at,
            max(running_max(Lanes(is_new) & (lane_numbers() + at)), splat(starts[at - 1])));
    }
    pace.spend(spans[s].length);
  }
}

// Returns each run's length at its last pixel, and 0 at the others, in the patch's spare room.
[[gnu::noinline]] inline const uint32_t* find_run_lengths(Pace& pace, const Patch& patch,
                                                          const Step& step, Overlaps& overlaps) {
  const Index pixels = patch.kept.pixels();
  uint32_t* lengths = patch.room.spare;
  if (step.stays_in_row()) {
    find_run_starts(pace, patch, lengths);
    lengths[pixels] = uint32_t(pixels);
    pace.for_each(pixels, [=](Index i) {
      const uint32_t start = lengths[i], next = uint32_t(i + 1);
      lengths[i] = lengths[i + 1] == next ? next - start : 0;
    });
    return lengths;
  }
  filled(pace, lengths, pixels, 1);
  overlaps.for_each(overlaps.of(patch, step), [=, levels = patch.levels](const Overlap overlap) {
    const Index here = overlap.here, there = overlap.there;
    const LaneMask goes_on = overlap.inside() & (load(levels + here) == load(levels + there));
    const Lanes length = load(lengths + here);
    store(lengths + here, goes_on ? 0 : length);
    store(lengths + there, goes_on ? length + 1 : load(lengths + there));
  });
  return lengths;
}

}  // namespace
}  // namespace imkern::IMKERN_ISA
