// Each cluster's weighted sum of long points, then its weight.
#pragma once

#include "kernels/clustering/many/lanes.hpp"
#include "kernels/clustering/many/readers.hpp"

namespace imkern::many {
namespace {

// Meanwhile it fetches the next point's sum, since the sums together may be too large to cache.
template <class T>
[[gnu::noinline]] void add_point(const T* point, Index features, double weight, double* sum,
                                 const double* next_sum) {
  constexpr Index kStep = kLanes<double>;
  Index f = 0;
  for (; f + kStep <= features; f += kStep) {
    __builtin_prefetch(next_sum + f);
    store(sum + f, load(sum + f) + weight * load_doubles(point + f));
  }
  for (; f < features; ++f) sum[f] += weight * point[f];
  sum[features] += weight;
}

// Takes an unweighted point out of one cluster's sum, and puts it in another's.
template <class T>
void move_point(const T* point, Index features, double* from, double* to) {
  constexpr Index kStep = kLanes<double>;
  Index f = 0;
  for (; f + kStep <= features; f += kStep) {
    const Vec<double> values = load_doubles(point + f);
    store(from + f, load(from + f) - values);
    store(to + f, load(to + f) + values);
  }
  for (; f < features; ++f) from[f] -= point[f], to[f] += point[f];
  from[features] -= 1;
  to[features] += 1;
}

// Each chunk of points is summed on its own, and the chunks' sums are added in order. A chunk is
// long enough that its sums are small beside it.
class ChunkedSums {
 public:
  // A chunk is a whole number of batches.
  ChunkedSums(const View& out, Index points, Index batch, int workers)
      : chunks{points,
               round_up(max(kPointsPerCluster * out.shape[0], points / kMostChunks), batch)},
        features_(out.shape[1] - 1),
        cells_(size(out)),
        in_turn_(workers == 1),
        out_(static_cast<double*>(out.data)),
        later_((in_turn_ ? min<Index>(chunks.count() - 1, 1) : chunks.count() - 1) * cells_) {}

  // A chunk's batches must come in order.
  template <class T>
  [[gnu::noinline]] void add(Index chunk, const Batch<T>& batch, const int32_t* labels) const {
    double* const sums = sums_of(chunk);
    if (batch.start == chunks.begin(chunk)) fill(sums, cells_, 0.0);
    const Index features = features_, last = batch.count - 1;
    const auto sum_for = [&](Index i) { return sums + labels[i] * (features + 1); };
    for (Index i = 0; i <= last; ++i) {
      const double weight = batch.weights ? batch.weights[i] : 1;
      add_point(batch.rows + i * features, features, weight, sum_for(i), sum_for(min(i + 1, last)));
    }
    if (in_turn_ && chunk > 0 && batch.start + batch.count == chunks.end(chunk)) merge(chunk);
  }

  void finish() const {
    for (Index chunk = 1; chunk < chunks.count() && !in_turn_; ++chunk) merge(chunk);
  }

  const Chunks chunks;

 private:
  static constexpr Index kPointsPerCluster = 32, kMostChunks = 128;

  double* sums_of(Index chunk) const {
    return chunk == 0 ? out_ : &later_[in_turn_ ? 0 : (chunk - 1) * cells_];
  }

  void merge(Index chunk) const {
    const double* const sums = sums_of(chunk);
    for (Index cell = 0; cell < cells_; ++cell) out_[cell] += sums[cell];
  }

  const Index features_, cells_;
  const bool in_turn_;  // if so, each chunk is merged as it ends, and the next reuses its memory
  double* const out_;
  Buffer<double> later_;  // the sums of the chunks after the first
};

// The greatest of some values' sizes, and a power of two of which they are all multiples.
struct Extent {
  double top = 0, grain = kInfinity;

  // There are at least enough values to fill a vector.
  template <class T>
  [[gnu::noinline]] void include(const T* values, Index count) {
    using Bits = Vec<std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;
    constexpr Index kStep = kLanes<T>;
    const Vec<T> infinite = splat(T(kInfinity));
    Vec<T> greatest{}, finest = infinite;
    for (Index i = 0; i < count; i += kStep) {
      prefetch(values + i, kBytesAhead, kVectorBytes);
      const Vec<T> size = abs(load(values + min(i, count - kStep)));
      // The worth of its lowest set bit, or less if that is the implied one.
      const Vec<T> worth = size - Vec<T>(Bits(size) & (Bits(size) - 1));
      greatest = max(size, greatest);
      finest = min(size > 0 ? worth : infinite, finest);
    }
    for (Index lane = 0; lane < kStep; ++lane) {
      top = max<double>(top, greatest[lane]);
      grain = min<double>(grain, finest[lane]);
    }
  }
};

// Whether no sum of the values is ever rounded. That is so if they are all multiples of some power
// of two, and their total is at most 2⁵³ of those.
template <class T>
bool add_up_exactly(Context& context, const Selection& points) {
  constexpr Index kValuesPerCheck = 1 << 16;
  BatchReader<T> reader(points, kTilePoints);
  const Chunks chunks{points.count, ceil_div(kValuesPerCheck, points.features)};
  Extent extent;
  for (Index chunk = 0; chunk < chunks.count(); ++chunk) {
    context.checkpoint();
    reader.for_each_batch(chunks, chunk, [&](const Batch<T>& batch) {
      extent.include(batch.rows, batch.count * points.features);
    });
    if (!(extent.top * points.count < extent.grain * 0x1p53)) return false;
  }
  return true;
}

}  // namespace
}  // namespace imkern::many
