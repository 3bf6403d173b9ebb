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
  alignas(64) uint32_t codes[Pace::kBlock];
  const MatrixCounter::Coder code = counter.coder();
  Index gathered = 0;
  const uint32_t* levels = patch.levels;
  for (const auto [here, there, length] : overlaps.of(patch, step)) {
    const Lanes first = load(levels + here), second = load(levels + there);
    store(codes + gathered,
          folded ? code(max(first, second), min(first, second)) : code(first, second));
    if ((gathered += min<Index>(length, kWidth)) + kWidth <= Pace::kBlock) continue;
    counter.count(codes, gathered);
    gathered = 0;
  }
  counter.count(codes, gathered);
}

}  // namespace
}  // namespace imkern::IMKERN_ISA
