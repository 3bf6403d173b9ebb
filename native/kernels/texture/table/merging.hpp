// Finding where a region's stretches meet their own shifted copies.
#pragma once

#include "imkern/texture_table.hpp"
#include "kernels/texture/table/pace.hpp"

namespace imkern {
namespace {

// One of a list of offsets, as (planes, rows, columns).
struct Step {
  explicit Step(const int64_t steps[3]) : along{steps[0], steps[1], steps[2]} {}
  Step(const View& offsets, Index number)
      : Step(static_cast<const int64_t*>(offsets.data) + 3 * number) {}

  bool stays_in_row() const { return along[0] == 0 && along[1] == 0; }
  bool is_adjacent() const { return max(abs(along[0]), max(abs(along[1]), abs(along[2]))) == 1; }
  bool is_along_an_axis() const { return abs(along[0]) + abs(along[1]) + abs(along[2]) == 1; }
  bool fits(const Index sides[3]) const {
    return abs(along[0]) < sides[0] && abs(along[1]) < sides[1] && abs(along[2]) < sides[2];
  }

  // What a step that fits adds to a place.
  Index shift(const Places& places) const {
    return along[0] * (Index(1) << places.plane_shift) + along[1] * (Index(1) << places.row_shift) +
           along[2];
  }

  int64_t along[3];
};

struct Position {
  Position(Index place, const Places& places)
      : plane(place >> places.plane_shift),
        row((place - (plane << places.plane_shift)) >> places.row_shift),
        column(place & ((Index(1) << places.row_shift) - 1)) {}

  Index plane, row, column;
};

// Merges two ascending lists of things that have a `place` and a `length`, the first of them moved
// by `shift`. Calls `body(a, into_a, b, into_b, length)` for the pixels that a and b then have in
// common, which start so far into each.
template <class Item, class Body>
[[gnu::always_inline]] inline void merge_stretches(Pace& pace, const Item* a, const Item* a_end,
                                                   const Item* b, const Item* b_end, Index shift,
                                                   const Body& body) {
  pace.for_each(a_end - a, [&](Index n) {
    const Index a_start = a[n].place + shift, a_stop = a_start + a[n].length;
    while (b < b_end && b->place + b->length <= a_start) ++b;
    for (const Item* met = b; met < b_end && met->place < a_stop; ++met) {
      const Index start = max(a_start, met->place), stop = min(a_stop, met->place + met->length);
      body(a[n], start - a_start, *met, start - met->place, stop - start);
    }
  });
}

}  // namespace
}  // namespace imkern
