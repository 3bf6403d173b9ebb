// One sweep of Lloyd's algorithm, batch by batch: the labels, and then the clusters' sums.
#pragma once

#include "kernels/clustering/many/search.hpp"
#include "kernels/clustering/many/sums.hpp"
#include "kernels/clustering/nearest.hpp"

namespace imkern::many {
namespace {

constexpr Index kLongestBatch = 512;

// A batch should have enough points for each panel to keep the scoring busy, yet its values and
// its scores should stay in the second-level cache.
Index batch_length(Index features, Index centers) {
  constexpr Index kPointsPerCenter = 2;
  constexpr Index kCachedValues = 1 << 17, kCachedScores = 1 << 18;
  const Index cached = min(kCachedValues / features, kCachedScores / centers);
  const Index length = min(kPointsPerCenter * centers, cached);
  return clamp(round_up(length, kTilePoints), kTilePoints, kLongestBatch);
}

// The passes over the points, which are read as T.
template <class T>
class Sweep {
 public:
  Sweep(Context& context, const Selection& points, const PanelledCenters& centers,
        const Trails& trails, const View& labels, const View& sums)
      : context_(context),
        points_(points),
        centers_(centers),
        trails_(trails),
        labels_(labels),
        sums_(sums),
        places_(static_cast<int32_t*>(trails.places.data)),
        batch_(batch_length(points.features, centers.count)) {}

  void run() const {
    if (!sums_.data || trails_.summed) return label(nullptr);
    const ChunkedSums sums(sums_, points_.count, batch_, context_.workers());
    // With too few chunks to share out, the sums get a pass of their own.
    if (sums.chunks.count() < kChunksPerWorker * (context_.workers() - 1)) {
      label(nullptr);
      add_up(sums);
    } else {
      label(&sums);
    }
    sums.finish();
  }

 private:
  static constexpr Index kChunksPerWorker = 6, kFewestTasks = 64, kMostBatchesPerTask = 16;

  double cost_of_panels(Index each) const {
    return nanoseconds_per_panel(points_.features) * each * points_.count;
  }

  void label(const ChunkedSums* sums) const {
    // Within a task, each batch fetches the next.
    const Index batches =
        clamp<Index>(points_.count / batch_ / kFewestTasks, 1, kMostBatchesPerTask);
    const Chunks chunks = sums ? sums->chunks : Chunks{points_.count, batches * batch_};
    // Coding a point is like scoring a panel. Then come its home, and perhaps a quarter of the
    // rest.
    const double cost = cost_of_panels(2 + centers_.panels.count / 4);
    parallel_region(context_, chunks.count(), cost, [&](Tasks& tasks) {
      BatchReader<T> reader(points_, batch_);
      PerPoint<int32_t> point_labels(points_, labels_);
      PanelSearch search(centers_, batch_);
      for (Index chunk; tasks.next(chunk);) {
        reader.for_each_batch(chunks, chunk, [&](const Batch<T>& batch) {
          const int32_t* const places =
              search.search(batch.rows, batch.count, trail_of(batch), what_follows(batch));
          int32_t* const labels = point_labels.prepare(batch);
          for (Index i = 0; i < batch.count; ++i) labels[i] = centers_.labels[places[i]];
          point_labels.write(batch, kMissingLabel);
          if (sums) sums->add(chunk, batch, labels);
          if (trails_.summed) move_points(tasks, batch, places);
          std::memcpy(places_ + batch.start, places, batch.count * sizeof(int32_t));
          context_.checkpoint();
        });
      }
    });
  }

  static float* row_of(const View& table, Index row) {
    return static_cast<float*>(table.data) + row * table.shape[1];
  }

  Trail trail_of(const Batch<T>& batch) const {
    const View& bounds = trails_.bounds;
    const bool bounded = batch.start + batch.count <= bounds.shape[0];
    return {trails_.previous.data ? places_ + batch.start : nullptr,
            bounded ? row_of(bounds, batch.start) : nullptr,
            trails_.scales.data ? row_of(trails_.scales, batch.start) : nullptr, trails_.scaled};
  }

  // Where the next batch lies, if the picture is contiguous. It is fetched while each point scores
  // its first two panels, as far as the cache has room for it.
  Lookahead what_follows(const Batch<T>& batch) const {
    constexpr Index kMostBytes = 1 << 18;
    const View& values = points_.points.values;
    const Index pixel_bytes = points_.features * itemsize(values.dtype);
    if (values.strides[values.ndim - 2] != pixel_bytes) return {};
    const Index start = batch.end * pixel_bytes, bytes = min(batch.count * pixel_bytes, kMostBytes);
    return {values.data, start, start + bytes, ceil_div(bytes * kRows, 2 * batch.count)};
  }

  // From the sums of their last clusters to those of their new ones. The order is of no account,
  // since nothing is rounded.
  void move_points(Tasks& tasks, const Batch<T>& batch, const int32_t* places) const {
    const Index features = points_.features;
    const auto sum_of = [&](Index place) {
      return static_cast<double*>(sums_.data) + centers_.labels[place] * (features + 1);
    };
    const int32_t* const last_places = places_ + batch.start;
    Index movers[kLongestBatch], count = 0;  // listed first, since a branch would be mispredicted
    for (Index i = 0; i < batch.count; ++i) {
      movers[count] = i;
      count += places[i] != last_places[i];
    }
    const Tasks::Lock lock(tasks);
    for (Index m = 0; m < count; ++m) {
      const Index i = movers[m];
      move_point(batch.rows + i * features, features, sum_of(last_places[i]), sum_of(places[i]));
    }
  }

  void add_up(const ChunkedSums& sums) const {
    const Chunks chunks = sums.chunks;
    parallel_for(context_, chunks.count(), cost_of_panels(1), [&](Index chunk) {
      BatchReader<T> reader(points_, kTilePoints);
      PerPoint<int32_t> point_labels(points_, labels_);
      reader.for_each_batch(chunks, chunk, [&](const Batch<T>& batch) {
        sums.add(chunk, batch, point_labels.read(batch));
        context_.checkpoint();
      });
    });
  }

  Context& context_;
  const Selection& points_;
  const PanelledCenters& centers_;
  const Trails& trails_;
  const View &labels_, &sums_;
  int32_t* const places_;
  const Index batch_;
};

}  // namespace
}  // namespace imkern::many
