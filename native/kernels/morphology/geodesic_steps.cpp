// A given number of synchronous geodesic steps.
#include "kernels/morphology/canvas.hpp"
#include "kernels/morphology/declarations.hpp"

namespace imkern {
namespace {

// Each step goes from the canvas's values to a spare copy of them, and the two then change places.
template <class Key, Index kVectors>
void Canvas<Key, kVectors>::take_steps(Index steps) {
  if (steps == 0) return;
  spare_.reset(storage_.size());
  const Chunks pieces{storage_.size(), 1 << 20};
  parallel_for(part_.context, pieces.count(), part_.cost(kCopyCost * pieces.total), [&](Index i) {
    std::memcpy(&spare_[pieces.begin(i)], &storage_[pieces.begin(i)], pieces.size(i) * sizeof(Key));
  });
  Key* next_origin = &spare_[margin_];

  const Index moves = grid.moves.size() + 1;
  const Chunks tile_rows{grid.lines, kTileLines};
  const Index channel_tiles = tile_rows.count() * columns;
  const Chunks tasks{part_.channels * channel_tiles, ceil_div(512, moves)};
  const double cost = part_.cost(0.4 * moves * part_.channels * grid.lines * columns);
  const Buffer<bool> changed(tasks.count());
  for (Index step = 0; step < steps; ++step) {
    parallel_for(part_.context, tasks.count(), cost, [&](Index task) {
      bool any_differs = false;
      for (Index i = tasks.begin(task); i < tasks.end(task); ++i) {
        const Index channel = i / channel_tiles, within = i % channel_tiles;
        const Index row = within % tile_rows.count(), column = within / tile_rows.count();
        const Tile tile(*this, channel, tile_rows.begin(row), column);
        const Key* from = values(channel, tile_rows.begin(row), column);
        Key* to = next_origin + (from - origin_);
        for (Index line = 0, end = tile_rows.size(row), stride = line_stride_; line < end; ++line) {
          const Line next = tile.stepped(line);
          any_differs |= next.differs_from(Line::at(from + line * stride));
          next.store_at(to + line * stride);
        }
      }
      changed[task] = any_differs;
    });
    swap(origin_, next_origin);
    if (!std::memchr(changed.data(), true, changed.size())) return;
  }
}

}  // namespace

void IMKERN_ISA::geodesic_steps(Context& context, const View& seed, const View& mask,
                                const View& valid, const View& kept, const View& footprint,
                                Method method, Index steps, const View& out) {
  for_each_part(context, {seed, mask, valid, kept, footprint, method, out}, [&](const Part& part) {
    const Grid grid(part.channel, part.footprint);
    visit_width(out.dtype, [&](auto zero) {
      using Key = decltype(zero);
      Canvas<Key, 1> canvas(part, grid);
      canvas.take_steps(steps);
      canvas.export_values();
    });
  });
}

}  // namespace imkern
