// Tables of texture features, with a row for each region. docs/table-formulas.md defines them.
#pragma once

#include <vector>

#include "imkern/texture.hpp"

namespace imkern {

// Numbers the pixels of a volume in C order, with a margin as long as each side after it. A step
// that is shorter than the sides then adds the same to every place, and never wraps round.
struct Places {
  explicit Places(const Index sides[3]);

  int row_shift, plane_shift;  // place = plane << plane_shift | row << row_shift | column
};

// Pixels of one region that are adjacent in a row.
struct Stretch {
  static constexpr Index kLongest = 2048;

  Index place, length;
};

struct Region {
  int64_t label;  // the bits of a uint64, if the labels are
  Index channel, pixels;
  Index begin, end;  // its stretches, which are in the order of their places
};

// Regions, in the order of their channels and then of their labels. Kernels may own one, since all
// that it does is compiled once.
class RegionList {
 public:
  RegionList();
  ~RegionList();

  // `labels` is (channels, planes, rows, columns). Each label above 0 is a region, and each channel
  // of a Bool has one region, even if that is empty.
  void find(Context&, const View& labels);

  // For one channel, without that axis. Every label is a region, less where the mask is false.
  void find_all(Context&, const View& labels, const View& mask);

  Index count() const;
  const Region* regions() const;
  const Stretch* stretches() const;

 private:
  void add_channel(Context&, const View& labels, const View& mask, Index channel, bool all);

  std::vector<Region> regions_;
  std::vector<Stretch> stretches_;
};

// How values become grey levels from 0, in float64. An end that is NaN is each region's own.
struct Grading {
  int levels;  // if not 0, the level of x is floor((x - low) * levels / (high - low))
  double low, high;
  double width, unit;  // otherwise it is floor((x * unit - low) / width)
  int top;             // either is clipped to 0..top; a level of 65536 is an error
};

enum class Family { statistics, histogram, glcm, glrlm, glszm, gldzm, ngtdm, ngldm };

// One family's columns. Its features are in the order of docs/table-formulas.md, except for glcm.
struct Columns {
  Family family;
  View offsets;  // contiguous int64 (n, 3); of two opposite offsets, that which leads onwards
  View weights;  // contiguous float64 (n,), all above 0, for directions that are merged
  View out;      // float64 (features, rows)
};

struct Table {
  View image;  // (channels, planes, rows, columns)
  View mask;   // optional, of that shape
  // Each has fewer than 2^31 pixels. There is a row for each region, or if the channels share the
  // labels, for each region of each channel in turn.
  const RegionList* list;
  double keep_low, keep_high;
  Grading grading;
  bool by_slice;    // each plane has its own matrices, whose features are averaged
  bool merge;       // the directions share a matrix
  bool symmetric;   // glcm counts each pair both ways round
  bool count_lone;  // ngtdm counts a pixel that has no neighbour, with a difference of 0
  int tolerance;    // the greatest difference of levels that ngldm takes for a dependence
  Features of_pairs;
  const Columns* columns;
  Index column_count;
};

// Fills each family's `out`, and `pixels`, which is int64 (rows,), with the number that were kept.
using TextureTable = void(Context&, const Table&, const View& pixels);

#define IMKERN_TEXTURE_TABLE_KERNELS(X) X(TextureTable, texture_table)

}  // namespace imkern
