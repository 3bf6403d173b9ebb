// The 16×4×4 HSV histogram, with every bin decided by comparing 16-bit integers.
#include "core/reader.hpp"
#include "core/simd.hpp"
#include "kernels/common/counting.hpp"
#include "kernels/histograms/declarations.hpp"

namespace imkern::IMKERN_ISA {
namespace {

constexpr Index kBlock = 2048;
using Words = Vec<int16_t>;

// Hue is measured from red the shorter way round, less 90°: times the chroma, that fits 16 bits.
// These are the edges met on the way through green, and on the way through magenta.
constexpr int16_t kGreenward[] = {15, 25, 45, 55, 80, 108, 140, 165};
constexpr int16_t kMagentaward[] = {360 - 345, 360 - 330, 360 - 316, 360 - 290,
                                    360 - 275, 360 - 255, 360 - 220, 360 - 190};

// A true comparison is -1 in its lane, hence the subtractions.
Words bin_of(Words red, Words green, Words blue) {
  const Words near = max(green, blue), far = min(green, blue);
  const Words top = max(red, near), chroma = top - min(red, far);
  const Words hue = red >= near ? 60 * (near - far) - 90 * chroma : 60 * (far - red) + 30 * chroma;
  // An edge belongs to the bin below it, which on the way through magenta is the farther one.
  const Words magentaward = blue > green;
  Words passed{};
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) {
    const Words edge =
        magentaward ? splat<int16_t>(kMagentaward[i] - 90) : splat<int16_t>(kGreenward[i] - 90);
    passed -= hue - magentaward > edge * chroma;
  }
  const Words hue_bin = magentaward ? (16 - passed) & 15 : passed;
  const Words saturation =
      (20 * chroma > 3 * top) + (5 * chroma > 2 * top) + (4 * chroma > 3 * top);
  const Words value = (top > 255 * 3 / 20) + (top > 255 * 2 / 5) + (top > 255 * 3 / 4);
  return 16 * hue_bin - 4 * saturation - value;
}

void encode(const uint8_t* __restrict rgb, Index count, uint8_t* __restrict codes) {
  constexpr Index kStep = kLanes<int16_t>;
  alignas(64) int16_t red[kBlock + kStep], green[kBlock + kStep], blue[kBlock + kStep];
  for (Index i = 0; i < count; ++i) {
    red[i] = rgb[3 * i];
    green[i] = rgb[3 * i + 1];
    blue[i] = rgb[3 * i + 2];
  }
  for (Index i = count; i < count + kStep; ++i) red[i] = green[i] = blue[i] = 0;
  for (Index i = 0; i < count; i += kStep) {
    store(red + i, bin_of(load(red + i), load(green + i), load(blue + i)));
  }
  for (Index i = 0; i < count; ++i) codes[i] = uint8_t(red[i]);
}

}  // namespace

void hsv_histogram(Context& context, const View& rgb, const View& mask, const View& out) {
  const Chunks chunks{size(rgb) / 3, 16 * kBlock};
  parallel_region(context, chunks.count(), 0.6 * chunks.total, [&](Tasks& tasks) {
    RawReader<uint8_t> pixels(rgb, 3 * kBlock);
    MaskReader masks(mask, kBlock);
    int64_t counts[256] = {};
    Counter<uint8_t> counter(256);
    counter.start(counts);
    for (Index chunk; tasks.next(chunk);) {
      for (Index start = chunks.begin(chunk); start < chunks.end(chunk); start += kBlock) {
        const Index count = min(kBlock, chunks.total - start);
        encode(pixels.read(3 * start, 3 * count), count, counter.extend(count));
        counter.filter(masks.read(start, count), count);
      }
    }
    counter.finish();
    const Tasks::Lock lock(tasks);
    for (int bin = 0; bin < 256; ++bin) static_cast<int64_t*>(out.data)[bin] += counts[bin];
  });
}

}  // namespace imkern::IMKERN_ISA
