// Reading points for the clustering kernels.
#pragma once

#include "core/parallel.hpp"
#include "core/reader.hpp"
#include "core/simd.hpp"
#include "imkern/clustering.hpp"

namespace imkern {
namespace {

// Vectors run across points, a tile of them at a time.
constexpr Index kTilePoints = 64;

[[noreturn]] inline void fail_not_finite() {
  fail(
      "points holds NaN or infinity, or values so large that distances overflow; "
      "drop or rescale those points");
}

// The distance that defines every label.
template <class T>
double distance(const T* point, const double* center, Index features) {
  double sum = 0;
  for (Index f = 0; f < features; ++f) sum += (point[f] - center[f]) * (point[f] - center[f]);
  return sum;
}

// The same distance to several centres, summed in eight lanes at any vector width: it may differ in
// the last bits.
template <class T, Index kCount>
[[gnu::flatten]] void distances_in_lanes(const T* point, const double* const (&centers)[kCount],
                                         Index features, double* distances) {
  constexpr Index kWidth = kLanes<double>, kParts = 8 / kWidth;
  const Index whole = features / 8 * 8;
  Vec<double> parts[kCount][kParts] = {};
  for (Index f = 0; f < whole; f += 8) {
    unroll<kParts>([&](auto p) {
      Vec<double> values;
      unroll<kWidth>([&](auto lane) { values[lane.value] = point[f + p * kWidth + lane]; });
      unroll<kCount>([&](auto c) {
        const Vec<double> step = values - load(centers[c] + f + p * kWidth);
        parts[c][p] += step * step;
      });
    });
  }
  unroll<kCount>([&](auto c) {
    distances[c] = distance(point + whole, centers[c] + whole, features - whole);
    if (whole == 0) return;
    double s[8];
    unroll<kParts>([&](auto p) { store(s + p * kWidth, parts[c][p]); });
    distances[c] += ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
  });
}

template <class T>
[[gnu::always_inline]] inline double distance_in_lanes(const T* point, const double* center,
                                                       Index features) {
  if (features < 8) return distance(point, center, features);
  double result;
  distances_in_lanes(point, {center}, features, &result);
  return result;
}

// Reads points as rows of T, with their weights, by default in batches for the first-level cache.
template <class T>
class PointReader {
 public:
  explicit PointReader(const Points& points, Index batch_values = 2048)
      : features_(points.values.shape[1]),
        batch_(round_up(ceil_div(batch_values, features_), kTilePoints)),
        values_(points.values, batch_ * features_),
        weights_(points.weights, batch_) {}

  // Calls `body(first point, count, rows, weights or null)` for points begin..end-1.
  template <class Body>
  void for_each_batch(Index begin, Index end, const Body& body) {
    for (Index start = begin; start < end; start += batch_) {
      const Index count = min(batch_, end - start);
      body(start, count, values_.read(start * features_, count * features_),
           weights_.read(start, count));
    }
  }

 private:
  Index features_, batch_;
  Reader<T> values_;
  Reader<double> weights_;
};

// Calls `body(T{}, features)`, where T is float if that holds the points exactly and else double.
// A small number of features comes as a compile-time constant.
template <class Body>
void visit_points(const Points& points, const Body& body) {
  const auto with_type = [&](auto zero) {
    switch (const Index features = points.values.shape[1]) {
      case 1:
        return body(zero, std::integral_constant<Index, 1>{});
      case 2:
        return body(zero, std::integral_constant<Index, 2>{});
      case 3:
        return body(zero, std::integral_constant<Index, 3>{});
      case 4:
        return body(zero, std::integral_constant<Index, 4>{});
      default:
        return body(zero, features);
    }
  };
  fits_float(points.values.dtype) ? with_type(float{}) : with_type(double{});
}

// Transposes up to a tile of rows into columns of kTilePoints. A short tile repeats its last point.
template <class T, class Features>
void to_columns(const T* __restrict rows, Index count, Features features, T* __restrict columns) {
  constexpr Index kSide = kLanes<T>;
  if (count < kTilePoints) {
    for (Index i = 0; i < kTilePoints; ++i) {
      const T* row = rows + min(i, count - 1) * features;
      for (Index f = 0; f < features; ++f) columns[f * kTilePoints + i] = row[f];
    }
  } else if (!std::is_integral_v<Features> || features < kSide) {
    for (Index i = 0; i < kTilePoints; ++i) {
      for (Index f = 0; f < features; ++f) columns[f * kTilePoints + i] = rows[i * features + f];
    }
  } else {
    for (Index i = 0; i < kTilePoints; i += kSide) {
      for (Index next = 0; next < features; next += kSide) {
        const Index f = min<Index>(next, features - kSide);
        Vec<T> square[kSide];
        const T* row = rows + i * features + f;
        unroll<kSide>([&](auto j) {
          square[j] = load(row);
          prefetch(row, kSide * features * sizeof(T), 64);
          row += features;
        });
        transpose(square);
        for (Index j = 0; j < kSide; ++j) store(columns + (f + j) * kTilePoints + i, square[j]);
      }
    }
  }
}

}  // namespace
}  // namespace imkern
