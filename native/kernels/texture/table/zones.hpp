// Zones: connected sets of pixels of one level, found by union-find.
//
// Each pixel has a parent in its zone, which never comes after it. Vectors look for neighbours that
// have one level but two parents, and only those are joined, one at a time.
#pragma once

#include "kernels/texture/table/patch.hpp"

namespace imkern::IMKERN_ISA {
namespace {

class Zones {
 public:
  Zones(Pace& pace, Overlaps& overlaps) : pace_(pace), overlaps_(overlaps) {}

  // `offsets` lead to the neighbours that a pixel is connected with.
  [[gnu::noinline]] void find(const Patch& patch, const View& offsets) {
    pixels_ = patch.kept.pixels();
    uint32_t* parents = zone_of_.room_for(pixels_);
    pace_.for_each(pixels_, [=](Index i) { parents[i] = uint32_t(i); });
    for (Index o = 0; o < offsets.shape[0]; ++o) {
      const Step step(offsets, o);
      if (o == 0 && step.stays_in_row()) {
        join_along_rows(patch, step, parents);
      } else {
        join(patch, step, parents);
      }
    }
    number_zones(patch.levels, parents);
  }

  Index count() const { return count_; }
  const uint32_t* levels() const { return levels_.data(); }

  // The number of pixels in each zone. This and the next are valid until either is called again.
  const uint32_t* sizes() {
    uint32_t* sizes = measures_.filled(pace_, count_, 0);
    pace_.for_each(pixels_, [=, zone = zone_of_.data()](Index i) { ++sizes[zone[i]]; });
    return sizes;
  }

  // The least of each zone's pixels' values.
  const uint32_t* least_of(const uint32_t* values) {
    uint32_t* least = measures_.filled(pace_, count_, UINT32_MAX);
    pace_.for_each(pixels_, [=, zone = zone_of_.data()](Index i) {
      least[zone[i]] = min(least[zone[i]], values[i]);
    });
    return least;
  }

 private:
  // While no pixel has been joined to another row, a parent can simply be handed along.
  void join_along_rows(const Patch& patch, const Step& step, uint32_t* parents) {
    const uint32_t* levels = patch.levels;
    overlaps_.for_each(overlaps_.of(patch.kept, step), [=](const Overlap overlap) {
      uint32_t parent = parents[overlap.here];
      for (uint32_t there = overlap.there; there < overlap.there + overlap.length; ++there) {
        const uint32_t is_new = -uint32_t(levels[there] != levels[there - 1]);
        parents[there] = parent = max(parent, there & is_new);
      }
    });
  }

  [[gnu::noinline]] void join(const Patch& patch, const Step& step, uint32_t* parents) {
    constexpr uint64_t kOneBitOfEachLane = 0x1111'1111'1111'1111;
    const uint32_t* levels = patch.levels;
    overlaps_.for_each(overlaps_.of(patch.kept, step), [=](const Overlap overlap) {
      for_each_vector(overlap, [=](Index here, Index there, auto inside) {
        const auto apart = inside & (load(levels + here) == load(levels + there)) &
                           (load(parents + here) != load(parents + there));
        uint64_t bits = differing_bytes(apart, decltype(apart){}) & kOneBitOfEachLane;
        for (; bits; bits &= bits - 1) {
          const Index lane = __builtin_ctzll(bits) / sizeof(uint32_t);
          unite(parents, here + lane, there + lane);
        }
      });
    });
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
    uint32_t* zone_levels = levels_.room_for(pixels_);
    uint32_t count = 0;
    pace_.for_each(pixels_, [&](Index i) {
      const uint32_t parent = parents[i];
      zone_levels[count] = levels[i];
      parents[i] = count;
      parents[i] = parents[parent];
      count += parent == i;
    });
    count_ = count;
  }

  Pace& pace_;
  Overlaps& overlaps_;
  Index pixels_ = 0, count_ = 0;
  PerPixel zone_of_;
  PerPixel levels_, measures_;  // for each zone
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
