// Co-occurrences: the levels at the two ends of every overlap.
#pragma once

#include "kernels/texture/table/matrix_counter.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// Counts a patch's pairs at one offset. For a folded matrix, i is the higher level of each.
[[gnu::noinline]] inline void count_pairs(const Patch& patch, const Step& step, bool folded,
                                          Overlaps& overlaps, MatrixCounter& counter) {
  // Overlaps are short, so their pairs are gathered into blocks.
  constexpr Index kRoom = Pace::kBlock + Stretch::kLongest + kWidth;
  alignas(64) uint32_t i[kRoom], j[kRoom];
  Index gathered = 0;
  const uint32_t* levels = patch.levels;
  for (const Overlap overlap : overlaps.of(patch.kept, step)) {
    const Index to_block = gathered - overlap.here;
    for_each_vector(overlap, [&](Index here, Index there, auto) {
      const Lanes first = load(levels + here), second = load(levels + there);
      store(i + (here + to_block), folded ? max(first, second) : first);
      store(j + (here + to_block), folded ? min(first, second) : second);
    });
    if ((gathered += overlap.length) < Pace::kBlock) continue;
    counter.count(i, j, gathered);
    gathered = 0;
  }
  counter.count(i, j, gathered);
}

}  // namespace
}  // namespace imkern::IMKERN_ISA
