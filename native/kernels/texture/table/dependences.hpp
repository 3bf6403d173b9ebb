// Dependence counts: how many pixels of a neighbourhood have nearly the level of its centre.
#pragma once

#include "kernels/texture/table/patch.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// Adds 1 to the counts of both pixels of each pair at an offset whose levels are close enough.
[[gnu::noinline]] inline void add_dependences(const Patch& patch, const Step& step,
                                              uint32_t tolerance, Overlaps& overlaps,
                                              uint32_t* counts) {
  const uint32_t* levels = patch.levels;
  overlaps.for_each(overlaps.of(patch.kept, step), [=](const Overlap overlap) {
    for_each_vector(overlap, [=](Index here, Index there, auto inside) {
      // A difference below -tolerance wraps round, and is then far too large.
      const Lanes shifted = load(levels + here) - load(levels + there) + tolerance;
      const Lanes one_if_close = Lanes(inside & (shifted <= 2 * tolerance)) & 1;
      store(counts + here, load(counts + here) + one_if_close);
      store(counts + there, load(counts + there) + one_if_close);
    });
  });
}

}  // namespace
}  // namespace imkern::IMKERN_ISA
