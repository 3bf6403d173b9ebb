// Where the pairs of pixels at an offset lie.
#pragma once

#include "core/support.hpp"
#include "imkern/texture.hpp"

namespace imkern {
namespace {

// The pixels begin..end-1 along each of (planes, rows, columns).
struct Box {
  Index begin[3], end[3];

  Index length(int axis) const { return max<Index>(0, end[axis] - begin[axis]); }
  Index size() const { return length(0) * length(1) * length(2); }

  Box intersect(Box other) const {
    for (int axis = 0; axis < 3; ++axis) {
      other.begin[axis] = max(begin[axis], other.begin[axis]);
      other.end[axis] = min(end[axis], other.end[axis]);
    }
    return other;
  }

  // Calls `body(Box)` for pieces that make up this box less one that is inside it, or empty.
  template <class Body>
  void for_each_slab_outside(const Box& inner, const Body& body) const {
    if (inner.size() == 0) return body(*this);
    Box rest = *this;
    for (int axis = 0; axis < 3; ++axis) {
      Box before = rest, after = rest;
      before.end[axis] = rest.begin[axis] = inner.begin[axis];
      after.begin[axis] = rest.end[axis] = inner.end[axis];
      body(before);
      body(after);
    }
  }
};

inline Box whole(const Texture& texture) {
  const Index* shape = texture.image.shape;
  return {{0, 0, 0}, {shape[0], shape[1], shape[2]}};
}

inline Index flat_index(const Texture& texture, Index plane, Index row, Index column) {
  return (plane * texture.image.shape[1] + row) * texture.image.shape[2] + column;
}

struct Offset {
  const int64_t* steps;
  Index flat;

  Offset(const Texture& texture, Index number)
      : steps(static_cast<const int64_t*>(texture.offsets.data) + 3 * number),
        flat(flat_index(texture, steps[0], steps[1], steps[2])) {}

  // The first pixels of the pairs that lie wholly in `box`.
  Box anchors(Box box) const {
    for (int axis = 0; axis < 3; ++axis) {
      (steps[axis] < 0 ? box.begin : box.end)[axis] -= steps[axis];
    }
    return box;
  }
};

constexpr Index kLongestRun = 4096;

// Calls `body(flat index, count)` for pixels first..last-1 of a box, give or take a run: each row
// is cut into the fewest runs of at most kLongestRun, all about as long, and no run is split.
template <class Body>
void for_each_run(const Texture& texture, const Box& box, Index first, Index last,
                  const Body& body) {
  last = min(last, box.size());
  if (first >= last) return;
  const Index width = box.length(2), height = box.length(1), runs = ceil_div(width, kLongestRun);
  const auto cut = [=](Index run) { return run * (width / runs) + min(run, width % runs); };
  const auto run_at = [=](Index pixel) {
    return pixel / width * runs + pixel % width * runs / width;
  };
  const Index from = run_at(first);
  Index run = from % runs, y = from / runs % height, z = from / runs / height;
  for (Index left = run_at(last) - from; left > 0; --left) {
    const Index x = runs == 1 ? 0 : cut(run), count = runs == 1 ? width : cut(run + 1) - x;
    body(flat_index(texture, box.begin[0] + z, box.begin[1] + y, box.begin[2] + x), count);
    if (++run < runs) continue;
    run = 0;
    if (++y == height) y = 0, ++z;
  }
}

// Calls `body` with a pointer to the grey levels.
template <class Body>
void visit_levels(const Texture& texture, const Body& body) {
  if (texture.image.dtype == DType::U8)
    return body(static_cast<const uint8_t*>(texture.image.data));
  body(static_cast<const uint16_t*>(texture.image.data));
}

}  // namespace
}  // namespace imkern
