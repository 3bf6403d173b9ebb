#include "imkern/imkern.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "embed/arguments.hpp"
#include "imkern/kernels.hpp"

namespace imkern {
namespace {

using namespace api;

void check_grey_levels(Context& context, const View& image, const View& mask, Index levels) {
  if (is_bytes(image) && levels >= 256) return;
  Scratch ends(image.dtype, {2});
  if (!active_kernels().extrema(context, image, mask, ends.view())) return;
  const std::vector<double> range = to_doubles(ends.view());
  require(range[0] >= 0 && range[1] < levels,
          "image must hold grey levels from 0 to levels - 1; quantise it, or use more levels");
}

// A 2-D or 3-D array of small integers as the contiguous volume that a Texture holds. It is copied
// only if it must be.
class Volume {
 public:
  Volume(Context& context, const View& values, DType dtype) : data_(values.data), dtype_(dtype) {
    std::copy_n(values.shape, values.ndim, shape_ + 3 - values.ndim);
    strides_[2] = itemsize(dtype);
    for (int axis = 1; axis >= 0; --axis) strides_[axis] = strides_[axis + 1] * shape_[axis + 1];
    if (!data_ || (values.dtype == dtype && is_contiguous(values))) return;
    const View copy = copy_.emplace(dtype, std::vector<Index>(shape_, shape_ + 3)).view();
    const int levels = dtype == DType::U16 ? 65536 : 256;
    active_kernels().quantize(context, values, View{}, 0, levels, levels,
                              {copy.data, levels > 256 ? dtype : DType::U8, 3, shape_, strides_});
    data_ = copy.data;
  }

  View view() const { return {data_, dtype_, 3, shape_, strides_}; }

 private:
  void* data_;
  DType dtype_;
  Index shape_[3] = {1, 1, 1}, strides_[3];
  std::optional<Scratch> copy_;
};

}  // namespace

const char* instruction_set() { return active_kernels().isa; }

void glcm(const Array& image, const Array& offsets, const Array& counts, bool symmetric,
          const Array& mask, int workers) {
  Context context = context_for(workers);
  const View pixels = input(image, "image"), steps = input(offsets, "offsets");
  const View used = optional_mask(mask, pixels);
  const int ndim = pixels.ndim;
  require((ndim == 2 || ndim == 3) && is_integer(pixels), "image must be 2-D or 3-D integers");
  require(steps.ndim == 2 && steps.shape[0] > 0 && steps.shape[1] == ndim && is_integer(steps),
          "offsets must be one or more rows of integers, one for each axis of the image");
  const Index count = steps.shape[0], levels = counts.ndim == 3 ? counts.shape[1] : 0;
  require(1 <= levels && levels <= 65536,
          "counts must have shape (offsets, levels, levels), with 1 to 65536 levels");
  const View out =
      output(counts, "counts", DType::I64, {count, levels, levels}, {pixels, steps, used});
  if (size(pixels) == 0) return clear(out);
  check_grey_levels(context, pixels, used, levels);

  // Any step that leaves the image finds no pairs.
  Scratch clipped(DType::I64, {count, 3});
  const std::vector<double> values = to_doubles(steps);
  for (Index i = 0; i < count * ndim; ++i) {
    const double side = pixels.shape[i % ndim];
    clipped.data<int64_t>()[i / ndim * 3 + 3 - ndim + i % ndim] =
        std::clamp(values[i], -side, side);
  }
  const Volume grey(context, pixels, levels <= 256 ? DType::U8 : DType::U16);
  const Volume wanted(context, used, DType::Bool);
  clear(out);
  active_kernels().glcm(context, {grey.view(), wanted.view(), clipped.view(), int(levels)},
                        symmetric, out);
}

void reconstruct(const Array& seed, const Array& mask, const Array& out, Method method,
                 const Array& footprint, int workers) {
  Context context = context_for(workers);
  const View low = input(seed, "seed"), high = input(mask, "mask");
  require(same_shape(low, high) && low.dtype == high.dtype,
          "seed and mask must have one shape and one dtype");
  std::vector<Index> sides(low.shape, low.shape + low.ndim);
  const View result = output(out, "out", low.dtype, sides, {low, high});

  std::vector<double> reached;
  if (footprint.ndim) {
    const View given = input(footprint, "footprint");
    require(given.ndim == low.ndim && size(given) > 0 && is_bytes(given),
            "footprint must be bool or uint8, with the image's number of axes and none empty");
    sides.assign(given.shape, given.shape + given.ndim);
    reached = to_doubles(given);
  } else {
    for (Index& side : sides) side = side > 1 ? 3 : 1;
  }
  Scratch neighbours(DType::Bool, sides);
  for (Index i = 0, count = size(neighbours.view()); i < count; ++i) {
    neighbours.data<uint8_t>()[i] = reached.empty() || reached[i] != 0;
  }
  if (size(result) == 0) return;
  active_kernels().reconstruct(context, low, high, View{}, low, neighbours.view(), method, result);
}

void assign(const Array& points, const Array& centers, const Array& labels, int workers) {
  Context context = context_for(workers);
  const View rows = input(points, "points"), targets = input(centers, "centers");
  require(rows.ndim == 2 && rows.shape[1] > 0, "points must have shape (n, d) with d > 0");
  require(targets.ndim == 2 && targets.shape[1] == rows.shape[1] && targets.shape[0] > 0 &&
              targets.shape[0] <= INT32_MAX,
          "centers must have shape (k, d) with k > 0, and the points' d");
  const View out = output(labels, "labels", DType::I32, {rows.shape[0]}, {rows, targets});
  const std::vector<double> values = to_doubles(targets);
  require(std::all_of(values.begin(), values.end(), [](double x) { return std::isfinite(x); }),
          "centers holds NaN or infinity; drop those rows");
  Scratch exact(DType::F64, {targets.shape[0], targets.shape[1]});
  std::copy(values.begin(), values.end(), exact.data<double>());
  if (size(out)) active_kernels().assign(context, {rows, View{}}, exact.view(), out, View{});
}

void histogram(const Array& values, const Array& edges, const Array& counts, const Array& weights,
               const Array& mask, int workers) {
  Context context = context_for(workers);
  const View column = input(values, "values"), given = input(edges, "edges");
  const View factors = optional(weights, "weights", column), used = optional_mask(mask, column);
  std::vector<double> bounds = to_doubles(given);
  const Index length = bounds.size(), stride = sizeof(double);
  require(given.ndim == 1 && length >= 2 && length <= INT32_MAX - 255 &&
              std::equal(bounds.begin(), bounds.end() - 1, bounds.begin() + 1, std::less_equal()),
          "edges must be two or more numbers in ascending order");
  const View out = output(counts, "counts", weights.ndim ? DType::F64 : DType::I64, {length - 1},
                          {column, given, factors, used});
  clear(out);
  if (size(column) == 0) return;
  const View exact{bounds.data(), DType::F64, 1, &length, &stride};
  const Index shape[] = {1, length - 1}, strides[] = {(length - 1) * stride, stride};
  active_kernels().histogram(context, 1, &column, &exact, used, factors,
                             {out.data, out.dtype, 2, shape, strides});
}

void hsv_histogram(const Array& rgb, const Array& counts, const Array& mask, int workers) {
  Context context = context_for(workers);
  const View pixels = input(rgb, "rgb");
  require(pixels.dtype == DType::U8 && pixels.shape[pixels.ndim - 1] == 3,
          "rgb must be uint8, with 3 channels on its last axis");
  View one_channel = pixels;
  --one_channel.ndim;
  const View used = optional_mask(mask, one_channel);
  const View out = output(counts, "counts", DType::I64, {16, 4, 4}, {pixels, used});
  clear(out);
  if (size(pixels)) active_kernels().hsv_histogram(context, pixels, used, out);
}

}  // namespace imkern
