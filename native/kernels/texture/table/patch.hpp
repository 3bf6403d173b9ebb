// A region's pixels, packed end to end.
#pragma once

#include "imkern/texture_table.hpp"
#include "kernels/texture/table/lanes.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// A stretch, and where its pixels are packed.
struct Span {
  Index place;
  uint32_t first, length;
};

// The spans of a region, or of one of its slices. Its pixels are numbered from 0.
struct Shape {
  const Span* spans;
  Index count;

  Index first() const { return count ? spans[0].first : 0; }
  Index pixels() const {
    return count ? spans[count - 1].first + spans[count - 1].length - first() : 0;
  }
};

// Arrays for the families to work in. Like the levels, each has a number for every pixel of the
// region, and room for a vector that hangs over the end.
struct Room {
  uint32_t *spare, *zones, *distances, *neighbours;
};

// What a family measures: a region, or one of its slices.
struct Patch {
  Shape kept;
  Shape whole;             // before any pixel was dropped
  const uint32_t* levels;  // of the pixels that were kept, from 0
  Index level_bound;       // the region's greatest level, plus 1
  Index extent;            // the longest side of the region's box
  Room room;
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
