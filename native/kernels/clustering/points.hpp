// Reading points for the clustering kernels.
#pragma once

#include "core/parallel.hpp"
#include "core/reader.hpp"
#include "core/simd.hpp"
#include "kernels/clustering/selection.hpp"

namespace imkern {
namespace {

// Vectors run across points, a tile of them at a time.
constexpr Index kTilePoints = 64;
// A pass that does little with each value waits on memory, unless it fetches from this far ahead.
constexpr Index kBytesAhead = 4096;

[[noreturn]] inline void fail_not_finite() {
  fail(
      "points holds NaN or infinity, or values so large that distances overflow; "
      "leave those points out with mask=, or rescale them");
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

// Calls `body(features)`, with a compile-time constant if there are only a few.
template <class Body>
void visit_features(Index features, const Body& body) {
  switch (features) {
    case 1:
      return body(std::integral_constant<Index, 1>{});
    case 2:
      return body(std::integral_constant<Index, 2>{});
    case 3:
      return body(std::integral_constant<Index, 3>{});
    case 4:
      return body(std::integral_constant<Index, 4>{});
    default:
      return body(features);
  }
}

// Calls `body(T{}, features)`, where T is float if that holds the points exactly and else double.
template <class Body>
void visit_points(const Selection& selection, const Body& body) {
  visit_features(selection.features, [&](auto features) {
    fits_float(selection.points.values.dtype) ? body(float{}, features) : body(double{}, features);
  });
}

// Consecutive points, the first of which has the number `start`.
template <class T>
struct Batch : Span {
  Index start;
  const T* rows;
  const double* weights;  // or null
};

// Reads points as rows of T, with their weights, by default in batches for the first-level cache.
template <class T>
class PointReader {
 public:
  explicit PointReader(const Selection& selection, Index batch_values = kCachedValues)
      : selection_(selection),
        features_(selection.features),
        batch_(whole_tiles(batch_values)),
        piece_(selection.used ? whole_tiles(2 * kCachedValues) : 0),
        values_(selection.points.values, max(batch_, piece_) * features_),
        weights_(selection.points.weights, max(batch_, piece_)) {}

  // Calls `body(batch)` for points begin..end-1.
  template <class Body>
  void for_each_batch(Index begin, Index end, const Body& body) {
    Index pixel = selection_.boundary_before(begin);
    for (Index start = begin; start < end; start += batch_) {
      const Index count = min(batch_, end - start);
      const Span span{count, pixel, selection_.boundary_before(start + count)};
      body(span.has_gaps() ? gather(span, start) : read(span, start));
      pixel = span.end;
    }
  }

  static constexpr Index kCachedValues = 2048;

 private:
  Index whole_tiles(Index values) const {
    return round_up(ceil_div(values, features_), kTilePoints);
  }

  Batch<T> read(const Span& span, Index start) {
    return {span, start, values_.read(span.begin * features_, span.count * features_),
            weights_.read(span.begin, span.count)};
  }

  [[gnu::noinline]] Batch<T> gather(const Span& span, Index start) {
    const bool weighted = selection_.points.weights.data;
    packed_rows_.reset(packing_room(span, features_));
    packed_weights_.reset(weighted ? packing_room(span, 1) : 0);
    T* next_row = packed_rows_.data();
    double* next_weight = packed_weights_.data();
    selection_.for_each_piece(
        selection_.in_whole_words(span), piece_, [&](Index first, Index length) {
          if (!selection_.any_used(first, length)) return;
          const uint8_t* used = selection_.used + first;
          const T* rows = values_.read(first * features_, length * features_);
          visit_features(features_,
                         [&](auto width) { next_row = pack(used, length, width, rows, next_row); });
          if (!weighted) return;
          next_weight = pack(used, length, Single{}, weights_.read(first, length), next_weight);
        });
    fetch_ahead(span);
    return {span, start, packed_rows_.data(), weighted ? packed_weights_.data() : nullptr};
  }

  // Gathering reads in bursts, so the next span is fetched while this one is worked on. Its place
  // is a guess, which is right if the picture is contiguous.
  void fetch_ahead(const Span& span) const {
    const View& values = selection_.points.values;
    const Index pixel_bytes = features_ * itemsize(values.dtype);
    if (values.strides[values.ndim - 2] != pixel_bytes) return;
    prefetch(values.data, span.end * pixel_bytes, min(span.end - span.begin, piece_) * pixel_bytes);
  }

  const Selection& selection_;
  Index features_, batch_;
  Index piece_;  // the pixels to gather from at one time: enough for a batch with a few gaps
  Reader<T> values_;
  Reader<double> weights_;
  Buffer<T> packed_rows_;
  Buffer<double> packed_weights_;
};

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
