// One line of a tile of keys, held in registers.
//
// A line is kVectors vectors, to which its pixels are dealt in turn. With four vectors of four:
//
//   vector 0:  0  4  8 12        So most of a pixel's neighbours are in the same lane of another
//   vector 1:  1  5  9 13        vector, and values are carried along the whole line for little
//   vector 2:  2  6 10 14        more than the cost of one vector.
//   vector 3:  3  7 11 15
#pragma once

#include "core/simd.hpp"

namespace imkern {
namespace {

// Carries values along a vector as far as the limits let them go, towards higher lanes if kBytes
// is positive. Each step is a clamp and clamps compose, so the reach doubles every round.
template <int kBytes, class V>
[[gnu::always_inline]] inline V carry_in_vector(V values, V limits) {
  values = max(values, min(limits, shift_lanes<kBytes>(values)));
  if constexpr (2 * kBytes == kVectorBytes || 2 * kBytes == -kVectorBytes) {
    return values;
  } else {
    return carry_in_vector<2 * kBytes>(values, min(limits, shift_lanes<kBytes>(limits)));
  }
}

template <class Key, Index kVectors>
struct KeyLine {
  using V = Vec<Key>;
  static constexpr Index kLast = kVectors - 1;
  static constexpr int kKeyBytes = sizeof(Key);

  [[gnu::always_inline]] static KeyLine at(const Key* keys) {
    KeyLine line;
    unroll<kVectors>([&](auto i) { line.v[i] = load(keys + i * kLanes<Key>); });
    return line;
  }

  [[gnu::always_inline]] void store_at(Key* keys) const {
    unroll<kVectors>([&](auto i) { store(keys + i * kLanes<Key>, v[i]); });
  }

  [[gnu::always_inline]] KeyLine raised_to(KeyLine other) const {
    unroll<kVectors>([&](auto i) { other.v[i] = max(v[i], other.v[i]); });
    return other;
  }

  [[gnu::always_inline]] KeyLine held_under(KeyLine other) const {
    unroll<kVectors>([&](auto i) { other.v[i] = min(v[i], other.v[i]); });
    return other;
  }

  [[gnu::always_inline]] bool differs_from(const KeyLine& other) const {
    V difference{};
    unroll<kVectors>([&](auto i) { difference |= v[i] ^ other.v[i]; });
    return any(difference);
  }

  // The highest of each pixel and the two beside it, given the vectors before and after the line.
  [[gnu::always_inline]] KeyLine widened(V before = V{}, V after = V{}) const {
    KeyLine wide = *this;
    unroll<kLast>([&](auto i) {
      wide.v[i] = max(wide.v[i], v[i + 1]);
      wide.v[i + 1] = max(wide.v[i + 1], v[i]);
    });
    wide.v[0] = max(wide.v[0], concatenate<kVectorBytes - kKeyBytes>(before, v[kLast]));
    wide.v[kLast] = max(wide.v[kLast], concatenate<kKeyBytes>(v[0], after));
    return wide;
  }

  // Carries values along the line, to the right if kWay is 1 and to the left if -1: first through
  // the pixels that share a lane, then from lane to lane, and last into the lanes that they reach.
  template <int kWay>
  [[gnu::always_inline]] KeyLine carried(const KeyLine& limit) const {
    constexpr Index kEntry = kWay > 0 ? 0 : kLast, kExit = kLast - kEntry;
    KeyLine line = *this;
    V lowest_so_far[kVectors] = {limit.v[kEntry]};
    unroll<kLast>([&](auto passed) {
      const Index i = kEntry + (passed + 1) * kWay;
      line.v[i] = max(line.v[i], min(line.v[i - kWay], limit.v[i]));
      lowest_so_far[passed + 1] = min(lowest_so_far[passed], limit.v[i]);
    });
    line.v[kExit] = carry_in_vector<kWay * kKeyBytes>(line.v[kExit], lowest_so_far[kLast]);
    const V entering = shift_lanes<kWay * kKeyBytes>(line.v[kExit]);
    unroll<kLast>([&](auto passed) {
      const Index i = kEntry + passed * kWay;
      line.v[i] = max(line.v[i], min(entering, lowest_so_far[passed]));
    });
    return line;
  }

  V v[kVectors];
};

}  // namespace
}  // namespace imkern
