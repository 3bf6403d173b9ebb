// A table of texture features, with a row for each region.
//
// A thread packs one region at a time (packed_region.hpp). Each family then makes its matrices from
// the overlaps of the region's rows (patch.hpp), as lists of their cells (matrix_counter.hpp), and
// the features of those matrices are averaged.
#include "core/isa.hpp"
#include "kernels/texture/features.hpp"
#include "kernels/texture/table/border_distances.hpp"
#include "kernels/texture/table/cooccurrences.hpp"
#include "kernels/texture/table/neighbourhoods.hpp"
#include "kernels/texture/table/packed_region.hpp"
#include "kernels/texture/table/runs.hpp"
#include "kernels/texture/table/size_features.hpp"
#include "kernels/texture/table/zones.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// No family has more features than the co-occurrence matrix.
constexpr Index kMostFeatures = kFeatureCount;

// The mean of the features of some matrices, or NaN if there is none.
class MeanFeatures {
 public:
  explicit MeanFeatures(Index features = 0) : features_(features) {}

  void add(const double* found) {
    for (Index f = 0; f < features_; ++f) sums_[f] += found[f];
    ++matrices_;
  }
  void write(double* out, Index stride) const {
    for (Index f = 0; f < features_; ++f) out[f * stride] = matrices_ ? sums_[f] / matrices_ : kNaN;
  }

 private:
  Index features_, matrices_ = 0;
  double sums_[kMostFeatures] = {};
};

View channel_of(const View& stack, Index channel) {
  if (!stack.data) return stack;
  char* data = static_cast<char*>(stack.data) + channel * stack.strides[0];
  return {data, stack.dtype, 3, stack.shape + 1, stack.strides + 1};
}

bool is_of_matrices(Family family) {
  return family != Family::statistics && family != Family::histogram;
}

// One thread's scratch.
class RowFiller {
 public:
  RowFiller(Context& context, const Table& table, Index rows)
      : table_(table),
        rows_(rows),
        pace_(context),
        region_(pace_, table.image.shape + 1),
        overlaps_(pace_, table.image.shape + 1),
        counter_(pace_),
        pair_features_(context, table.of_pairs, 1),
        size_features_(pace_),
        runs_(pace_, overlaps_, counter_),
        zones_(pace_, overlaps_),
        border_distances_(pace_, overlaps_),
        neighbourhoods_(pace_, overlaps_),
        means_(table.column_count) {}

  // Fills a row of the families begin..end-1, and returns its number of pixels.
  Index fill_row(Index row, Index begin, Index end) {
    if (row != row_) read_region(row);
    for (Index c = begin; c < end; ++c) means_[c] = MeanFeatures(table_.columns[c].out.shape[0]);
    const auto measure_each = [&](const Patch& patch, bool matrices) {
      for (Index c = begin; c < end; ++c) {
        const Columns& columns = table_.columns[c];
        if (is_of_matrices(columns.family) == matrices) measure(columns, patch, means_[c]);
      }
    };
    if (region_.pixels()) measure_each(region_.patch(), /*matrices=*/false);
    region_.for_each_patch(table_.by_slice, [&](const Patch& patch) {
      if (table_.by_slice) forget_patch();
      measure_each(patch, /*matrices=*/true);
    });
    for (Index c = begin; c < end; ++c) {
      means_[c].write(static_cast<double*>(table_.columns[c].out.data) + row, rows_);
    }
    return region_.pixels();
  }

 private:
  void read_region(Index row) {
    const Region& region = table_.list->regions()[row % table_.list->count()];
    const Index channel = region.channel + row / table_.list->count();
    region_.read(channel_of(table_.image, channel), channel_of(table_.mask, channel), region,
                 table_.list->stretches(), table_.keep_low, table_.keep_high);
    const bool needs_levels =
        table_.column_count > 1 || table_.columns[0].family != Family::statistics;
    if (needs_levels && region_.pixels()) region_.grade(table_.grading);
    row_ = row;
    forget_patch();
  }

  // Drops what the families share of a patch.
  void forget_patch() {
    overlaps_.forget();
    has_zones_ = false;
    neighbourhoods_of_ = nullptr;
  }

  // IBSI's number of grey levels. For bins of a fixed width it is the greatest that is present.
  Index level_count(const Patch& patch) const {
    return table_.grading.levels ? table_.grading.levels : patch.level_bound;
  }

  [[gnu::noinline]] void measure(const Columns& columns, const Patch& patch, MeanFeatures& mean) {
    const Index pixels = patch.kept.pixels();
    switch (columns.family) {
      case Family::statistics:
        statistics_features(pace_.context, region_.values(), pixels, found_);
        break;
      case Family::histogram:
        histogram_features(pace_.context, patch.levels, pixels, level_count(patch), found_);
        break;
      case Family::glcm:
      case Family::glrlm:
        return measure_directions(columns, patch, mean);
      case Family::glszm:
      case Family::gldzm:
        describe_zones(columns, patch);
        break;
      case Family::ngtdm: {
        const Buffer<Tone>& tones =
            neighbourhoods_in(columns, patch).tones(patch, table_.count_lone);
        if (tones.size() == 0) return;
        tone_features(pace_.context, tones.data(), tones.size(), found_);
        break;
      }
      case Family::ngldm:
        describe_sizes(patch, patch.levels, neighbourhoods_in(columns, patch).dependences(patch),
                       pixels);
        break;
    }
    mean.add(found_);
  }

  // Makes a matrix for each direction, or one for all.
  void measure_directions(const Columns& columns, const Patch& patch, MeanFeatures& mean) {
    const Index directions = columns.offsets.shape[0], together = table_.merge ? directions : 1;
    const Index pixels = patch.kept.pixels();
    const bool of_pairs = columns.family == Family::glcm;
    if (!of_pairs) runs_.start(patch);
    for (Index first = 0; first < directions; first += together) {
      counter_.start(patch.level_bound, of_pairs ? patch.level_bound : patch.extent + 1,
                     together * pixels);
      double weights = 0;
      for (Index o = first; o < first + together; ++o) {
        const double weight =
            table_.merge ? static_cast<const double*>(columns.weights.data)[o] : 1;
        counter_.weigh(weight);
        weights += weight;
        const Step step(columns.offsets, o);
        if (of_pairs) {
          count_pairs(patch, step, table_.symmetric, overlaps_, counter_);
        } else {
          runs_.count(patch, step);
        }
      }
      const Cells cells =
          of_pairs ? counter_.finish(/*folded=*/table_.symmetric) : runs_.finish(patch, weights);
      if (cells.count == 0) continue;
      if (of_pairs) {
        pair_features_.use_levels(int(level_count(patch)));
        pair_features_.find(cells, found_, 1);
      } else {
        size_features_.find(cells, weights * pixels, found_);
      }
      mean.add(found_);
    }
  }

  void describe_zones(const Columns& columns, const Patch& patch) {
    if (!has_zones_) zones_.find(patch, columns.offsets);
    has_zones_ = true;
    const uint32_t* sizes = columns.family == Family::glszm
                                ? zones_.sizes()
                                : zones_.least_of(border_distances_.find(patch, columns.offsets));
    describe_sizes(patch, zones_.levels(), sizes, zones_.count());
  }

  // Two families that are given one array of offsets share the work.
  Neighbourhoods& neighbourhoods_in(const Columns& columns, const Patch& patch) {
    if (!neighbourhoods_of_ || neighbourhoods_of_ != columns.offsets.data) {
      neighbourhoods_.find(patch, columns.offsets, table_.tolerance);
    }
    neighbourhoods_of_ = columns.offsets.data;
    return neighbourhoods_;
  }

  // For a list of things that each have a level and a size.
  [[gnu::noinline]] void describe_sizes(const Patch& patch, const uint32_t* levels,
                                        const uint32_t* sizes, Index count) {
    uint32_t largest = 0;
    pace_.for_each(count, [&](Index i) { largest = max(largest, sizes[i]); });
    counter_.start(patch.level_bound, Index(largest) + 1, count);
    counter_.count(levels, sizes, count);
    size_features_.find(counter_.finish(/*folded=*/false), patch.kept.pixels(), found_);
  }

  const Table& table_;
  Index rows_, row_ = -1;
  Pace pace_;
  PackedRegion region_;
  Overlaps overlaps_;
  MatrixCounter counter_;
  FeatureFinder pair_features_;
  SizeFeatures size_features_;
  Runs runs_;
  Zones zones_;
  bool has_zones_ = false;  // whether they are those of the patch in hand
  BorderDistances border_distances_;
  Neighbourhoods neighbourhoods_;
  const void* neighbourhoods_of_ =
      nullptr;  // their offsets, if they are those of the patch in hand
  Buffer<MeanFeatures> means_;
  double found_[kMostFeatures];  // the features of the last matrix
};

double nanoseconds_for(const Table& table, Index rows) {
  constexpr double kPerPixelAndOffset = 1, kPerRegionAndFamily = 2000;
  double pixels = 0, offsets = 0;
  for (Index r = 0; r < table.list->count(); ++r) pixels += table.list->regions()[r].pixels;
  for (Index c = 0; c < table.column_count; ++c) offsets += table.columns[c].offsets.shape[0];
  return kPerPixelAndOffset * pixels * (rows / table.list->count()) * offsets +
         kPerRegionAndFamily * rows * table.column_count;
}

}  // namespace

void texture_table(Context& context, const Table& table, const View& pixels) {
  const Index rows = pixels.shape[0];
  if (rows == 0) return;
  // A task is some rows. Where there are too few to go round, it is two families of one row, since
  // those that share work are listed side by side.
  const Chunks row_chunks{rows, clamp<Index>(rows / 256, 1, 64)};
  const Chunks family_chunks{table.column_count, rows < context.workers() ? 2 : table.column_count};
  const Index task_count = row_chunks.count() * family_chunks.count();
  parallel_region(context, task_count, nanoseconds_for(table, rows), [&](Tasks& tasks) {
    RowFiller filler(context, table, rows);
    for (Index task; tasks.next(task);) {
      const Index chunk = task / family_chunks.count(), families = task % family_chunks.count();
      for (Index row = row_chunks.begin(chunk); row < row_chunks.end(chunk); ++row) {
        const Index kept =
            filler.fill_row(row, family_chunks.begin(families), family_chunks.end(families));
        if (families == 0) static_cast<int64_t*>(pixels.data)[row] = kept;
      }
    }
  });
}

}  // namespace imkern::IMKERN_ISA
