// The nearest centre to each point: the screen of screen.hpp, then the exact distance wherever its
// rounding could have changed the answer.
#pragma once

#include "kernels/clustering/screen.hpp"

namespace imkern {
namespace {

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
        group_minima_(screen ? screen->groups * kStrip : 0) {}

  void label(const T* rows, Index count, int32_t* labels) {
    if (kLong && screen_->sorted()) return label_in_order(rows, count, labels);
    const Index bytes = kTilePoints * features_ * sizeof(T);
    for (Index i = 0; i < count; i += kTilePoints) {
      if (bytes < 4096) prefetch(rows + i * features_, 4096, bytes);
      label_tile(rows + i * features_, min(kTilePoints, count - i), labels + i);
    }
  }

 private:
  using V = Vec<float>;
  static constexpr bool kLong = std::is_integral_v<Features>;
  static constexpr Index kWidth = kLanes<float>, kGroup = Screen::kGroup;
  // How many vectors of points the registers can score against a group of centres.
  static constexpr Index kStrip = kVectorBytes == 64 && kLong ? 4 : 2;

  // Makes tiles of points that are close along the screen's axis, by a counting sort.
  void label_in_order(const T* rows, Index count, int32_t* labels) {
    constexpr int kBuckets = 256;
    const float* axis = screen_->axis.data();
    const Index features = features_;
    float first = screen_->positions[0];
    const float scale = kBuckets / (screen_->positions.end()[-1] - first);
    for (Index f = 0; f < features; ++f) first += screen_->origin[f] * axis[f];

    int32_t starts[kBuckets + 1] = {};
    for (Index i = 0; i < count; ++i) {
      const T* row = rows + i * features;
      prefetch(row, 4096, features * sizeof(T));
      float parts[8] = {}, position = 0;
      for (Index f = 0; f + 8 <= features; f += 8) {
        for (Index j = 0; j < 8; ++j) parts[j] += float(row[f + j]) * axis[f + j];
      }
      for (Index f = features / 8 * 8; f < features; ++f) position += float(row[f]) * axis[f];
      for (const float part : parts) position += part;
      labels[i] = int32_t(clamp<float>((position - first) * scale, 0, kBuckets - 1));
      ++starts[labels[i] + 1];
    }
    for (int bucket = 0; bucket < kBuckets; ++bucket) starts[bucket + 1] += starts[bucket];
    order_.reset(count);
    for (Index i = 0; i < count; ++i) order_[starts[labels[i]]++] = int32_t(i);

    tile_.reset(kTilePoints * features);
    for (Index start = 0; start < count; start += kTilePoints) {
      const Index size = min(kTilePoints, count - start);
      int32_t found[kTilePoints];
      for (Index i = 0; i < size; ++i) {
        std::memcpy(&tile_[i * features], rows + order_[start + i] * features,
                    features * sizeof(T));
      }
      label_tile(tile_.data(), size, found);
      for (Index i = 0; i < size; ++i) labels[order_[start + i]] = screen_->labels[found[i]];
    }
  }

  // Writes the winners' places in the screen's order.
  void label_tile(const T* rows, Index count, int32_t* winners) {
    to_columns(rows, count, features_, columns_.data());
    for (Index f = 0; f < features_; ++f) {
      const T* __restrict column = &columns_[f * kTilePoints];
      float* __restrict shifted = &shifted_[f * kTilePoints];
      const T origin = screen_->origin[f];
      for (Index i = 0; i < kTilePoints; ++i) shifted[i] = float(column[i] - origin);
    }
    alignas(64) int32_t found[kTilePoints];
    int32_t* target = count == kTilePoints ? winners : found;
    for (Index first = 0; first < count; first += kStrip * kWidth) {
      label_strip(&shifted_[first], rows + first * features_, count - first, target + first);
    }
    if (target == found) std::memcpy(winners, found, count * sizeof(int32_t));
  }

  // Only the least score of each group is kept, and the least at each place in a group. A centre is
  // a candidate if both of its minima are, and that takes two operations a score.
  [[gnu::flatten]] void label_strip(const float* __restrict points, const T* rows, Index count,
                                    int32_t* winners) {
    const Screen& screen = *screen_;
    const Features features = features_;
    V* __restrict group_minima = group_minima_.data();
    V place_minima[kStrip][kGroup], lengths[kStrip] = {}, positions[kStrip] = {};
    const bool sorted = kLong && screen.sorted();
    unroll<kStrip, kGroup>([&](auto s, auto g) { place_minima[s][g] = splat(Screen::kNever); });
    for (Index f = 0; f < features; ++f) {
      unroll<kStrip>([&](auto s) {
        const V x = load(points + f * kTilePoints + s * kWidth);
        lengths[s] = multiply_add(x, x, lengths[s]);
        if (sorted) positions[s] = multiply_add(x, splat(screen.axis[f]), positions[s]);
      });
    }

    const auto score_group = [&](Index group) {
      const float* __restrict slopes = &screen.slopes[group * kGroup * features];
      V scores[kStrip][kGroup];
      unroll<kStrip, kGroup>(
          [&](auto s, auto g) { scores[s][g] = splat(screen.lengths[group * kGroup + g]); });
      for (Index f = 0; f < features; ++f) {
        unroll<kGroup, kStrip>([&](auto g, auto s) {
          scores[s][g] = multiply_add(load(points + f * kTilePoints + s * kWidth),
                                      splat(slopes[f * kGroup + g]), scores[s][g]);
        });
      }
      unroll<kStrip, kGroup>(
          [&](auto s, auto g) { place_minima[s][g] = min(scores[s][g], place_minima[s][g]); });
      unroll<kStrip>([&](auto s) { group_minima[group * kStrip + s] = least(scores[s]); });
    };
    // The highest score that could still win. No score is above a NaN.
    const auto limit = [&](auto s) {
      const V best = least(place_minima[s]);
      const V margin = screen.tolerance * (8 * lengths[s] + 3 * best) + Screen::kUnderflow;
      return max(best, lengths[s]) <= Screen::kNear ? best + margin : splat(float(kNaN));
    };

    Index begin = 0, end = 0;
    if (sorted) {
      // Work outwards from the points, for as long as any of them could reach the next centre.
      const auto within_reach = [&](Index center, float side) {
        Vec<int32_t> reached{};
        unroll<kStrip>([&](auto s) {
          const V gap = max(side * (screen.positions[center] - positions[s]), V{});
          reached |= ~(gap * gap > limit(s) + lengths[s]);
        });
        return any(reached);
      };
      while (end + 1 < screen.groups && screen.positions[(end + 1) * kGroup] < positions[1][0])
        ++end;
      begin = end;
      for (bool more = true; more;) {
        const bool up = end < screen.groups && within_reach(end * kGroup, 1);
        const bool down = begin > 0 && within_reach(begin * kGroup - 1, -1);
        if (up) score_group(end++);
        if (down) score_group(--begin);
        more = up || down;
      }
    } else {
      while (end < screen.groups) score_group(end++);
    }

    // Each minimum within the limit adds a ticket and its share of the centre's index, so a tally
    // below three tickets names a sole winner.
    constexpr float kTicket = Screen::kMostCenters;
    V limits[kStrip], tallies[kStrip], ticket = splat(kTicket + begin * kGroup);
    unroll<kStrip>([&](auto s) { limits[s] = limit(s), tallies[s] = splat(-2 * kTicket); });
    unroll<kStrip, kGroup>([&](auto s, auto g) {
      tallies[s] += place_minima[s][g] > limits[s] ? V{} : splat(kTicket + g);
    });
    for (Index group = begin; group < end; ++group, ticket += kGroup) {
      unroll<kStrip>([&](auto s) {
        tallies[s] += group_minima[group * kStrip + s] > limits[s] ? V{} : ticket;
      });
    }
    unroll<kStrip>([&](auto s) {
      const Index at = s * kWidth;
      const V winner = min(tallies[s], splat(kTicket));
      store(winners + at, __builtin_convertvector(winner, Vec<int32_t>));
      const Vec<int32_t> unsure = winner == kTicket;
      if (!any(unsure) || at >= count) return;
      Vec<int32_t> places{};
      unroll<kGroup>(
          [&](auto g) { places |= ~(place_minima[s][g] > limits[s]) & unsure & 1 << g; });
      for (Index lane = count - at; lane < kWidth; ++lane) places[lane] = 0;
      check(group_minima + s, begin, end, limits[s], places, rows + at * features, winners + at);
    });
  }

  static V least(const V (&scores)[kGroup]) {
    return min(min(scores[0], scores[1]), min(scores[2], scores[3]));
  }

  // Decides between candidates by their exact distances. `places` has, for each unsure lane, a bit
  // for each place in a group that may hold its winner.
  [[gnu::noinline]] void check(const V* group_minima, Index begin, Index end, V limit,
                               Vec<int32_t> places, const T* rows, int32_t* winners) const {
    const Screen& screen = *screen_;
    double nearest[kWidth];
    int32_t label[kWidth] = {};
    fill(nearest, kWidth, kInfinity);
    for (Index group = begin; group < end; ++group) {
      const Vec<int32_t> open = places & ~(group_minima[group * kStrip] > limit);
      for (uint64_t bytes = differing_bytes(open, Vec<int32_t>{}); bytes; bytes &= bytes - 1) {
        const Index lane = __builtin_ctzll(bytes) / sizeof(float);
        for (int bits = places[lane]; bits; bits &= bits - 1) {
          const Index c = min(group * kGroup + __builtin_ctz(bits), screen.count - 1);
          const int32_t rival = screen.labels[c];
          const double exact =
              distance(rows + lane * features_, screen.centers + rival * features_, features_);
          if (exact < nearest[lane] || (exact == nearest[lane] && rival < label[lane])) {
            nearest[lane] = exact, label[lane] = rival, winners[lane] = int32_t(c);
          }
        }
      }
    }
    for (Index lane = 0; lane < kWidth; ++lane) {
      if (places[lane] && nearest[lane] == kInfinity) fail_not_finite();
    }
  }

  const Screen* screen_;
  Features features_;
  Buffer<T> tile_, columns_;
  Buffer<float> shifted_;
  Buffer<V> group_minima_;
  Buffer<int32_t> order_;
};

}  // namespace
}  // namespace imkern
