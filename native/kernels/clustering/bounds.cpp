// The smallest box round each cluster's points. Unlike a sum it is exact, in any order.
#include "kernels/clustering/declarations.hpp"
#include "kernels/clustering/points.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// Makes a box hold a point. Few points lie outside it, so most need no store.
template <class T, class Features>
void include(const T* __restrict point, Features features, T* __restrict low, T* __restrict high) {
  int outside = 0;
  for (Index f = 0; f < features; ++f) outside |= (point[f] < low[f]) | (point[f] > high[f]);
  if (!outside) return;
  for (Index f = 0; f < features; ++f) {
    low[f] = min(point[f], low[f]);
    high[f] = max(point[f], high[f]);
  }
}

}  // namespace

void cluster_bounds(Context& context, const Points& all, const View& labels, const View& bounds) {
  constexpr Index kChunkValues = 1 << 16;
  const Selection points(context, all);
  const Chunks chunks{points.count, ceil_div(kChunkValues, points.features)};
  const Index cells = size(bounds) / 2;
  double *lowest = static_cast<double*>(bounds.data), *highest = lowest + cells;
  fill(lowest, cells, kInfinity);
  fill(highest, cells, -kInfinity);
  visit_points(points, [&](auto zero, auto features) {
    using T = decltype(zero);
    parallel_region(context, chunks.count(), 0.3 * points.count * features, [&](Tasks& tasks) {
      PointReader<T> reader(points);
      PerPoint<int32_t> point_labels(points, labels);
      Buffer<T> low(cells, T(kInfinity)), high(cells, T(-kInfinity));
      const auto take = [&](const Batch<T>& batch) {
        const int32_t* label = point_labels.read(batch);
        for (Index i = 0; i < batch.count; ++i) {
          if (batch.weights && batch.weights[i] == 0) continue;
          const Index box = label[i] * features;
          include(batch.rows + i * features, features, &low[box], &high[box]);
        }
      };
      for (Index chunk; tasks.next(chunk);) {
        reader.for_each_batch(chunks.begin(chunk), chunks.end(chunk), take);
      }
      const Tasks::Lock lock(tasks);
      for (Index cell = 0; cell < cells; ++cell) {
        // Adding 0 turns -0 into +0, so that it doesn't matter which was met first.
        lowest[cell] = min(low[cell] + 0.0, lowest[cell]);
        highest[cell] = max(high[cell] + 0.0, highest[cell]);
      }
    });
  });
}

}  // namespace imkern::IMKERN_ISA
