// Copying a mask from one order of memory to another, such as from Fortran's to C's.
//
// Read across its grain, a mask costs a cache line for each byte. Here it is transposed in squares
// of vectors, tile by tile, so that every line is used whole while it is in the cache.
#include "kernels/histograms/reorder_mask.hpp"

#include "core/parallel.hpp"
#include "core/simd.hpp"

namespace imkern {
namespace {

constexpr Index kSquare = kVectorBytes, kTile = 64;

// to[y * to_stride + x] = from[x * from_stride + y]
void transpose_tile(const uint8_t* from, Index from_stride, uint8_t* to, Index to_stride,
                    Index height, Index width) {
  // Strides that are powers of two put all of a tile's lines in one cache set. So each line is read
  // once and written once, by way of these.
  alignas(64) uint8_t columns[kTile][kTile], rows[kTile][kTile];
  const auto copy_line = [](uint8_t* line, const uint8_t* source, Index length) {
    length == kTile ? std::memcpy(line, source, kTile) : std::memcpy(line, source, length);
  };
  if (height < kTile || width < kTile) std::memset(columns, 0, sizeof columns);
  for (Index x = 0; x < width; ++x) copy_line(columns[x], from + x * from_stride, height);
  for (Index x = 0; x < width; x += kSquare) {
    for (Index y = 0; y < height; y += kSquare) {
      Vec<uint8_t> square[kSquare];
      unroll<kSquare>([&](auto i) { square[i] = load(&columns[x + i][y]); });
      transpose(square);
      unroll<kSquare>([&](auto i) { store(&rows[y + i][x], square[i]); });
    }
  }
  for (Index y = 0; y < height; ++y) copy_line(to + y * to_stride, rows[y], width);
}

}  // namespace

void reorder_mask(Context& context, const View& mask, int axis, const View& out) {
  const int last = mask.ndim - 1;
  const Chunks down{mask.shape[axis], kTile}, across{mask.shape[last], kTile};
  const Index planes = size(mask) / (down.total * across.total);
  parallel_for(context, planes * down.count(), 0.1 * size(mask), [&](Index task) {
    const Index band = task % down.count();
    const uint8_t* from = static_cast<const uint8_t*>(mask.data) + down.begin(band);
    uint8_t* to = static_cast<uint8_t*>(out.data) + down.begin(band) * out.strides[axis];
    Index plane = task / down.count();
    for (int other = last - 1; other >= 0; --other) {
      if (other == axis) continue;
      from += plane % mask.shape[other] * mask.strides[other];
      to += plane % mask.shape[other] * out.strides[other];
      plane /= mask.shape[other];
    }
    for (Index tile = 0; tile < across.count(); ++tile) {
      const Index x = across.begin(tile);
      transpose_tile(from + x * mask.strides[last], mask.strides[last], to + x, out.strides[axis],
                     down.size(band), across.size(tile));
    }
  });
}

}  // namespace imkern
