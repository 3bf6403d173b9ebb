// Runs: lines of pixels of one level in one direction.
//
// A pixel's position in its run is 1, or 1 more than that of the pixel before it. Overlaps come in
// the order of their pixels, so positions can be handed on. Along a row the lanes would have to
// wait for each other, so there they come from where the runs start.
//
// There are as many pixels at position k as runs of k or more, so the runs of exactly k follow by
// subtraction. Most pixels are at position 1. Those aren't counted: they are what the others leave.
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

  // Begins a patch, before the counter is started for any of its matrices.
  void start(const Patch& patch) {
    counter_.start(patch.level_bound, 1, patch.kept.pixels());
    counter_.count(patch.levels, patch.kept.pixels());
    histogram_.reset(0);
    for (const Cell& bar : counter_.finish(/*folded=*/false)) histogram_.push(bar);
  }

  // Counts the pixels whose positions in one direction are 2 or more.
  [[gnu::noinline]] void count(const Patch& patch, const Step& step) {
    const uint32_t* levels = patch.levels;
    uint32_t* spare = patch.room.spare;
    const Index pixels = patch.kept.pixels();
    uint32_t i[Pace::kBlock], j[Pace::kBlock];
    Index gathered = 0;
    const auto gather = [&](Lanes level, Lanes position, LaneMask chosen) {
      store_chosen(i + gathered, level, chosen);
      gathered += store_chosen(j + gathered, position, chosen);
      if (gathered + kWidth > Pace::kBlock) counter_.count(i, j, gathered), gathered = 0;
    };

    if (step.stays_in_row()) {
      find_run_starts(pace_, patch, spare);
      pace_.for_each(ceil_div(pixels, kWidth), [&](Index vector) {
        const uint32_t first = vector * kWidth;
        const Lanes numbers = lane_numbers() + first, position = numbers - load(spare + first) + 1;
        gather(load(levels + first), position, (numbers < uint32_t(pixels)) & (position > 1));
      });
    } else {
      filled(pace_, spare, pixels, 1);
      overlaps_.for_each(overlaps_.of(patch, step), [&](const Overlap overlap) {
        const Lanes level = load(levels + overlap.here), position = load(spare + overlap.here) + 1;
        const LaneMask goes_on = overlap.inside() & (level == load(levels + overlap.there));
        // The lanes that hang over write 1 to pixels that still have it.
        store(spare + overlap.there, goes_on ? position : 1);
        gather(level, position, goes_on);
      });
    }
    counter_.count(i, j, gathered);
  }

  // Ends the counter's matrix, and returns that of run lengths. `directions` is the number of those
  // that were counted, or the sum of their weights.
  [[gnu::noinline]] Cells finish(const Patch& patch, double directions) {
    const Cells positions = counter_.finish(/*folded=*/false);
    // Each level gets a line of cells, for the positions from 1 to its greatest.
    lines_.reset(patch.level_bound);
    for (const Cell& bar : histogram_) lines_[bar.i].length = 1;
    for (const Cell& cell : positions) ++lines_[cell.i].length;
    cells_.reset(histogram_.size() + positions.count);
    Cell* next = cells_.data();
    for (const Cell& bar : histogram_) {
      lines_[bar.i].cells = next;
      *next = {bar.i, 1, bar.amount * directions};
      next += lines_[bar.i].length;
    }
    for (const Cell& cell : positions) {
      lines_[cell.i].cells[cell.j - 1] = cell;
      lines_[cell.i].cells[0].amount -= cell.amount;
    }

    Index count = 0;
    for (Index c = 0; c < cells_.size(); ++c) {
      Cell cell = cells_[c];
      if (c + 1 < cells_.size() && cells_[c + 1].i == cell.i) cell.amount -= cells_[c + 1].amount;
      cells_[count] = cell;
      count += cell.amount > 0;
    }
    return {cells_.data(), count, /*folded=*/false, positions.counts};
  }

 private:
  struct Line {
    Cell* cells;
    Index length;
  };

  Pace& pace_;
  Overlaps& overlaps_;
  MatrixCounter& counter_;
  Buffer<Cell> histogram_;  // the pixels of each level that is present
  Buffer<Line> lines_;      // by level
  Buffer<Cell> cells_;
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
