// Runs: lines of pixels of one level in one direction.
//
// Every pixel starts as a run of length 1. Overlaps come in the order of their pixels, so a pixel
// can hand its length on to a neighbour of the same level, and keep 0 for itself. What is left is
// each run's length, at its last pixel. Along a row the lanes would have to wait for each other, so
// there the lengths come from where the runs start.
//
// Most runs are one pixel long. Those aren't counted: they are the pixels that the others leave.
#pragma once

#include "kernels/texture/table/matrix_counter.hpp"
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

class Runs {
 public:
  Runs(Pace& pace, Overlaps& overlaps, MatrixCounter& counter)
      : pace_(pace), overlaps_(overlaps), counter_(counter) {}

  // Begins a patch. This uses the counter, and the patch's spare room is in use from now on.
  void start(const Patch& patch) {
    counter_.start(patch.level_bound, 1, patch.kept.pixels());
    counter_.count(patch.levels, patch.kept.pixels());
    histogram_.reset(0);
    for (const Cell& bar : counter_.finish(/*folded=*/false)) histogram_.push(bar);
    filled(pace_, patch.room.spare, patch.kept.pixels(), 1);
  }

  // Counts the runs of two pixels or more in one direction.
  [[gnu::noinline]] void count(const Patch& patch, const Step& step) {
    uint32_t* lengths = patch.room.spare;
    step.stays_in_row() ? measure_along_rows(patch, lengths)
                        : measure_across_rows(patch, step, lengths);
    const Index pixels = patch.kept.pixels();
    store(lengths + pixels, Lanes{});
    pace_.for_each_block(pixels, [&, levels = patch.levels](Index begin, Index end) {
      uint32_t run_levels[Pace::kBlock + kWidth], run_lengths[Pace::kBlock + kWidth];
      Index runs = 0;
      for (Index i = begin; i < end; i += kWidth) {
        const Lanes length = load(lengths + i);
        store_chosen(run_levels + runs, load(levels + i), length > 1);
        runs += store_chosen(run_lengths + runs, length, length > 1);
        store(lengths + i, splat<uint32_t>(1));
      }
      counter_.count(run_levels, run_lengths, runs);
    });
  }

  // Ends the counter's matrix, and adds the runs of one pixel. `directions` is the number of those
  // that were counted, or the sum of their weights.
  [[gnu::noinline]] Cells finish(const Patch& patch, double directions) {
    const Cells longer = counter_.finish(/*folded=*/false);
    singles_.reset(patch.level_bound);
    for (const Cell& bar : histogram_) singles_[bar.i] = bar.amount * directions;
    cells_.reset(longer.count);
    for (Index c = 0; c < longer.count; ++c) {
      const auto [level, length, runs] = cells_[c] = longer.cells[c];
      singles_[level] -= length * runs;
    }
    for (const Cell& bar : histogram_) {
      if (singles_[bar.i] > 0) cells_.push({bar.i, 1, singles_[bar.i]});
    }
    return {cells_.data(), cells_.size(), longer.folded, longer.counts};
  }

 private:
  void measure_along_rows(const Patch& patch, uint32_t* lengths) {
    const Index pixels = patch.kept.pixels();
    find_run_starts(pace_, patch, lengths);
    lengths[pixels] = uint32_t(pixels);
    pace_.for_each(pixels, [=](Index i) {
      const uint32_t start = lengths[i], next = uint32_t(i + 1);
      lengths[i] = lengths[i + 1] == next ? next - start : 0;
    });
  }

  void measure_across_rows(const Patch& patch, const Step& step, uint32_t* lengths) {
    const uint32_t* levels = patch.levels;
    overlaps_.for_each(overlaps_.of(patch, step), [=](const Overlap overlap) {
      const Index here = overlap.here, there = overlap.there;
      const LaneMask goes_on = overlap.inside() & (load(levels + here) == load(levels + there));
      const Lanes length = load(lengths + here);
      store(lengths + here, goes_on ? 0 : length);
      store(lengths + there, goes_on ? length + 1 : load(lengths + there));
    });
  }

  Pace& pace_;
  Overlaps& overlaps_;
  MatrixCounter& counter_;
  Buffer<Cell> histogram_;  // the pixels of each level that is present
  Buffer<double> singles_;  // by level
  Buffer<Cell> cells_;
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
