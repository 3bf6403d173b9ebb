// A reconstruction cut along its first axis, where nothing moves along that: a stack, or channels.
//
// A part has a canvas of its own, small enough to stay in the cache if one plane is. Many parts are
// shared among the threads, and the threads share each of a few.
#pragma once

#include "core/parallel.hpp"
#include "core/support.hpp"
#include "imkern/morphology.hpp"

namespace imkern {
namespace {

// As in morphology.hpp. With no seed, the values come from outside the mask and from its gaps.
struct Reconstruction {
  View seed, mask, valid, kept, footprint;
  Method method;
  View out;
};

// Whether the neighbours of a pixel in memory are those along the first axis, as in RGB.
inline bool first_axis_is_innermost(const View& view) {
  if (view.ndim < 2 || view.shape[0] < 2 || view.strides[0] == 0) return false;
  for (int axis = 1; axis < view.ndim; ++axis) {
    if (view.shape[axis] > 1 && abs(view.strides[axis]) < abs(view.strides[0])) return false;
  }
  return true;
}

class Part : public Reconstruction {
 public:
  // All of the problem, for all the threads.
  Part(Context& caller, const Reconstruction& whole) : Reconstruction(whole), context(caller) {
    channel = out;
    if (footprint.shape[0] == 1 && first_axis_is_innermost(out)) {
      channels = out.shape[0];
      channel = without_first_axis(out);
      footprint = without_first_axis(footprint);
    }
  }

  // The cost to give a parallel loop of this many nanoseconds. Nothing is worth no more threads.
  double cost(double nanoseconds) const { return alone ? 0 : nanoseconds; }

  // Calls `body(task, alone)` for tasks of about this cost each. Each gets one thread, unless they
  // are too few to keep the team busy and long enough to share.
  template <class Body>
  void share(Index tasks, double nanoseconds, const Body& body) const {
    constexpr double kLong = 1e6;
    const Index team = team_size(context, context.workers(), cost(tasks * nanoseconds));
    if (tasks % team == 0 || tasks >= 4 * team || (tasks > 1 && nanoseconds < kLong)) {
      parallel_for(context, tasks, cost(tasks * nanoseconds), [&](Index i) { body(i, true); });
    } else {
      for (Index i = 0; i < tasks; ++i) body(i, false);
    }
  }

  Context& context;
  bool alone = false;  // whether the part must make do with one thread
  // Interleaved channels are read and written together, but lie apart on the canvas. Otherwise
  // there is one "channel", which is the whole part.
  Index channels = 1;
  View channel;  // for its shape; `footprint` has as many axes

 private:
  static View without_first_axis(const View& view) {
    return {view.data, view.dtype, view.ndim - 1, view.shape + 1, view.strides + 1};
  }
};

// A rough time to reconstruct one byte of an image, in nanoseconds.
constexpr double kByteCost = 0.5;

template <class Body>
void for_each_part(Context& context, const Reconstruction& whole, const Body& body) {
  // Small planes go together, up to a size whose canvas fits in the second-level cache.
  // Interleaved channels go together too, to use all of each cache line.
  constexpr Index kPartBytes = 128 << 10, kInterleavedBytes = 128;
  const Part all(context, whole);
  const Index planes = whole.out.shape[0], item = itemsize(whole.out.dtype);
  const Index plane_bytes = size(whole.out) / planes * item;
  const Index most = max(kPartBytes / plane_bytes, all.channels > 1 ? kInterleavedBytes / item : 1);
  if (whole.footprint.shape[0] > 1 || whole.out.ndim == 1 || planes <= most) return body(all);

  const Chunks parts{planes, ceil_div(planes, ceil_div(planes, most))};
  all.share(parts.count(), kByteCost * parts.length * plane_bytes, [&](Index i, bool alone) {
    Index shape[kMaxDims];
    std::memcpy(shape, whole.out.shape, whole.out.ndim * sizeof(Index));
    shape[0] = parts.size(i);
    Reconstruction cut = whole;
    View* const images[] = {&cut.seed, &cut.mask, &cut.valid, &cut.kept, &cut.out};
    for (View* image : images) {
      if (!image->data) continue;
      image->data = static_cast<char*>(image->data) + parts.begin(i) * image->strides[0];
      image->shape = shape;
    }
    Part part(context, cut);
    part.alone = alone;
    body(part);
  });
}

}  // namespace
}  // namespace imkern
