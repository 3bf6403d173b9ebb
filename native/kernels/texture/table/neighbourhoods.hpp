// What lies round each pixel, for grey-tone differences and for dependence counts.
//
// Each neighbour adds to three totals at once, which are the parts of one number:
//
//   | alike: 5 bits | count: 5 bits | the sum of their levels: 22 bits |
//
// That holds the 26 neighbours of a voxel. For more, the numbers are emptied into wider ones.
#pragma once

#include "kernels/texture/table/formulas.hpp"
#include "kernels/texture/table/overlaps.hpp"

namespace imkern::IMKERN_ISA {
namespace {

class Neighbourhoods {
 public:
  Neighbourhoods(Pace& pace, Overlaps& overlaps) : pace_(pace), overlaps_(overlaps) {}

  // Neighbours are alike if their levels differ by no more than the tolerance.
  [[gnu::noinline]] void find(const Patch& patch, const View& offsets, uint32_t tolerance) {
    const Index pixels = patch.kept.pixels(), count = offsets.shape[0];
    uint32_t* packed = filled(pace_, patch.room.neighbours, pixels, 0);
    wide_.reset(count > kMostOffsets ? pixels : 0);
    pace_.for_each(wide_.size(), [&](Index i) { wide_[i] = {}; });
    for (Index o = 0, waiting = 0; o < count; ++o) {
      waiting += add_neighbours(patch, Step(offsets, o), tolerance, packed);
      if (waiting == kMostOffsets || o + 1 == count) widen(packed), waiting = 0;
    }
  }

  // For each pixel, the number of alike neighbours and itself, in the patch's spare room.
  const uint32_t* dependences(const Patch& patch) {
    uint32_t* counts = patch.room.spare;
    with_totals(patch, [&](const auto& totals_of) {
      pace_.for_each(patch.kept.pixels(), [=](Index i) { counts[i] = totals_of(i).alike + 1; });
    });
    return counts;
  }

  // Lists the levels of the pixels that have a neighbour, or of all if lone ones count.
  [[gnu::noinline]] const Buffer<Tone>& tones(const Patch& patch, bool count_lone) {
    if (sums_.size() < patch.level_bound) sums_.assign(2 * patch.level_bound, {});
    with_totals(patch, [&](const auto& totals_of) { sum_by_level(patch, totals_of, count_lone); });
    // Look for the levels in use through their range or through the pixels, whichever is shorter.
    const bool by_range = patch.level_bound <= patch.kept.pixels();
    tones_.reset(0);
    for (Index n = 0; n < min(patch.level_bound, patch.kept.pixels()); ++n) {
      const Index level = by_range ? n : patch.levels[n];
      const auto [pixels, difference] = sums_[level];
      if (pixels) tones_.push({level + 1.0, pixels, difference});
      sums_[level] = {};
    }
    return tones_;
  }

 private:
  // Each offset brings two neighbours.
  static constexpr Index kMostOffsets = 15;
  static constexpr uint32_t kOneCounted = 1 << 22, kOneAlike = 1 << 27;

  struct NeighbourTotals {
    int32_t alike, count;
    double sum;
  };
  struct LevelSums {
    double pixels, difference;
  };

  static NeighbourTotals unpacked(uint32_t packed) {
    return {int32_t(packed / kOneAlike), int32_t(packed % kOneAlike / kOneCounted),
            double(int32_t(packed % kOneCounted))};
  }

  // Returns whether the offset found any pair.
  [[gnu::noinline]] bool add_neighbours(const Patch& patch, const Step& step, uint32_t tolerance,
                                        uint32_t* packed) {
    const Overlaps::List& list = overlaps_.of(patch, step);
    overlaps_.for_each(list, [=, levels = patch.levels](const Overlap overlap) {
      const Index here = overlap.here, there = overlap.there;
      const Lanes ours = load(levels + here), theirs = load(levels + there);
      // A difference below -tolerance wraps round, and is then far too large.
      const LaneMask alike = ours - theirs + tolerance <= 2 * tolerance;
      const Lanes one = (Lanes(alike) & kOneAlike) | kOneCounted, inside = Lanes(overlap.inside());
      store(packed + here, load(packed + here) + (inside & (one | theirs)));
      store(packed + there, load(packed + there) + (inside & (one | ours)));
    });
    return list.size() > 0;
  }

  void widen(uint32_t* packed) {
    pace_.for_each(wide_.size(), [=, wide = wide_.data()](Index i) {
      const auto [alike, count, sum] = unpacked(packed[i]);
      wide[i].alike += alike, wide[i].count += count, wide[i].sum += sum;
      packed[i] = 0;
    });
  }

  // Calls `body` with a function from a pixel to its totals.
  template <class Body>
  void with_totals(const Patch& patch, const Body& body) const {
    if (wide_.size()) return body([wide = wide_.data()](Index i) { return wide[i]; });
    body([packed = patch.room.neighbours](Index i) { return unpacked(packed[i]); });
  }

  template <class TotalsOf>
  void sum_by_level(const Patch& patch, const TotalsOf& totals_of, bool count_lone) {
    const double lone_weight = count_lone;
    const uint32_t* levels = patch.levels;
    LevelSums* __restrict sums = sums_.data();
    pace_.for_each_block(patch.kept.pixels(), [&](Index begin, Index end) {
      // The divisions have a loop of their own, which takes vectors.
      LevelSums each[Pace::kBlock];
      for (Index i = begin; i < end; ++i) {
        const double count = totals_of(i).count, sum = totals_of(i).sum;
        const double apart = __builtin_fabs(int32_t(levels[i]) * count - sum);
        each[i - begin] = {min(count + lone_weight, 1.0), apart / max(count, 1.0)};
      }
      for (Index i = begin; i < end; ++i) {
        sums[levels[i]].pixels += each[i - begin].pixels;
        sums[levels[i]].difference += each[i - begin].difference;
      }
    });
  }

  Pace& pace_;
  Overlaps& overlaps_;
  Buffer<NeighbourTotals> wide_;  // empty if the packed numbers suffice
  Buffer<LevelSums> sums_;        // by level; all zeros between calls
  Buffer<Tone> tones_;
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
