// Greedy k-means++, in one pass over the points for each centre.
//
// A point's mass is its weight times its distance to the nearest centre so far. Each pass folds in
// the last winner, and sums by chunk the mass that each candidate would leave. The winner's sums
// then lead the next draws to a chunk, and only that chunk is read again.
#include "kernels/clustering/declarations.hpp"
#include "kernels/clustering/points.hpp"

namespace imkern::IMKERN_ISA {
namespace {

using Tile = double[kTilePoints];

// Sums by halves: the same order, and so the same bits, at any vector width.
double total_of(double* tile) {
  for (Index half = kTilePoints / 2; half > 0; half /= 2) {
    for (Index i = 0; i < half; ++i) tile[i] += tile[i + half];
  }
  return tile[0];
}

template <class T, class Features>
class Seeder {
 public:
  Seeder(Context& context, const Selection& points, Features features, Index trials)
      : context_(context),
        points_(points),
        features_(features),
        trials_(trials),
        chunks_{points.count, round_up(ceil_div(16384, features + 1), 4 * kTilePoints)},
        reader_(points),
        nearest_(round_up(chunks_.total, kTilePoints), kInfinity),
        winner_(features),
        candidates_(trials * features),
        sums_(trials * chunks_.count()),
        masses_(chunks_.count(), 0) {}

  void run(Index centers, const double* draws, int64_t* chosen) {
    for (Index chunk = 0; chunk < chunks_.count(); ++chunk) {
      context_.checkpoint();
      for_each_mass(chunk, [&](Index, double mass) { masses_[chunk] += mass; });
    }
    chosen[0] = draw(draws[0]);
    fetch(chosen[0], winner_.data());
    has_winner_ = true;
    // A pass in which the first centre is its own rival gives the first masses.
    Buffer<Index> rivals(trials_, chosen[0]);
    if (centers > 1) contest(rivals.data(), 1);
    for (Index center = 1; center < centers; ++center) {
      for (Index t = 0; t < trials_; ++t) rivals[t] = draw(draws[center * trials_ + t]);
      chosen[center] = contest(rivals.data(), trials_);
    }
    for (Index center = 0; center < centers; ++center) {
      chosen[center] = points_.pixel_of(chosen[center]);
    }
  }

 private:
  void fetch(Index point, double* values) {
    reader_.for_each_batch(point, point + 1, [&](const Batch<T>& batch) {
      for (Index f = 0; f < features_; ++f) values[f] = batch.rows[f];
    });
  }

  template <class Body>
  void for_each_mass(Index chunk, const Body& body) {
    const auto take = [&](const Batch<T>& batch) {
      for (Index i = 0; i < batch.count; ++i) {
        const Index point = batch.start + i;
        const T* row = batch.rows + i * features_;
        const double squared = has_winner_ ? distance_in_lanes(row, winner_.data(), features_) : 1;
        body(point, min(squared, nearest_[point]) * (batch.weights ? batch.weights[i] : 1));
      }
    };
    reader_.for_each_batch(chunks_.begin(chunk), chunks_.end(chunk), take);
  }

  // The point at which the running mass passes this fraction of the whole. Whatever the rounding,
  // it is a point with some mass, or point 0 if there is none.
  Index draw(double fraction) {
    double total = 0;
    for (const double mass : masses_) total += mass;
    double left = fraction * total, left_in_chunk = 0;
    Index chunk = 0, point = 0;
    for (Index c = 0; c < masses_.size() && left >= 0; left -= masses_[c++]) {
      if (masses_[c] > 0) chunk = c, left_in_chunk = left;
    }
    for_each_mass(chunk, [&](Index i, double mass) {
      if (mass > 0 && left_in_chunk >= 0) point = i;
      left_in_chunk -= mass;
    });
    return point;
  }

  // Makes the rival that leaves the least mass the winner, and returns it.
  Index contest(const Index* rivals, Index count) {
    for (Index t = 0; t < count; ++t) fetch(rivals[t], &candidates_[t * features_]);
    const double cost = 0.05 * (count + 4) * (features_ + 1) * chunks_.total;
    parallel_region(context_, chunks_.count(), cost, [&](Tasks& tasks) { weigh(tasks, count); });

    Index best = 0;
    double least = kInfinity;
    for (Index t = 0; t < count; ++t) {
      double total = 0;
      for (Index c = 0; c < chunks_.count(); ++c) total += sums_[c * trials_ + t];
      if (!(total < kInfinity)) fail_not_finite();
      if (total < least) least = total, best = t;
    }
    for (Index c = 0; c < chunks_.count(); ++c) masses_[c] = sums_[c * trials_ + best];
    fetch(rivals[best], winner_.data());
    return rivals[best];
  }

  void weigh(Tasks& tasks, Index rivals) {
    PointReader<T> reader(points_);
    Buffer<T> transposed(features_ * kTilePoints);
    Buffer<double> widened(features_ * kTilePoints), distances((rivals + 1) * kTilePoints, 0), left;
    const auto center = [&](Index t) {
      return t < rivals ? &candidates_[t * features_] : winner_.data();
    };
    const auto measure = [&](const T* rows, Index count) {
      if (features_ < 32) {
        to_columns(rows, count, features_, transposed.data());
        for (Index i = 0; i < features_ * kTilePoints; ++i) widened[i] = transposed[i];
        for (Index t = 0; t <= rivals; ++t) {
          measure_columns(widened.data(), center(t), &distances[t * kTilePoints]);
        }
        return;
      }
      for (Index i = 0; i < count; ++i) {
        const T* row = rows + i * features_;
        prefetch(row, 4096, features_ * sizeof(T));
        for (Index t = 0; t <= rivals; t += 4) {
          double found[4];
          distances_in_lanes(row, {center(t), center(t + 1), center(t + 2), center(t + 3)},
                             features_, found);
          for (Index c = 0; c < 4 && t + c <= rivals; ++c)
            distances[(t + c) * kTilePoints + i] = found[c];
        }
      }
    };
    const auto weigh_tile = [&](double* __restrict nearest, const double* weights, Index count) {
      alignas(64) Tile weight;
      for (Index i = 0; i < kTilePoints; ++i) weight[i] = i < count;
      if (weights) std::memcpy(weight, weights, count * sizeof(double));
      const double* __restrict squared = &distances[rivals * kTilePoints];
      for (Index i = 0; i < kTilePoints; ++i) nearest[i] = min(squared[i], nearest[i]);
      for (Index t = 0; t < rivals; ++t) {
        double* __restrict sum = &left[t * kTilePoints];
        squared = &distances[t * kTilePoints];
        for (Index i = 0; i < kTilePoints; ++i) sum[i] += weight[i] * min(squared[i], nearest[i]);
      }
    };
    for (Index chunk; tasks.next(chunk);) {
      left.assign(rivals * kTilePoints, 0);
      const auto take = [&](const Batch<T>& batch) {
        for (Index i = 0; i < batch.count; i += kTilePoints) {
          const Index count = min(kTilePoints, batch.count - i);
          measure(batch.rows + i * features_, count);
          weigh_tile(&nearest_[batch.start + i], batch.weights ? batch.weights + i : nullptr,
                     count);
        }
      };
      reader.for_each_batch(chunks_.begin(chunk), chunks_.end(chunk), take);
      for (Index t = 0; t < rivals; ++t)
        sums_[chunk * trials_ + t] = total_of(&left[t * kTilePoints]);
    }
  }

  void measure_columns(const double* columns, const double* center, double* distances) const {
    constexpr Index kWidth = kLanes<double>, kStrip = 8;
    for (Index first = 0; first < kTilePoints; first += kStrip * kWidth) {
      Vec<double> sums[kStrip] = {};
      for (Index f = 0; f < features_; ++f) {
#pragma GCC unroll 8
        for (Index s = 0; s < kStrip; ++s) {
          const Vec<double> step = load(columns + f * kTilePoints + first + s * kWidth) - center[f];
          sums[s] += step * step;
        }
      }
#pragma GCC unroll 8
      for (Index s = 0; s < kStrip; ++s) store(distances + first + s * kWidth, sums[s]);
    }
  }

  Context& context_;
  const Selection& points_;
  Features features_;
  Index trials_;
  Chunks chunks_;
  PointReader<T> reader_;
  Buffer<double> nearest_;  // each point's distance to the centres before the last winner
  Buffer<double> winner_, candidates_, sums_, masses_;
  bool has_winner_ = false;
};

}  // namespace

void seed_centers(Context& context, const Points& all, const View& draws, const View& chosen) {
  const Selection points(context, all);
  visit_points(points, [&](auto zero, auto features) {
    Seeder<decltype(zero), decltype(features)>(context, points, features, draws.shape[1])
        .run(draws.shape[0], static_cast<const double*>(draws.data),
             static_cast<int64_t*>(chosen.data));
  });
}

}  // namespace imkern::IMKERN_ISA
