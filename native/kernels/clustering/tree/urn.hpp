// Drawing points in proportion to their masses.
//
// Draws go by the running mass of the points in their first order, and not the tree's, so that they
// are the same with a tree as without. Masses are therefore summed by origin, which is a short run
// of points in that order. A draw finds its run from those sums, and measures that run afresh.
#pragma once

#include "kernels/clustering/tree/tree.hpp"

namespace imkern {
namespace {

class Urn {
 public:
  Urn(const Selection& points, const double* centers)
      : runs{points.count, PointTree::kOriginPoints},
        masses(runs.count()),
        features_(points.features),
        centers_(centers),
        reader_(points, kTilePoints * points.features),
        running_(runs.count()),
        columns_(kTilePoints * points.features, 0) {}

  // Before there are centres, a point's mass is its weight.
  void fill_with_weights(Context& context, bool weighted) {
    for (Index run = 0; run < runs.count(); ++run) {
      masses[run] = weighted ? 0 : runs.size(run);
      if (!weighted) continue;
      context.checkpoint();
      for_each_mass(run, 0, [&](Index, double mass) {
        masses[run] += mass;
        return true;
      });
    }
  }

  // Must follow any change to the masses. Returns their sum.
  [[gnu::noinline]] double add_up() {
    double total = 0;
    for (Index run = 0; run < runs.count(); ++run) running_[run] = total += max(masses[run], 0.0);
    if (!(total < kInfinity)) fail_not_finite();
    return total;
  }

  // The point at which the running mass passes this fraction of the whole, or 0 if there is none.
  // The masses are those that the first so many centres leave.
  [[gnu::noinline]] Index draw(double fraction, Index centers) {
    const double total = running_.end()[-1], target = fraction * total;
    if (total == 0) return 0;
    const Index run = run_at(target);
    double left = target - (run ? running_[run - 1] : 0);
    Index point = runs.begin(run);
    for_each_mass(run, centers, [&](Index i, double mass) {
      if (mass > 0) point = i;
      return (left -= mass) >= 0;
    });
    return point;
  }

  void fetch(Index point, double* values) {
    std::memcpy(values, read(point, point + 1).rows, features_ * sizeof(double));
  }

  const Chunks runs;
  Buffer<double> masses;  // of each run

 private:
  // The last run that has some mass, and starts at or before this running mass.
  Index run_at(double target) const {
    const double total = running_.end()[-1];
    Index run = 0;
    for (Index left = runs.count(); left > 1; left -= left / 2) {
      const double before = running_[run + left / 2 - 1];
      run += before <= target && before < total ? left / 2 : 0;
    }
    return run;
  }

  // Calls `body(point, mass)` for a run's points, for as long as it returns true.
  template <class Body>
  void for_each_mass(Index run, Index centers, const Body& body) {
    for (Index first = runs.begin(run); first < runs.end(run); first += kTilePoints) {
      const Batch<double> batch = read(first, min(first + kTilePoints, runs.end(run)));
      double nearest[kTilePoints];
      measure(batch, centers, nearest);
      for (Index i = 0; i < batch.count; ++i) {
        if (!body(first + i, nearest[i] * (batch.weights ? batch.weights[i] : 1))) return;
      }
    }
  }

  // Up to a tile of points, which are valid until the next read.
  [[gnu::noinline]] Batch<double> read(Index begin, Index end) {
    Batch<double> only{};
    reader_.for_each_batch(begin, end, [&](const Batch<double>& batch) { only = batch; });
    return only;
  }

  // The distance from each point of a tile to the nearest centre, or 1 if there is no centre.
  [[gnu::noinline]] void measure(const Batch<double>& batch, Index centers, double* nearest) {
    if (centers == 0) return fill(nearest, kTilePoints, 1.0);
    for (Index i = 0; i < batch.count; ++i) {
      for_each_feature(features_, [&](Index f) {
        columns_[f * kTilePoints + i] = batch.rows[i * features_ + f];
      });
    }
    for (Index first = 0; first < kTilePoints; first += kHandPoints) {
      PerPointInHand least;
      unroll<kHandVectors>([&](auto v) { least[v] = splat(kInfinity); });
      for (Index c = 0; c < centers; ++c) {
        PerPointInHand distances = {};
        for (Index f = 0; f < features_; ++f) {
          const double* column = &columns_[f * kTilePoints + first];
          unroll<kHandVectors>([&](auto v) {
            const Doubles step = load(column + v * kDoubles) - centers_[c * features_ + f];
            distances[v] += step * step;
          });
        }
        unroll<kHandVectors>([&](auto v) { least[v] = min(distances[v], least[v]); });
      }
      unroll<kHandVectors>([&](auto v) { store(nearest + first + v * kDoubles, least[v]); });
    }
  }

  Index features_;
  const double* centers_;
  PointReader<double> reader_;
  Buffer<double> running_, columns_;
};

}  // namespace
}  // namespace imkern
