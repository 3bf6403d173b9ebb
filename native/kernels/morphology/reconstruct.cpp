// Morphological reconstruction, for any footprint and number of dimensions.
//
// Each part of the problem (parts.hpp) is copied to a canvas, flooded there (flood.hpp) and copied
// out. The canvas holds bits if the images are binary (bit_canvas.hpp), and else keys (canvas.hpp).
#include "kernels/morphology/bit_canvas.hpp"
#include "kernels/morphology/canvas.hpp"
#include "kernels/morphology/declarations.hpp"
#include "kernels/morphology/flood.hpp"

namespace imkern::IMKERN_ISA {
namespace {

template <class Canvas>
void flood_channels(const Part& part, const Canvas& canvas) {
  part.share(part.channels, Flood<Canvas>::cost(canvas), [&](Index channel, bool alone) {
    Flood<Canvas>(part.context, canvas, channel).run(alone);
  });
}

template <class Key>
[[gnu::noinline]] bool reconstruct_bits(const Part& part, const Grid& grid) {
  if (!BitCanvas::serves(grid)) return false;
  BitCanvas canvas(part, grid);
  if (!canvas.import<Key>()) return false;
  flood_channels(part, canvas);
  canvas.export_values<Key>();
  return true;
}

template <class Key, Index kVectors>
[[gnu::noinline]] void reconstruct_keys(const Part& part, const Grid& grid) {
  const Canvas<Key, kVectors> canvas(part, grid);
  flood_channels(part, canvas);
  canvas.export_values();
}

// A step waits on the last one and on mispredicted branches for longer than it computes, so a line
// of several vectors takes little longer than one. More than four would not fit in the registers.
template <class Key>
constexpr Index kWideVectors = sizeof(Key) == 1 && kVectorBytes == 64 ? 2 : 4;

// Whether lines of several vectors would waste no more than a quarter of a row.
template <class Key>
bool suits_wide_lines(const Grid& grid) {
  return grid.usual && 4 * round_up(grid.width, kWideVectors<Key> * kLanes<Key>) <= 5 * grid.width;
}

void solve(Context& context, const Reconstruction& whole) {
  for_each_part(context, whole, [](const Part& part) {
    const Grid grid(part.channel, part.footprint);
    visit_width(part.out.dtype, [&](auto zero) {
      using Key = decltype(zero);
      if (reconstruct_bits<Key>(part, grid)) return;
      if (suits_wide_lines<Key>(grid)) return reconstruct_keys<Key, kWideVectors<Key>>(part, grid);
      reconstruct_keys<Key, 1>(part, grid);
    });
  });
}

}  // namespace

void reconstruct(Context& context, const View& seed, const View& mask, const View& valid,
                 const View& kept, const View& footprint, Method method, const View& out) {
  solve(context, {seed, mask, valid, kept, footprint, method, out});
}

void fill_holes(Context& context, const View& image, const View& valid, const View& footprint,
                const View& out) {
  solve(context, {View{}, image, valid, image, footprint, Method::Erosion, out});
}

}  // namespace imkern::IMKERN_ISA
