// Texture features of the window round each pixel, a tile of the image at a time.
//
// For each offset, a tile's pairs are laid out as a grid in which every window is a rectangle
// (tile_pairs.hpp). Neighbouring windows share most of their pairs, and each feature makes as much
// use of that as it can (window_features.hpp):
//
//  - Most follow from sums over the pairs (window_sums.hpp), which are found a vector of pixels at
//    a time, at a cost that doesn't grow with the window.
//  - Entropies and the second moment need counts (window_distributions.hpp), which change by one
//    edge of the window at each step.
//  - The maximum and the maximal correlation need the whole matrix (window_matrices.hpp).
//
// A pixel's result is the mean over the offsets that find a pair in its window. No result depends
// on how the image is cut into tiles.
#include "kernels/texture/declarations.hpp"
#include "kernels/texture/window_features.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// One thread's scratch. A tile lies in one plane; its windows may reach into others.
class TileMapper {
 public:
  TileMapper(const MapJob& job, const View& out)
      : job_(job),
        mask_(static_cast<const uint8_t*>(job.texture.mask.data)),
        out_(static_cast<float*>(out.data)),
        map_size_(size(job.texture.image)),
        windows_(job) {}

  void map(const Box& tile) {
    tile_ = tile;
    if (is_masked_out()) return write_nothing();
    job_.texture.offsets.shape[0] == 1 ? map_one_offset() : map_mean_of_offsets();
  }

 private:
  void map_one_offset() {
    if (!windows_.start(tile_, Offset(job_.texture, 0))) return write_nothing();
    for (Index y = 0; y < tile_.length(1); ++y) {
      windows_.move_to(y);
      for (Index f = 0; f < job_.wanted.count; ++f) {
        write_row(f, y, windows_.find(job_.wanted.list[f]), windows_.pair_counts());
      }
    }
  }

  void map_mean_of_offsets() {
    const Index features = job_.wanted.count, width = tile_.length(2), stride = padded(width);
    totals_.assign(tile_.length(1) * features * stride, 0);
    offsets_seen_.assign(tile_.length(1) * stride, 0);
    for (Index o = 0; o < job_.texture.offsets.shape[0]; ++o) add_offset(Offset(job_.texture, o));

    for (Index y = 0; y < tile_.length(1); ++y) {
      for (Index f = 0; f < features; ++f) {
        const FeatureRow totals{&totals_[(y * features + f) * stride], FeatureRow::kSums};
        write_row(f, y, totals, &offsets_seen_[y * stride]);
      }
    }
  }

  void add_offset(const Offset& offset) {
    if (!windows_.start(tile_, offset)) return;
    const Index features = job_.wanted.count, stride = padded(tile_.length(2));
    for (Index y = 0; y < tile_.length(1); ++y) {
      windows_.move_to(y);
      const int32_t* pairs = windows_.pair_counts();
      int32_t* seen = &offsets_seen_[y * stride];
      for (Index x = 0; x < stride; x += kLanes<int32_t>) {
        store(seen + x, load(seen + x) + min(load(pairs + x), splat(1)));
      }
      for (Index f = 0; f < features; ++f) {
        add_row(&totals_[(y * features + f) * stride], windows_.find(job_.wanted.list[f]), pairs);
      }
    }
  }

  // Adds a feature of the windows that have a pair.
  [[gnu::noinline]] void add_row(double* totals, const FeatureRow row, const int32_t* pairs) const {
    constexpr Index kStep = kLanes<double>;
    const auto add = [=, width = tile_.length(2)](const auto* numbers, bool are_sums) {
      for (Index x = 0; x < width; x += kStep) {
        const Vec<double> count = load_reals<kStep>(pairs + x), total = load(totals + x);
        Vec<double> values = load_reals<kStep>(numbers + x);
        if (are_sums) values = values / count * row.scale;
        store(totals + x, count > 0 ? total + values : total);
      }
    };
    row.integers ? add(row.integers, true) : add(row.reals, row.form == FeatureRow::kSums);
  }

  Index start_of_row(Index y) const {
    return job_.axes.place(tile_.begin[0], tile_.begin[1] + y, tile_.begin[2]);
  }

  // Sums are divided by `counts`.
  void write_row(Index feature, Index y, const FeatureRow row, const int32_t* counts) const {
    const auto means_of = [=](const auto* sums) {
      return [=](Index x, auto lanes) {
        return rounded<lanes>([=](Index i, auto half) {
          return load_reals<half>(sums + x + i) / load_reals<half>(counts + x + i) * row.scale;
        });
      };
    };
    const auto write = [&](auto values_at) { write_values(feature, y, counts, values_at); };
    switch (row.form) {
      case FeatureRow::kValues:
        return write([=](Index x, auto lanes) { return load_floats<lanes>(row.reals + x); });
      case FeatureRow::kSums:
        return write(means_of(row.reals));
      case FeatureRow::kNarrowSums:
        return write(means_of(row.integers));
      case FeatureRow::kSmallSums:
        // A quotient of floats has the same bits whether or not it is rounded to a double first.
        return write([=](Index x, auto lanes) {
          return load_floats<lanes>(row.integers + x) / load_floats<lanes>(counts + x) *
                 float(row.scale);
        });
    }
  }

  // A pixel whose count is 0, or which is masked, gets NaN.
  template <class ValuesAt>
  [[gnu::noinline]] void write_values(Index feature, Index y, const int32_t* counts,
                                      const ValuesAt values_at) const {
    float* out = out_ + feature * map_size_ + start_of_row(y);
    const uint8_t* mask = mask_ ? mask_ + start_of_row(y) : nullptr;
    const Index to_next_row = job_.axes.strides[1];
    cover_row(tile_.length(2), job_.axes.strides[2], [=](Index x, Index place, auto lanes) {
      // A store that misses the cache would hold up all the later ones, those to scratch included.
      prefetch(out, (place + to_next_row) * sizeof(float), 1);
      auto found = load_lanes<lanes>(counts + x);
      if (mask) found = min(found, widen(load_lanes<lanes>(mask + place)));
      store(out + place, found > 0 ? values_at(x, lanes) : float(kNaN) - Vec<float, lanes>{});
    });
  }

  void write_nothing() const {
    Pacer pacer(job_.context);
    for (Index f = 0; f < job_.wanted.count; ++f) {
      for (Index y = 0; y < tile_.length(1); ++y) {
        float* out = out_ + f * map_size_ + start_of_row(y);
        cover_row(tile_.length(2), job_.axes.strides[2], [=](Index, Index place, auto lanes) {
          store(out + place, float(kNaN) - Vec<float, lanes>{});
        });
        pacer.count(tile_.length(2));
      }
    }
  }

  bool is_masked_out() const {
    if (!mask_) return false;
    const Index width = tile_.length(2), stride = job_.axes.strides[2];
    for (Index y = 0; y < tile_.length(1); ++y) {
      const uint8_t* row = mask_ + start_of_row(y);
      uint8_t in_use = 0;
      for (Index x = 0; x < width; ++x) in_use |= row[x * stride];
      if (in_use) return false;
    }
    return true;
  }

  const MapJob& job_;
  const uint8_t* mask_;
  float* out_;
  Index map_size_;
  Box tile_{};
  WindowFeatures windows_;

  // For the mean of several offsets.
  Buffer<double> totals_;         // by row of the tile, then by feature, then by column
  Buffer<int32_t> offsets_seen_;  // for each pixel, how many offsets have found a pair
};

// How each plane is cut into tiles.
struct Tiling {
  Chunks rows, columns;
};

// Cuts a side into pieces of about equal length, each a multiple of `step` but for the last.
Chunks cut(Index side, Index longest, Index step) {
  return {side, round_up(ceil_div(side, ceil_div(side, longest)), step)};
}

Tiling choose_tiles(const MapJob& job) {
  // A tile that keeps a key or a total for each pixel is small enough to stay in the cache. One
  // that keeps only rows of sums is larger, so that memory is read and written in long runs.
  struct Size {
    Index height, width;
  };
  constexpr Size kWithKeys{32, 192}, kWithTotals{32, 256}, kWithRows{128, 1024};
  // Windows are filled from empty at a tile's edge, and it must be long enough to pay for that.
  constexpr Index kRadiiPerSide = 8;
  const Index *shape = job.axes.shape, *radii = job.axes.radii;
  Size tile{max(kWithRows.height, kRadiiPerSide * radii[1]), kWithRows.width};
  if (job.texture.offsets.shape[0] > 1) tile = kWithTotals;
  if (job.needs.any_counting()) tile = kWithKeys;
  return {cut(shape[1], tile.height, WindowCounts::kTallestBand),
          cut(shape[2], max(tile.width, kRadiiPerSide * radii[2]), padded(1))};
}

// A rough figure for the time on one thread.
double nanoseconds(const MapJob& job) {
  constexpr double kPerFeature = 0.5, kForCounting = 20;
  const double per_window =
      kPerFeature * job.wanted.count + kForCounting * job.needs.any_counting();
  return per_window * job.texture.offsets.shape[0] * size(job.texture.image);
}

}  // namespace

void texture_map(Context& context, const Texture& texture, const Index radii[3],
                 const Features& wanted, const View& out) {
  if (size(out) == 0) return;
  const MapJob job(context, texture, radii, wanted);
  const Tiling tiling = choose_tiles(job);
  const Chunks &rows = tiling.rows, &columns = tiling.columns;
  const Index tiles_per_plane = rows.count() * columns.count();
  const Index tiles = job.axes.shape[0] * tiles_per_plane;
  parallel_region(context, tiles, nanoseconds(job), [&](Tasks& tasks) {
    TileMapper mapper(job, out);
    for (Index task; tasks.next(task);) {
      const Index z = task / tiles_per_plane, tile = task % tiles_per_plane;
      const Index y = tile / columns.count(), x = tile % columns.count();
      mapper.map({{z, rows.begin(y), columns.begin(x)}, {z + 1, rows.end(y), columns.end(x)}});
    }
  });
}

}  // namespace imkern::IMKERN_ISA
