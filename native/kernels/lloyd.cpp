// The passes of Lloyd's algorithm: labels, the sums that give new centres, and inertia.
#include "core/isa.hpp"
#include "kernels/nearest.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// At most 256 chunks, each long enough that its own sums are small beside its points.
Chunks chunks_of(const Points& points, Index clusters) {
  const Index count = points.values.shape[0];
  return {count, round_up(max(32 * clusters, count / 256 + 1), 2048)};
}

// Each cluster's weighted sum of points and its weight, taken chunk by chunk and added in order.
template <class Features>
class Sums {
 public:
  Sums(const View& out, Index chunks, Features features)
      : out_(out),
        features_(features),
        cells_(out.data ? size(out) : 0),
        stride_(round_up(kCopies * cells_, 16)),
        chunks_(chunks),
        partial_(chunks * stride_) {}

  void clear(Index chunk) { fill(partial_.data() + chunk * stride_, stride_, 0.0); }

  template <class T>
  void add(Index chunk, const T* rows, const double* weights, const int32_t* labels, Index count) {
    if (!out_.data) return;
    const Features features = features_;
    const Index cells = cells_;
    double* sums = &partial_[chunk * stride_];
    const auto add_all = [=](const auto weight_of) {
#pragma GCC unroll 4
      for (Index i = 0; i < count; ++i) {
        const T* __restrict point = rows + i * features;
        double* __restrict sum = sums + (i & (kCopies - 1)) * cells + labels[i] * (features + 1);
        const double weight = weight_of(i);
        for (Index f = 0; f < features; ++f) sum[f] += weight * point[f];
        sum[features] += weight;
      }
    };
    weights ? add_all([=](Index i) { return weights[i]; }) : add_all([](Index) { return 1.0; });
  }

  void finish() {
    double* out = static_cast<double*>(out_.data);
    fill(out, cells_, 0.0);
    for (Index part = 0; part < chunks_ * kCopies; ++part) {
      const double* sums = partial_.data() + part / kCopies * stride_ + part % kCopies * cells_;
      for (Index cell = 0; cell < cells_; ++cell) out[cell] += sums[cell];
    }
  }

 private:
  // Neighbouring pixels share a cluster. Short points take turns between copies of the sums, so
  // that one need not wait for the last.
  static constexpr Index kCopies = std::is_integral_v<Features> ? 1 : 4;

  const View& out_;
  Features features_;
  Index cells_, stride_, chunks_;
  Buffer<double> partial_;
};

}  // namespace

void assign(Context& context, const Points& points, const View& centers, const View& labels,
            const View& out) {
  const Screen screen(centers);
  const Chunks chunks = chunks_of(points, out.data ? screen.count : 1);
  const double per_point = 1 + (screen.features + 3) * (0.2 + screen.count * 0.15 / kLanes<float>);
  int32_t* label = static_cast<int32_t*>(labels.data);
  visit_points(points, [&](auto zero, auto features) {
    using T = decltype(zero);
    Sums sums(out, chunks.count(), features);
    parallel_region(context, chunks.count(), per_point * chunks.total, [&](Tasks& tasks) {
      PointReader<T> reader(points);
      Labeller<T, decltype(features)> labeller(screen, features);
      for (Index chunk; tasks.next(chunk);) {
        sums.clear(chunk);
        const auto body = [&](Index start, Index count, const T* rows, const double* weights) {
          for (Index i = 0; i < count; i += kTilePoints) {
            labeller.label(rows + i * features, min(kTilePoints, count - i), label + start + i);
          }
          sums.add(chunk, rows, weights, label + start, count);
          context.checkpoint();
        };
        reader.for_each_batch(chunks.begin(chunk), chunks.end(chunk), body);
      }
    });
    sums.finish();
  });
}

void cluster_sums(Context& context, const Points& points, const View& labels, const View& out) {
  const Chunks chunks = chunks_of(points, out.shape[0]);
  const int32_t* label = static_cast<const int32_t*>(labels.data);
  visit_points(points, [&](auto zero, auto features) {
    using T = decltype(zero);
    Sums sums(out, chunks.count(), features);
    parallel_for(context, chunks.count(), 0.3 * size(points.values), [&](Index chunk) {
      sums.clear(chunk);
      const auto body = [&](Index start, Index count, const T* rows, const double* weights) {
        sums.add(chunk, rows, weights, label + start, count);
      };
      PointReader<T>(points).for_each_batch(chunks.begin(chunk), chunks.end(chunk), body);
    });
    sums.finish();
  });
}

double inertia(Context& context, const Points& points, const View& centers, const View& labels,
               const View& distances) {
  const Chunks chunks = chunks_of(points, 1);
  const double* center = static_cast<const double*>(centers.data);
  const int32_t* label = static_cast<const int32_t*>(labels.data);
  double* each = static_cast<double*>(distances.data);
  Buffer<double> partial(chunks.count(), 0);
  visit_points(points, [&](auto zero, auto features) {
    using T = decltype(zero);
    parallel_for(context, chunks.count(), 0.5 * size(points.values), [&](Index chunk) {
      const auto body = [&](Index start, Index count, const T* rows, const double* weights) {
        double sum = 0;
        for (Index i = 0; i < count; ++i) {
          const double squared =
              distance(rows + i * features, center + label[start + i] * features, features);
          if (each) each[start + i] = squared;
          sum += weights ? weights[i] * squared : squared;
        }
        partial[chunk] += sum;
      };
      PointReader<T>(points).for_each_batch(chunks.begin(chunk), chunks.end(chunk), body);
    });
  });
  double total = 0;
  for (const double sum : partial) total += sum;
  if (!(total < kInfinity)) fail_not_finite();
  return total;
}

}  // namespace imkern::IMKERN_ISA
