// Co-occurrence matrices with the offsets on the last axis, as scikit-image has them.
#include <type_traits>

#include "kernels/texture/declarations.hpp"
#include "kernels/texture/pairs.hpp"

namespace imkern::IMKERN_ISA {
namespace {

template <class T>
constexpr bool kShares = std::is_floating_point_v<T>;

// Calls `body(first level, second level)` for each pair at one offset.
template <class Body>
void for_each_pair(Context& context, const Texture& texture, Index number, const Body& body) {
  constexpr Index kChunk = 1 << 20;
  const auto* mask = static_cast<const uint8_t*>(texture.mask.data);
  const Offset offset(texture, number);
  const Box box = offset.anchors(whole(texture));
  visit_levels(texture, [&](const auto* image) {
    for (Index first = 0; first < box.size(); first += kChunk) {
      context.checkpoint();
      for_each_run(texture, box, first, first + kChunk, [&](Index start, Index count) {
        for (Index p = start, q = p + offset.flat; p < start + count; ++p, ++q) {
          if (!mask || (mask[p] && mask[q])) body(image[p], image[q]);
        }
      });
    }
  });
}

// With few pairs, only the cells that they fall in are touched.
template <class T>
void count_in_place(Context& context, const Texture& texture, bool symmetric, T* out) {
  const Index levels = texture.levels, offsets = texture.offsets.shape[0];
  for (Index o = 0; o < offsets; ++o) {
    const auto cell = [=](Index i, Index j) -> T& { return out[(i * levels + j) * offsets + o]; };
    // Shares start as negative counts, which tells the cells that have yet to be divided.
    constexpr T kStep = kShares<T> ? T(-1) : T(1);
    double total = 0;
    for_each_pair(context, texture, o, [&](Index i, Index j) {
      cell(i, j) += kStep;
      if (symmetric) cell(j, i) += kStep;
      total += 1 + symmetric;
    });
    if constexpr (kShares<T>) {
      for_each_pair(context, texture, o, [&](Index i, Index j) {
        if (cell(i, j) >= 0) return;
        cell(i, j) /= -total;
        if (symmetric) cell(j, i) = cell(i, j);
      });
    }
  }
}

template <class T>
void count_and_interleave(Context& context, const Texture& texture, bool symmetric, T* out) {
  const Index levels = texture.levels, offsets = texture.offsets.shape[0], cells = levels * levels;
  const Index shape[] = {offsets, levels, levels}, strides[] = {8 * cells, 8 * levels, 8};
  Buffer<int64_t> counts(offsets * cells, 0);
  glcm(context, texture, symmetric, {counts.data(), DType::I64, 3, shape, strides});
  for (Index o = 0; o < offsets; ++o) {
    context.checkpoint();
    const int64_t* matrix = &counts[o * cells];
    int64_t total = 0;
    for (Index c = 0; c < cells; ++c) total += matrix[c];
    if constexpr (kShares<T>) {
      for (Index c = 0; total && c < cells; ++c) out[c * offsets + o] = T(matrix[c]) / T(total);
    } else {
      for (Index c = 0; c < cells; ++c) {
        if (matrix[c] > UINT32_MAX) fail("a count is too large for uint32; use normed=True");
        out[c * offsets + o] = T(matrix[c]);
      }
    }
  }
}

template <class T>
void count(Context& context, const Texture& texture, bool symmetric, T* out) {
  const Index few = min<Index>(Index(texture.levels) * texture.levels, 1 << 30);
  (size(texture.image) < few ? count_in_place<T> : count_and_interleave<T>)(context, texture,
                                                                            symmetric, out);
}

}  // namespace

void interleaved_glcm(Context& context, const Texture& texture, bool symmetric, const View& out) {
  if (out.dtype == DType::F64) {
    return count(context, texture, symmetric, static_cast<double*>(out.data));
  }
  count(context, texture, symmetric, static_cast<uint32_t*>(out.data));
}

}  // namespace imkern::IMKERN_ISA
