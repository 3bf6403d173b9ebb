// The passes of Lloyd's algorithm: labels, the sums that give new centres, and inertia.
#include "kernels/clustering/declarations.hpp"
#include "kernels/clustering/nearest.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// At most 128 chunks, each long enough that its own sums are small beside its points.
Chunks chunks_of(const Selection& points, Index clusters) {
  const Index count = points.count, features = points.features;
  return {count, round_up(max((8 + 256 / features) * clusters, count / 128 + 1), 2048)};
}

// One thread's sums for one chunk: each cluster's weighted sum of points, then its weight.
template <class Features>
class Accumulator {
 public:
  Accumulator(Index cells, Features features)
      : features_(features), cells_(cells), copies_(kCopies * cells, 0) {}

  template <class T>
  void add(const T* rows, const double* weights, const int32_t* labels, Index count) {
    if (weights) return add(rows, labels, count, [weights](Index i) { return weights[i]; });
    add(rows, labels, count, [](Index) { return 1.0; });
  }

  // Writes the sums out, and starts again.
  void drain(double* __restrict sums) {
    std::memcpy(sums, copies_.data(), cells_ * sizeof(double));
    for (Index copy = 1; copy < kCopies; ++copy) {
      const double* more = &copies_[copy * cells_];
      for (Index cell = 0; cell < cells_; ++cell) sums[cell] += more[cell];
    }
    fill(copies_.data(), copies_.size(), 0.0);
  }

 private:
  // Neighbouring pixels share a cluster. Short points take turns between copies of the sums, so
  // that one need not wait for the last.
  static constexpr Index kCopies = std::is_integral_v<Features> ? 1 : 8;

  template <class T, class Weight>
  void add(const T* rows, const int32_t* labels, Index count, const Weight weight_of) {
    const Features features = features_;
    const Index cells = cells_;
    double* sums = copies_.data();
    Index i = 0;
    if constexpr (std::is_same_v<Features, std::integral_constant<Index, 3>>) {
      // A colour and its weight make one vector. Loading it reads into the next point.
      for (; i + kCopies < count; i += kCopies) {
#pragma GCC unroll 8
        for (Index copy = 0; copy < kCopies; ++copy) {
          Vec<T, 4> four;
          std::memcpy(&four, rows + 3 * (i + copy), sizeof four);
          const Vec<double, 4> point = {four[0], four[1], four[2], four[3]};
          auto* sum = reinterpret_cast<Vec<double, 4>*>(sums + copy * cells) + labels[i + copy];
          *sum += weight_of(i + copy) * (Vec<int64_t, 4>{1, 1, 1, 0} != 0 ? point : 1);
        }
      }
    }
    for (; i < count; ++i) {
      const T* __restrict point = rows + i * features;
      double* __restrict sum = sums + (i & (kCopies - 1)) * cells + labels[i] * (features + 1);
      const double weight = weight_of(i);
      for (Index f = 0; f < features; ++f) sum[f] += weight * point[f];
      sum[features] += weight;
    }
  }

  Features features_;
  Index cells_;
  Buffer<double> copies_;
};

// Roughly how long a sweep takes over one point, with this many centres to choose from.
double nanoseconds_per_point(const Selection& points, Index rivals) {
  return (points.features + 3) * (0.2 + 0.15 * rivals / kLanes<float>);
}

// Whether it is quicker to screen the missing pixels too than to gather the others.
bool gaps_are_cheap(const Selection& points, const Screen& screen) {
  const double gathering = (0.5 + 0.1 * points.features) * points.pixels;
  const double wasted =
      nanoseconds_per_point(points, screen.count) * (points.pixels - points.count);
  return !screen.sorted() && wasted < gathering;
}

// Labels the points if there is a screen, and fills `out` with the clusters' sums if it is present.
// Without sums, `used` may flag those of the selected points that are not missing.
void sweep(Context& context, const Selection& points, const Screen* screen, const View& labels,
           const View& out, const uint8_t* used = nullptr) {
  const Chunks chunks = chunks_of(points, out.data ? out.shape[0] : 1);
  const Index cells = out.data ? size(out) : 0, rivals = screen ? screen->count : 0;
  const double cost = nanoseconds_per_point(points, rivals);
  Buffer<double> partial(chunks.count() * cells);
  visit_points(points, [&](auto zero, auto features) {
    using T = decltype(zero);
    parallel_region(context, chunks.count(), cost * chunks.total, [&](Tasks& tasks) {
      // Sorting needs enough points to choose from.
      PointReader<T> reader(points,
                            screen && screen->sorted() ? 1 << 17 : PointReader<T>::kCachedValues);
      PerPoint<int32_t> point_labels(points, labels);
      Labeller<T, decltype(features)> labeller(screen, features);
      Accumulator accumulator(cells, features);
      const auto take = [&](const Batch<T>& batch) {
        int32_t* own = screen ? point_labels.prepare(batch) : point_labels.read(batch);
        if (screen) {
          labeller.label(batch.rows, used ? used + batch.begin : nullptr, batch.count, own);
          point_labels.write(batch, kMissingLabel);
        }
        if (cells) accumulator.add(batch.rows, batch.weights, own, batch.count);
        if (rivals * features > 256) context.checkpoint();
      };
      for (Index chunk; tasks.next(chunk);) {
        reader.for_each_batch(chunks.begin(chunk), chunks.end(chunk), take);
        if (cells) accumulator.drain(&partial[chunk * cells]);
      }
    });
  });
  double* __restrict sums = static_cast<double*>(out.data);
  fill(sums, cells, 0.0);
  for (Index chunk = 0; chunk < chunks.count(); ++chunk) {
    for (Index cell = 0; cell < cells; ++cell) sums[cell] += partial[chunk * cells + cell];
  }
}

// The sum of a batch's distances, for short points without weights. Their centres are laid out in
// `own` as the points are, so that vectors can run through both without regard to the rows.
template <class T, class Features>
[[gnu::noinline]] double sum_of_distances(const T* rows, Index count, Features features,
                                          const double* centers, const int32_t* labels,
                                          double* __restrict own) {
  constexpr Index kParts = 16;  // the same at any vector width, and so are the bits
  const Index values = count * features;
  for (Index i = 0; i < count; ++i)
    copy_row(centers + labels[i] * features, features, own + i * features);
  double parts[kParts] = {};
  const auto add = [&](Index first, Index length) {
    for (Index i = 0; i < length; ++i) {
      const double step = rows[first + i] - own[first + i];
      parts[i] += step * step;
    }
  };
  for (Index first = 0; first + kParts <= values; first += kParts) add(first, kParts);
  add(values - values % kParts, values % kParts);
  double sum = 0;
  for (const double part : parts) sum += part;
  return sum;
}

}  // namespace

void assign(Context& context, const Points& all, const View& centers, const View& labels,
            const View& sums) {
  const Selection points(context, all);
  const Screen screen(centers, points.count);
  if (points.used && !sums.data && gaps_are_cheap(points, screen)) {
    const Points every_pixel{all.values, View{}};
    return sweep(context, Selection(context, every_pixel), &screen, labels, View{}, points.used);
  }
  // With many clusters the sums need chunks too long to share out, so they get a pass of their own.
  const bool apart = sums.data && screen.count >= 64 &&
                     chunks_of(points, screen.count).count() < 8 * (context.workers() - 1);
  sweep(context, points, &screen, labels, apart ? View{} : sums);
  if (apart) sweep(context, points, nullptr, labels, sums);
}

void cluster_sums(Context& context, const Points& all, const View& labels, const View& sums) {
  sweep(context, Selection(context, all), nullptr, labels, sums);
}

double inertia(Context& context, const Points& all, const View& centers, const View& labels,
               const View& distances) {
  const Selection points(context, all);
  const Chunks chunks = chunks_of(points, 1);
  const double* center = static_cast<const double*>(centers.data);
  constexpr Index kShortPoint = 16;  // features
  Buffer<double> partial(chunks.count(), 0);
  visit_points(points, [&](auto zero, auto features) {
    using T = decltype(zero);
    parallel_for(context, chunks.count(), 0.5 * points.count * features, [&](Index chunk) {
      PerPoint<int32_t> point_labels(points, labels);
      PerPoint<double> point_distances(points, distances);
      Buffer<double> own_centers;
      const auto measure = [&](const Batch<T>& batch) {
        const int32_t* label = point_labels.read(batch);
        if (features <= kShortPoint && !batch.weights && !distances.data) {
          own_centers.reset(batch.count * features);
          partial[chunk] += sum_of_distances(batch.rows, batch.count, features, center, label,
                                             own_centers.data());
          return;
        }
        double* each = distances.data ? point_distances.prepare(batch) : nullptr;
        double sum = 0;
        for (Index i = 0; i < batch.count; ++i) {
          const T* point = batch.rows + i * features;
          const double* own = center + label[i] * features;
          if (features > kShortPoint) prefetch(point, kBytesAhead, features * sizeof(T));
          // Only the distances that are handed out need to be summed in feature order.
          const double squared = each ? each[i] = distance(point, own, features)
                                      : distance_in_lanes(point, own, features);
          sum += batch.weights ? batch.weights[i] * squared : squared;
        }
        partial[chunk] += sum;
        if (each) point_distances.write(batch, 0.0);
      };
      PointReader<T>(points).for_each_batch(chunks.begin(chunk), chunks.end(chunk), measure);
    });
  });
  double total = 0;
  for (const double sum : partial) total += sum;
  if (!(total < kInfinity)) fail_not_finite();
  return total;
}

}  // namespace imkern::IMKERN_ISA
