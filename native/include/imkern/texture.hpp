#pragma once

#include "imkern/context.hpp"
#include "imkern/feature_table.hpp"
#include "imkern/view.hpp"

namespace imkern {

// out = clip(floor((image - low) * levels / (high - low))) in float64, and 0 where masked. `out` is
// uint8 up to 256 levels and uint16 beyond. An unmasked NaN is an error.
using Quantize = void(Context&, const View& image, const View& mask, double low, double high,
                      int levels, const View& out);

// The same for the bins of `edges`, which are as for Histogram and run from -inf to inf.
using Digitize = void(Context&, const View& image, const View& mask, const View& edges,
                      const View& out);

// An image of grey levels, and the pairs of pixels to look at. All views are contiguous.
struct Texture {
  View image;    // (planes, rows, columns), uint8 up to 256 levels and uint16 beyond
  View mask;     // optional; a pixel that is masked out may hold any value
  View offsets;  // int64 (offsets, 3), no step longer than its side of the image
  int levels;
};

// Counts pairs into `out`, which is int64 (offsets, levels, levels) and zeroed.
using Glcm = void(Context&, const Texture&, bool symmetric, const View& out);

// The same with the offsets last: `out` is zeroed and (levels, levels, offsets), and is uint32 for
// counts or float64 for each count's share of its matrix.
using InterleavedGlcm = Glcm;

// The features to find, none of them twice, and the conventions to find them by.
struct Features {
  const Feature* list;
  Index count;
  int first_level;     // the number that level 0 stands for
  double log_of_base;  // what entropies in nats are divided by
};

// Features of the symmetric matrices of regions. `labels` is optional and has the image's size;
// `ids` is then contiguous, int64 and ascending, and both pixels of a pair have the id. `out` is
// float64 (features, ids or 1, offsets), or (features, ids or 1, 1) to merge the offsets' matrices.
using Haralick = void(Context&, const Texture&, const View& labels, const View& ids,
                      const Features&, const View& out);

// Features of matrices (n, levels, levels), each added to its transpose if `symmetric`. `out` is
// float64 (features, n).
using MatrixFeatures = void(Context&, const View& matrices, bool symmetric, const Features&,
                            const View& out);

// Features of the window that reaches `radii` from each pixel, averaged over the offsets that find
// a pair in it. It holds fewer than 2^29 pixels. `out` is float32 (features, planes, rows,
// columns).
using TextureMap = void(Context&, const Texture&, const Index radii[3], const Features&,
                        const View& out);

#define IMKERN_TEXTURE_KERNELS(X)      \
  X(Quantize, quantize)                \
  X(Digitize, digitize)                \
  X(Glcm, glcm)                        \
  X(InterleavedGlcm, interleaved_glcm) \
  X(Haralick, haralick)                \
  X(MatrixFeatures, matrix_features)   \
  X(TextureMap, texture_map)

}  // namespace imkern
