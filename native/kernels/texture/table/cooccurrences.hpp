// Co-occurrences: the levels at the two ends of every overlap.
#pragma once

#include "kernels/texture/table/matrix_counter.hpp"
#include "kernels/texture/table/overlaps.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// Counts a patch's pairs at one offset. For a folded matrix, i is the higher level of each.
[[gnu::noinline]] inline void count_pairs(const Patch& patch, const Step& step, bool folded,
                                          Overlaps& overlaps, MatrixCounter& counter) {
  // Overlaps are short, so their pairs are gathered into blocks.
  alignas(64) uint32_t i[Pace::kBlock], j[Pace::kBlock];
  Index gathered = 0;
  const uint32_t* levels = patch.levels;
  for (const auto [here, there, length] : overlaps.of(patch, step)) {
    const Lanes first = load(levels + here), second = load(levels + there);
    store(i + gathered, folded ? max(first, second) : first);
    store(j + gathered, folded ? min(first, second) : second);
    if ((gathered += min<Index>(length, kWidth)) + kWidth <= Pace::kBlock) continue;
    counter.count(i, j, gathered);
    gathered = 0;
  }
  counter.count(i, j, gathered);
}

}  // namespace
}  // namespace imkern::IMKERN_ISA
