// Grey-tone differences: how far each pixel's level is from the mean level of its neighbours.
//
// A pixel's neighbours are summed and counted at once, in the two parts of one number:
//
//   | their count: 8 bits | the sum of their levels: 24 bits |
#pragma once

#include "kernels/texture/table/formulas.hpp"
#include "kernels/texture/table/patch.hpp"

namespace imkern::IMKERN_ISA {
namespace {

class ToneDifferences {
 public:
  ToneDifferences(Pace& pace, Overlaps& overlaps) : pace_(pace), overlaps_(overlaps) {}

  // Lists the levels of the pixels that have a neighbour.
  [[gnu::noinline]] const Buffer<Tone>& find(const Patch& patch, const View& offsets) {
    const Index pixels = patch.kept.pixels(), count = offsets.shape[0];
    uint32_t* packed = packed_.filled(pace_, pixels, 0);
    const bool is_wide = count > kMostOffsets;
    if (is_wide) {
      wide_.reset(pixels);
      pace_.for_each(pixels, [&](Index i) { wide_[i] = {}; });
    }
    for (Index o = 0; o < count; ++o) {
      add_neighbours(patch, Step(offsets, o), packed);
      if (is_wide && ((o + 1) % kMostOffsets == 0 || o + 1 == count)) unpack(pixels, packed);
    }
    if (is_wide) return by_level(patch, [wide = wide_.data()](Index i) { return wide[i]; });
    return by_level(patch, [=](Index i) { return unpacked(packed[i]); });
  }

 private:
  // Each offset brings two neighbours, and the count holds 255.
  static constexpr Index kSumBits = 24, kMostOffsets = 127;
  static constexpr uint32_t kOneNeighbour = 1 << kSumBits;

  struct Neighbours {
    double count, sum;
  };

  static Neighbours unpacked(uint32_t packed) {
    return {double(int32_t(packed >> kSumBits)), double(int32_t(packed % kOneNeighbour))};
  }

  [[gnu::noinline]] void add_neighbours(const Patch& patch, const Step& step, uint32_t* packed) {
    const uint32_t* levels = patch.levels;
    overlaps_.for_each(overlaps_.of(patch.kept, step), [=](const Overlap overlap) {
      for_each_vector(overlap, [=](Index here, Index there, auto inside) {
        const auto add = [=](Index to, Index from) {
          store(packed + to,
                load(packed + to) + (Lanes(inside) & (load(levels + from) | kOneNeighbour)));
        };
        add(here, there);
        add(there, here);
      });
    });
  }

  // Makes room for more neighbours.
  void unpack(Index pixels, uint32_t* packed) {
    pace_.for_each(pixels, [=, wide = wide_.data()](Index i) {
      const auto [count, sum] = unpacked(packed[i]);
      wide[i].count += count, wide[i].sum += sum;
      packed[i] = 0;
    });
  }

  template <class NeighboursOf>
  const Buffer<Tone>& by_level(const Patch& patch, const NeighboursOf& neighbours_of) {
    if (sums_.size() < patch.level_bound) sums_.assign(2 * patch.level_bound, {});
    const uint32_t* levels = patch.levels;
    Sums* __restrict sums = sums_.data();
    pace_.for_each_block(patch.kept.pixels(), [&](Index begin, Index end) {
      double counted[Pace::kBlock], difference[Pace::kBlock];
      for (Index i = begin; i < end; ++i) {
        const auto [count, sum] = neighbours_of(i);
        counted[i - begin] = min(count, 1.0);
        difference[i - begin] = __builtin_fabs(int32_t(levels[i]) * count - sum) / max(count, 1.0);
      }
      for (Index i = begin; i < end; ++i) {
        sums[levels[i]].pixels += counted[i - begin];
        sums[levels[i]].difference += difference[i - begin];
      }
    });

    // Look for the levels in use through their range or through the pixels, whichever is fewer.
    const bool by_range = patch.level_bound <= patch.kept.pixels();
    tones_.reset(0);
    for (Index n = 0; n < min(patch.level_bound, patch.kept.pixels()); ++n) {
      const Index level = by_range ? n : levels[n];
      if (sums[level].pixels)
        tones_.push({level + 1.0, sums[level].pixels, sums[level].difference});
      sums[level] = {};
    }
    return tones_;
  }

  struct Sums {
    double pixels, difference;
  };

  Pace& pace_;
  Overlaps& overlaps_;
  PerPixel packed_;
  Buffer<Neighbours> wide_;
  Buffer<Sums> sums_;  // by level; all zeros between calls
  Buffer<Tone> tones_;
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
