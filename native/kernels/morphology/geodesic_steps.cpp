// A given number of synchronous geodesic steps.
#include "core/isa.hpp"
#include "kernels/morphology/canvas.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// Returns whether anything changed.
template <class Key>
bool take_step(Context& context, const Canvas<Key>& canvas, const Key* from, const Key* limits,
               Key* to) {
  const Index moves = canvas.moves.size() + 1;
  const Chunks chunks{canvas.lines * canvas.stride, ceil_div(32768, moves) * kLanes<Key>};
  Buffer<bool> changed(chunks.count());
  parallel_for(context, chunks.count(), 0.4 * moves * chunks.total / kLanes<Key>, [&](Index chunk) {
    Vec<Key> difference{};
    for (Index at = chunks.begin(chunk), end = chunks.end(chunk); at < end; at += kLanes<Key>) {
      const Vec<Key> next = canvas.step(from + at, load(limits + at));
      difference |= next ^ load(from + at);
      store(to + at, next);
    }
    changed[chunk] = any(difference);
  });
  return std::memchr(changed.data(), true, changed.size());
}

}  // namespace

void geodesic_steps(Context& context, const View& seed, const View& mask, const View& valid,
                    const View& kept, const View& footprint, Method method, Index steps,
                    const View& out) {
  visit_width(seed.dtype, [&](auto zero) {
    using Key = decltype(zero);
    const Canvas<Key> canvas(kept, footprint, method);
    const typename Canvas<Key>::Layer first(canvas), second(canvas), limits(canvas);
    Key *current = first.keys, *next = second.keys;
    canvas.import(context, seed, mask, valid, current, limits.keys);
    for (Index step = 0; step < steps && take_step(context, canvas, current, limits.keys, next);
         ++step) {
      swap(current, next);
    }
    canvas.export_to(context, current, valid, out);
  });
}

}  // namespace imkern::IMKERN_ISA
