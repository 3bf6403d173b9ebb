// Zones: connected sets of pixels of one level, found by union-find.
//
// Each pixel has a parent in its zone, which never comes after it. At first that is the start of
// its run along the row. For each other direction, vectors look for neighbours that have one level
// but two parents, and only those are joined, one at a time.
#pragma once

#include "kernels/texture/table/runs.hpp"

namespace imkern::IMKERN_ISA {
namespace {

class Zones {
 public:
  Zones(Pace& pace, Overlaps& overlaps) : pace_(pace), overlaps_(overlaps) {}

  // `offsets` lead to the neighbours that a pixel is connected with.
  [[gnu::noinline]] void find(const Patch& patch, const View& offsets) {
    pixels_ = patch.kept.pixels();
    uint32_t* parents = zone_of_ = patch.room.zones;
    find_run_starts(pace_, patch, parents);
    for (Index o = 0; o < offsets.shape[0]; ++o) {
      const Step step(offsets, o);
      if (!step.stays_in_row()) join(patch, step, parents);
      const bool has_more_to_join = o + kOffsetsPerFlattening < offsets.shape[0];
      if ((o + 1) % kOffsetsPerFlattening == 0 && has_more_to_join) flatten(parents);
    }
    number_zones(patch.levels, parents);
  }

  Index count() const { return count_; }
  const uint32_t* levels() const { return levels_.data(); }

  // The number of pixels in each zone. This and the next are valid until either is called again.
  const uint32_t* sizes() {
    uint32_t* sizes = filled(pace_, measures_.data(), count_, 0);
    pace_.for_each(pixels_, [=, zone = zone_of_](Index i) { ++sizes[zone[i]]; });
    return sizes;
  }

  // The least of each zone's pixels' values.
  const uint32_t* least_of(const uint32_t* values) {
    uint32_t* least = filled(pace_, measures_.data(), count_, UINT32_MAX);
    pace_.for_each(pixels_, [=, zone = zone_of_](Index i) {
      least[zone[i]] = min(least[zone[i]], values[i]);
    });
    return least;
  }

 private:
  // Flattening costs a pass, and saves joins.
  static constexpr Index kOffsetsPerFlattening = 3;

  [[gnu::noinline]] void join(const Patch& patch, const Step& step, uint32_t* parents) {
    // The pairs to join wait in a list, so that the search for them has no branch to mistake.
    constexpr Index kMostWaiting = 256;
    uint32_t firsts[kMostWaiting + kWidth], seconds[kMostWaiting + kWidth];
    Index waiting = 0;
    const auto join_waiting = [&] {
      for (Index n = 0; n < waiting; ++n) unite(parents, firsts[n], seconds[n]);
      waiting = 0;
    };
    const uint32_t* levels = patch.levels;
    const Index slant = step.along[2];
    overlaps_.for_each(overlaps_.of(patch, step), [&](const Overlap overlap) {
      const uint32_t here = overlap.here, there = overlap.there;
      const Lanes above = load(levels + here), below = load(levels + there);
      const LaneMask alike = overlap.inside() & (above == below);
      const Lanes ours = load(parents + here), theirs = load(parents + there);
      // A neighbour that is its own parent is joined at once.
      const LaneMask is_root = theirs == lane_numbers() + there;
      store(parents + there, alike & is_root ? ours : theirs);
      const LaneMask is_new =
          ~is_root & (ours != theirs) & ~implied(above, below, slant, overlap.inside());
      store_chosen(firsts + waiting, ours, alike & is_new);
      waiting += store_chosen(seconds + waiting, theirs, alike & is_new);
      if (waiting >= kMostWaiting) join_waiting();
    });
    join_waiting();
  }

  // The lanes whose two pixels, if they are alike, need no join, since other pairs link them. With
  // x for the pair, that is so wherever the pixels marked o have its level too:
  //
  //   straight    slanting, by way of either corner
  //   o x         x .    x o
  //   o x         o x    . x
  static LaneMask implied(Lanes above, Lanes below, Index slant, LaneMask inside) {
    constexpr int kLane = sizeof(uint32_t);
    // A zero is shifted in, so the levels are compared as from 1.
    const auto as_left = [](Lanes levels) { return levels + 1 == shift_lanes<kLane>(levels + 1); };
    if (slant == 0) return as_left(above) & as_left(below);
    const Lanes right = slant > 0 ? below : above, left = slant > 0 ? above : below;
    return as_left(right) | shift_lanes<-kLane>(as_left(left) & inside);
  }

  // Makes each pixel's root its parent, so that fewer neighbours seem to be apart.
  [[gnu::noinline]] void flatten(uint32_t* parents) {
    pace_.for_each(pixels_, [=](Index i) { parents[i] = parents[parents[i]]; });
  }

  static void unite(uint32_t* parents, Index a, Index b) {
    const uint32_t a_root = root_of(parents, a), b_root = root_of(parents, b);
    parents[a] = parents[b] = parents[max(a_root, b_root)] = min(a_root, b_root);
  }

  // It halves the path on the way.
  static uint32_t root_of(uint32_t* parents, Index pixel) {
    uint32_t at = parents[parents[pixel]];
    while (parents[at] != at) at = parents[at] = parents[parents[at]];
    return at;
  }

  // Replaces each pixel's parent with the number of its zone, which the parent has already.
  void number_zones(const uint32_t* levels, uint32_t* parents) {
    levels_.reset(pixels_ + kWidth);
    uint32_t* zone_levels = levels_.data();
    uint32_t count = 0;
    pace_.for_each(pixels_, [&](Index i) {
      const uint32_t parent = parents[i];
      zone_levels[count] = levels[i];
      parents[i] = count;
      parents[i] = parents[parent];
      count += parent == i;
    });
    count_ = count;
    measures_.reset(count_ + kWidth);
  }

  Pace& pace_;
  Overlaps& overlaps_;
  Index pixels_ = 0, count_ = 0;
  uint32_t* zone_of_ = nullptr;         // for each pixel
  Buffer<uint32_t> levels_, measures_;  // for each zone
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
