// The nearest centre to each point: the screen of screen.hpp, then the exact distance wherever its
// rounding could have changed the answer.
//
// Points arrive as rows, but vectors run across points. So a tile of them is transposed, measured
// from the screen's origin, and screened a strip at a time (see strip.hpp):
//
//     rows          columns
//     r0 g0 b0      r0 r1 r2 ... r31 | r32 ... r63
//     r1 g1 b1      g0 g1 g2 ... g31 | g32 ... g63
//     ...           b0 b1 b2 ... b31 | b32 ... b63
//                      one strip        the next
//
// If the screen's centres are sorted along an axis, a strip skips those that none of its points can
// reach. That pays only if its points lie close together, so they are roughly sorted too.
#pragma once

#include "kernels/clustering/strip.hpp"

namespace imkern {
namespace {

constexpr int32_t kMissingLabel = -1;

// One thread's scratch for labelling points. It does nothing until it is given points, so the
// screen may be null.
template <class T, class Features>
class Labeller {
 public:
  Labeller(const Screen* screen, Features features)
      : screen_(screen),
        features_(features),
        columns_(features * kTilePoints),
        shifted_(features * kTilePoints),
        group_minima_(screen ? screen->groups * PointStrip::kVectors : 0) {}

  // If there are flags in `used`, the rows that are not in use may hold anything, and get
  // kMissingLabel. The screen must then be unsorted.
  void label(const T* rows, const uint8_t* used, Index count, int32_t* labels) {
    if (kManyFeatures<Features> && screen_->sorted()) return label_in_order(rows, count, labels);
    // The centres are in their own order, so a winner's number is its label.
    const Index tile_bytes = kTilePoints * features_ * sizeof(T);
    for (Index i = 0; i < count; i += kTilePoints) {
      const T* tile = rows + i * features_;
      if (tile_bytes < kPrefetchAhead) prefetch(tile, kPrefetchAhead, tile_bytes);
      label_tile(tile, used ? used + i : nullptr, min(kTilePoints, count - i), labels + i);
    }
  }

 private:
  using PointStrip = Strip<T, Features>;
  static constexpr Index kPrefetchAhead = 4096;  // bytes
  static constexpr int kBuckets = 256;

  // Makes tiles of points that are close along the screen's axis.
  void label_in_order(const T* rows, Index count, int32_t* labels) {
    sort_along_axis(rows, count, /*buckets=*/labels);
    const Index features = features_;
    tile_.reset(kTilePoints * features);
    for (Index start = 0; start < count; start += kTilePoints) {
      const Index size = min(kTilePoints, count - start);
      const int32_t* points = &order_[start];
      for (Index i = 0; i < size; ++i) {
        std::memcpy(&tile_[i * features], rows + points[i] * features, features * sizeof(T));
      }
      int32_t winners[kTilePoints];
      label_tile(tile_.data(), nullptr, size, winners);
      for (Index i = 0; i < size; ++i) labels[points[i]] = screen_->labels[winners[i]];
    }
  }

  // Fills order_ by a counting sort, into equal buckets from the lowest centre to the highest.
  // `buckets` is scratch, with room for each point's.
  void sort_along_axis(const T* rows, Index count, int32_t* buckets) {
    const float* axis = screen_->axis.data();
    const Index features = features_;
    const float lowest = screen_->positions[0], highest = screen_->positions.end()[-1];
    const float buckets_per_unit = kBuckets / (highest - lowest);
    // The centres' positions are measured from the screen's origin, but the rows are not.
    float start = lowest;
    for (Index f = 0; f < features; ++f) start += screen_->origin[f] * axis[f];

    int32_t starts[kBuckets + 1] = {};
    for (Index i = 0; i < count; ++i) {
      const T* row = rows + i * features;
      prefetch(row, kPrefetchAhead, features * sizeof(T));
      const float bucket = (dot(row, axis, features) - start) * buckets_per_unit;
      buckets[i] = int32_t(clamp<float>(bucket, 0, kBuckets - 1));
      ++starts[buckets[i] + 1];
    }
    for (int bucket = 0; bucket < kBuckets; ++bucket) starts[bucket + 1] += starts[bucket];

    order_.reset(count);
    for (Index i = 0; i < count; ++i) {
      int32_t& next_free = starts[buckets[i]];
      order_[next_free++] = int32_t(i);
    }
  }

  // Summed in several parts, which the compiler can keep in a vector.
  static float dot(const T* row, const float* axis, Index features) {
    constexpr Index kParts = 8;
    float parts[kParts] = {};
    for (Index f = 0; f + kParts <= features; f += kParts) {
      for (Index j = 0; j < kParts; ++j) parts[j] += float(row[f + j]) * axis[f + j];
    }
    float sum = 0;
    for (Index f = features / kParts * kParts; f < features; ++f) sum += float(row[f]) * axis[f];
    for (const float part : parts) sum += part;
    return sum;
  }

  // Writes the winners' numbers in the screen's order of centres.
  void label_tile(const T* rows, const uint8_t* used, Index count, int32_t* winners) {
    static_assert(kTilePoints == kWordPixels);
    const uint64_t wanted = used ? word_at(used, 0, count) : ~uint64_t{0} >> (kTilePoints - count);
    if (!wanted) return fill(winners, count, kMissingLabel);
    to_columns(rows, count, features_, columns_.data());
    shift_to_origin();
    // At the origin, missing points cost the screen no more than others do.
    if (used) replace_unwanted(wanted, features_, 0.0f, shifted_.data());
    // A strip writes whole vectors, for which a short tile has no room in `winners`.
    alignas(64) int32_t padded[kTilePoints];
    int32_t* target = count == kTilePoints ? winners : padded;
    PointStrip::label_strips(*screen_, features_, shifted_.data(), rows, count, wanted,
                             group_minima_.data(), target);
    if (used) replace_unwanted(wanted, 1, kMissingLabel, target);
    if (target == padded) std::memcpy(winners, padded, count * sizeof(int32_t));
  }

  // In each of `count` columns, overwrites the entries whose bits in `wanted` are not set.
  template <class Value>
  static void replace_unwanted(uint64_t wanted, Index count, Value filler, Value* columns) {
    Vec<int32_t> lane_bits{};
    unroll<kLanes<Value>>([&](auto lane) { lane_bits[lane.value] = 1 << lane; });
    unroll<kTilePoints / kLanes<Value>>([&](auto v) {
      const Index first = v * kLanes<Value>;
      const Vec<int32_t> kept = lane_bits & int32_t(wanted >> first);
      for (Index column = 0; column < count; ++column) {
        Value* entries = columns + column * kTilePoints + first;
        store(entries, kept ? load(entries) : splat(filler));
      }
    });
  }

  void shift_to_origin() {
    for (Index f = 0; f < features_; ++f) {
      const T* __restrict column = &columns_[f * kTilePoints];
      float* __restrict shifted = &shifted_[f * kTilePoints];
      const T origin = screen_->origin[f];
      for (Index i = 0; i < kTilePoints; ++i) shifted[i] = float(column[i] - origin);
    }
  }

  const Screen* screen_;
  Features features_;
  Buffer<T> tile_;         // the rows of a tile, where they have to be gathered
  Buffer<T> columns_;      // a tile, transposed
  Buffer<float> shifted_;  // those columns, measured from the screen's origin
  Buffer<Vec<float>> group_minima_;
  Buffer<int32_t> order_;  // the points, in order of their buckets
};

}  // namespace
}  // namespace imkern
