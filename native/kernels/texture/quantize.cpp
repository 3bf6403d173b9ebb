// Values to grey levels.
#include "core/reader.hpp"
#include "kernels/common/binning.hpp"
#include "kernels/texture/declarations.hpp"

namespace imkern::IMKERN_ISA {
namespace {

constexpr Index kBlock = 2048;

// `level_of(values, count, levels)` gives each value's level, or -1 for NaN.
template <class T, class LevelOf>
void map_levels(Context& context, const View& image, const View& mask, int first, const View& out,
                const LevelOf& level_of) {
  const Chunks chunks{size(image), 16 * kBlock};
  parallel_region(context, chunks.count(), 0.4 * chunks.total, [&](Tasks& tasks) {
    Reader<T> source(image, kBlock);
    MaskReader masks(mask, kBlock);
    alignas(64) int32_t levels[kBlock];
    for (Index chunk; tasks.next(chunk);) {
      for (Index start = chunks.begin(chunk); start < chunks.end(chunk); start += kBlock) {
        const Index count = min(kBlock, chunks.total - start);
        level_of(source.read(start, count), count, levels);
        if (const uint8_t* used = masks.read(start, count)) {
          for (Index i = 0; i < count; ++i) levels[i] &= -int32_t(used[i] != 0);
        }
        const auto narrow = [&](auto* target) {
          int32_t signs = 0;
          for (Index i = 0, n = count, lowest = first; i < n; ++i) {
            signs |= levels[i];
            target[i] = levels[i] + int32_t(lowest);
          }
          if (signs < 0) fail("image holds NaN, which has no grey level; leave it out with mask=");
        };
        if (out.dtype == DType::U8) narrow(static_cast<uint8_t*>(out.data) + start);
        if (out.dtype == DType::U16) narrow(static_cast<uint16_t*>(out.data) + start);
        if (out.dtype == DType::U32) narrow(static_cast<uint32_t*>(out.data) + start);
      }
    }
  });
}

template <class T>
void digitize_as(Context& context, const View& image, const View& mask, const View& edges,
                 int first, const View& out) {
  Binner<T> binner;
  binner.set_edges(edges);
  map_levels<T>(
      context, image, mask, first, out,
      [&](const T* values, Index count, int32_t* levels) { binner.find(values, count, levels); });
}

}  // namespace

void grade(Context& context, const View& image, const View& mask, const Scale& scale, int first,
           const View& out) {
  const auto level_of = [&scale](const double* x, Index count, int32_t* level) {
    const auto [low, steps, span, top] = scale;
    for (Index i = 0; i < count; ++i) {
      const double scaled = clamp((x[i] - low) * steps / span, 0.0, top);
      level[i] = int32_t(x[i] == x[i] ? scaled : -1.0);
    }
  };
  map_levels<double>(context, image, mask, first, out, level_of);
}

void quantize(Context& context, const View& image, const View& mask, double low, double high,
              int levels, const View& out) {
  grade(context, image, mask, {low, double(levels), high - low, levels - 1.0}, /*first=*/0, out);
}

void digitize(Context& context, const View& image, const View& mask, const View& edges, int first,
              const View& out) {
  const auto in_fitting_type = fits_float(image.dtype) ? digitize_as<float> : digitize_as<double>;
  in_fitting_type(context, image, mask, edges, first, out);
}

}  // namespace imkern::IMKERN_ISA
