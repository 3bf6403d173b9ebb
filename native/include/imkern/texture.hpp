#pragma once

#include "imkern/context.hpp"
#include "imkern/feature_table.hpp"
#include "imkern/view.hpp"

namespace imkern {

// The level of x is clip(floor((x - low) * steps / span), 0, top), in float64.
struct Scale {
  double low, steps, span, top;
};

// out = first + each value's level, or just `first` where masked. `out` is uint8, uint16 or uint32,
// and can hold every level. An unmasked NaN is an error.
using Grade = void(Context&, const View& image, const View& mask, const Scale&, int first,
                   const View& out);

// The same for `levels` equal steps from `low` to `high`, numbered from 0.
using Quantize = void(Context&, const View& image, const View& mask, double low, double high,
                      int levels, const View& out);

// The same for the bins of `edges`, which are as for Histogram and run from -inf to inf.
using Digitize = void(Context&, const View& image, const View& mask, const View& edges, int first,
                      const View& out);

// Finds the smallest box round those elements of a 4-D array that have any bit set. `out` is int64
// (4, 2): where the box begins and ends along each axis, or zeros if there is none.
using BoundingBox = void(Context&, const View& values, const View& out);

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

// Features of an image's symmetric matrices. `out` is float64 (features, offsets), or (features, 1)
// to merge the offsets' matrices. In this kernel and the next four, the bits of a feature depend on
// the counts in its matrix alone.
using Haralick = void(Context&, const Texture&, const Features&, const View& out);

// Regions of an image. Both pixels of a region's pair have its id.
struct Labels {
  View image;     // integers, as many as the image has pixels
  View ids;       // contiguous int64, ascending
  bool by_slice;  // whether each plane has its own matrices; the offsets then stay in a plane
};

// The same for regions: `out` is (features, ids, offsets or 1). By slice, it holds the sums over
// the slices that have pairs, added in order, and has one more row for the number of those.
using RegionFeatures = void(Context&, const Texture&, const Labels&, const Features&,
                            const View& out);

// A non-zero cell of a region's matrix, which stands for its mirror image too.
struct ListedCell {
  int64_t region, offset, slice;  // the last two are 0 for matrices that merge them
  int64_t place;                  // the higher level * levels + the lower one
  int64_t count;
};

// Lists the regions' cells in `out`, which is int64 (room, 5), and returns how many there are.
using RegionCells = Index(Context&, const Texture&, const Labels&, bool merge, const View& out);

// Features of n matrices that are listed so. Matrix m has the `places` and `counts` from starts[m]
// to starts[m + 1] - 1. All three are contiguous int64, and `out` is float64 (features, n).
using CellFeatures = void(Context&, const View& places, const View& counts, const View& starts,
                          int levels, const Features&, const View& out);

// Features of matrices (n, levels, levels), each added to its transpose if `symmetric`. `out` is
// float64 (features, n).
using MatrixFeatures = void(Context&, const View& matrices, bool symmetric, const Features&,
                            const View& out);

// Features of the window that reaches `radii` from each pixel, averaged over the offsets that find
// a pair in it. It holds fewer than 2^29 pixels. `out` is float32 (features, planes, rows,
// columns).
using TextureMap = void(Context&, const Texture&, const Index radii[3], const Features&,
                        const View& out);

// Makes a map all NaN without touching its pages. `out` is float32, and is the whole of a memory
// mapping of the caller's. Returns false if the system can't do it; `out` must then be unmapped.
bool share_nans(const View& out);

// The kernels of these names for a stack of channels. Every view but the offsets and ids has one
// more axis in front, and need be contiguous only within a channel. A view with fewer channels than
// the image repeats them, so one mask can serve all.
namespace each_channel {

Glcm glcm;
Haralick haralick;
RegionFeatures region_features;
TextureMap texture_map;
Digitize digitize;  // a channel's edges may be followed by NaN, to fill their row
// `scales` is float64 (channels, 4), with a Scale in each row.
void grade(Context&, const View& image, const View& mask, const View& scales, int first,
           const View& out);
// Copies each channel's values in use to the start of its row of `out`, which is (channels,
// pixels), and their number to `counts`, which is int64.
void pack(Context&, const View& image, const View& mask, const View& out, const View& counts);
// A channel that has no values gets two zeros.
void extrema(Context&, const View& image, const View& mask, const View& out);

}  // namespace each_channel

#define IMKERN_TEXTURE_KERNELS(X)      \
  X(Grade, grade)                      \
  X(Quantize, quantize)                \
  X(Digitize, digitize)                \
  X(BoundingBox, bounding_box)         \
  X(Glcm, glcm)                        \
  X(InterleavedGlcm, interleaved_glcm) \
  X(Haralick, haralick)                \
  X(RegionFeatures, region_features)   \
  X(RegionCells, region_cells)         \
  X(CellFeatures, cell_features)       \
  X(MatrixFeatures, matrix_features)   \
  X(TextureMap, texture_map)

}  // namespace imkern
