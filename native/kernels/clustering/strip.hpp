// Screening a strip: as many vectors of points as the registers can score against a group of
// centres. Each lane is one point, and all that follows happens in every lane at once.
//
// With few features, tracking each point's best centre and its runner-up would cost more than the
// scores do. Instead, think of the scores as a table with a row for each group, and keep only the
// least of each row and of each column. That takes two operations a score:
//
//                place 0   1   2   3     group minima
//     group 0         41  17  62  35     17
//     group 1         28  53   9  44      9  <
//     group 2         70  31  26  58     26
//     place minima    28  17   9  35
//                              ^
//
// The limit is the best score plus the most that rounding could hide (see screen.hpp), and a centre
// is a candidate if both of its minima are within it. With a limit of 10 there is one candidate,
// centre 1·4 + 2, and it has won. With a limit of 20, groups 0 and 1 and places 1 and 2 make four
// candidates, and exact distances decide between them.
//
// Centres are numbered in the screen's order throughout.
#pragma once

#include "kernels/clustering/screen.hpp"

namespace imkern {
namespace {

// Features is Index, or a compile-time constant for points that have only a few.
template <class Features>
constexpr bool kManyFeatures = std::is_integral_v<Features>;

// A strip lives only inside `label_strips`. Everything is inlined into that function, so that the
// arrays can be registers, and it is inlined into nothing, so that it has the registers to itself.
template <class T, class Features>
class Strip {
 public:
  using V = Vec<float>;
  static constexpr Index kWidth = kLanes<float>, kGroup = Screen::kGroup;
  // AVX-512 has twice the registers, which a long loop over the features can put to use.
  static constexpr Index kVectors = kVectorBytes == 64 && kManyFeatures<Features> ? 4 : 2;

  // Labels up to a tile of points, and may write `winners` to the end of the tile. The points come
  // twice: as `rows`, and measured from the screen's origin as `columns` that are kTilePoints
  // apart. Only those whose bits are set in `wanted` are sure to be right, and only their rows are
  // read. `group_minima` is scratch, with kVectors for each group.
  [[gnu::flatten, gnu::noinline]] static void label_strips(
      const Screen& screen, Features features, const float* __restrict columns, const T* rows,
      Index count, uint64_t wanted, V* __restrict group_minima, int32_t* winners) {
    for (Index first = 0; first < count; first += kVectors * kWidth) {
      Strip strip(screen, features, columns + first, group_minima);
      if (strip.sorted_) {
        strip.score_groups_within_reach();
      } else {
        strip.score_all_groups();
      }
      strip.choose_winners(rows + first * features, wanted >> first, winners + first);
    }
  }

 private:
  using Ints = Vec<int32_t>;

  // A winner is found by addition alone. Each minimum within the limit adds a ticket to the point's
  // tally, and its share of the centre's number: the place, or the group's first centre. The best
  // score always brings two tickets, so the tally starts two short. In the drawing:
  //
  //     limit 10    -2 tickets + (ticket + 2) + (ticket + 4) = 6, the winner
  //     limit 20    four tickets come in, so the tally is at least kTicket: unsure
  static constexpr float kTicket = Screen::kMostCenters;

  Strip(const Screen& screen, Features features, const float* columns, V* group_minima)
      : screen_(screen),
        features_(features),
        columns_(columns),
        group_minima_(group_minima),
        sorted_(kManyFeatures<Features> && screen.sorted()) {
    unroll<kVectors, kGroup>(
        [&](auto v, auto place) { place_minima_[v][place] = splat(Screen::kNever); });
    unroll<kVectors>([&](auto v) { lengths_[v] = positions_[v] = V{}; });
    for (Index f = 0; f < features_; ++f) {
      unroll<kVectors>([&](auto v) {
        const V x = feature(f, v);
        lengths_[v] = multiply_add(x, x, lengths_[v]);
        if (sorted_) positions_[v] = multiply_add(x, splat(screen_.axis[f]), positions_[v]);
      });
    }
  }

  V feature(Index f, Index v) const { return load(columns_ + f * kTilePoints + v * kWidth); }
  V& group_minimum(Index group, Index v) const { return group_minima_[group * kVectors + v]; }

  static V least(const V (&scores)[kGroup]) {
    return min(min(scores[0], scores[1]), min(scores[2], scores[3]));
  }

  // The highest score that could still win. It is NaN where a score might have overflowed. Tests
  // are all of the form `score > limit`, so a NaN rules nothing out.
  V limit(Index v) const {
    const V best = least(place_minima_[v]);
    // The bound of screen.hpp is 5|X|² + 3R², and R² = |X|² + best.
    const V bound = 8 * lengths_[v] + 3 * best;
    const V margin = screen_.tolerance * bound + Screen::kUnderflow;
    return max(best, lengths_[v]) <= Screen::kNear ? best + margin : splat(float(kNaN));
  }

  // Finds |C|² - 2 X·C for one group of centres, and keeps the minima.
  void score_group(Index group) {
    const float* __restrict slopes = &screen_.slopes[group * kGroup * features_];
    V scores[kVectors][kGroup];
    unroll<kVectors, kGroup>([&](auto v, auto place) {
      scores[v][place] = splat(screen_.lengths[group * kGroup + place]);
    });
    for (Index f = 0; f < features_; ++f) {
      unroll<kGroup, kVectors>([&](auto place, auto v) {
        const V slope = splat(slopes[f * kGroup + place]);
        scores[v][place] = multiply_add(feature(f, v), slope, scores[v][place]);
      });
    }
    unroll<kVectors, kGroup>([&](auto v, auto place) {
      place_minima_[v][place] = min(scores[v][place], place_minima_[v][place]);
    });
    unroll<kVectors>([&](auto v) { group_minimum(group, v) = least(scores[v]); });
  }

  void score_all_groups() {
    end_ = screen_.groups;
    for (Index group = 0; group < end_; ++group) score_group(group);
  }

  // Works outwards along the axis, for as long as any point could reach the next centre. The reach
  // shrinks as better scores are found.
  void score_groups_within_reach() {
    constexpr float kAbove = 1, kBelow = -1;
    const float inner_point = positions_[1][0];
    begin_ = end_ = group_at(inner_point);
    for (bool more = true; more;) {
      const bool up = end_ < screen_.groups && within_reach(end_ * kGroup, kAbove);
      const bool down = begin_ > 0 && within_reach(begin_ * kGroup - 1, kBelow);
      if (up) score_group(end_++);
      if (down) score_group(--begin_);
      more = up || down;
    }
  }

  // The last group that starts below a position on the axis, or else the first.
  Index group_at(float position) const {
    Index group = 0;
    while (group + 1 < screen_.groups && screen_.positions[(group + 1) * kGroup] < position) {
      ++group;
    }
    return group;
  }

  // Whether this centre, or one further to that side, could win any point. A gap along the axis is
  // no longer than the distance.
  bool within_reach(Index center, float side) const {
    Ints reached{};
    unroll<kVectors>([&](auto v) {
      const V gap = max(side * (screen_.positions[center] - positions_[v]), V{});
      const V squared_reach = limit(v) + lengths_[v];
      reached |= ~(gap * gap > squared_reach);
    });
    return any(reached);
  }

  void choose_winners(const T* rows, uint64_t wanted, int32_t* winners) const {
    V limits[kVectors], tallies[kVectors];
    unroll<kVectors>([&](auto v) { limits[v] = limit(v); });
    count_tickets(limits, tallies);
    unroll<kVectors>([&](auto v) {
      const Index first = v * kWidth;
      const V winner = min(tallies[v], splat(kTicket));
      store(winners + first, __builtin_convertvector(winner, Ints));
      const Ints unsure = winner == kTicket;
      if (!any(unsure)) return;

      Ints places = places_within(v, limits[v]) & unsure;
      for (Index lane = 0; lane < kWidth; ++lane) {
        if (!(wanted >> (first + lane) & 1)) places[lane] = 0;
      }
      if (!any(places)) return;
      decide_exactly(screen_, features_, group_minima_ + v, begin_, end_, limits[v], places,
                     rows + first * features_, winners + first);
    });
  }

  void count_tickets(const V (&limits)[kVectors], V (&tallies)[kVectors]) const {
    unroll<kVectors>([&](auto v) { tallies[v] = splat(-2 * kTicket); });
    unroll<kVectors, kGroup>([&](auto v, auto place) {
      tallies[v] += place_minima_[v][place] > limits[v] ? V{} : splat(kTicket + place);
    });
    V group_ticket = splat(kTicket + begin_ * kGroup);
    for (Index group = begin_; group < end_; ++group, group_ticket += kGroup) {
      unroll<kVectors>(
          [&](auto v) { tallies[v] += group_minimum(group, v) > limits[v] ? V{} : group_ticket; });
    }
  }

  // For each lane, a bit for each place whose minimum is within the limit.
  Ints places_within(Index v, V limit) const {
    Ints places{};
    unroll<kGroup>([&](auto place) {
      const Ints within = ~(place_minima_[v][place] > limit);
      places |= within & (1 << place);
    });
    return places;
  }

  // Decides between one vector's candidates by their exact distances, in the lanes where `places`
  // has any bit. It is static because a call that took `this` would force the strip into memory.
  [[gnu::noinline]] static void decide_exactly(const Screen& screen, Features features,
                                               const V* group_minima, Index begin, Index end,
                                               V limit, Ints places, const T* rows,
                                               int32_t* winners) {
    double nearest[kWidth];
    int32_t nearest_label[kWidth] = {};
    fill(nearest, kWidth, kInfinity);
    const auto try_center = [&](Index lane, Index center) {
      const int32_t label = screen.labels[center];
      const double exact =
          distance(rows + lane * features, screen.centers + label * features, features);
      if (exact < nearest[lane] || (exact == nearest[lane] && label < nearest_label[lane])) {
        nearest[lane] = exact;
        nearest_label[lane] = label;
        winners[lane] = int32_t(center);
      }
    };

    for (Index group = begin; group < end; ++group) {
      const Ints candidates = places & ~(group_minima[group * kVectors] > limit);
      // Only a lane's lowest byte can have bits, so this meets each lane once.
      for_each_bit(differing_bytes(candidates, Ints{}), [&](Index byte) {
        const Index lane = byte / Index(sizeof(int32_t));
        for_each_bit(uint32_t(places[lane]), [&](Index place) {
          // The last group may be padded with places that have no centre.
          try_center(lane, min(group * kGroup + place, screen.count - 1));
        });
      });
    }
    for (Index lane = 0; lane < kWidth; ++lane) {
      if (places[lane] && nearest[lane] == kInfinity) fail_not_finite();
    }
  }

  // Calls `body` with the number of each bit that is set, lowest first.
  template <class Body>
  static void for_each_bit(uint64_t bits, const Body& body) {
    for (; bits; bits &= bits - 1) body(__builtin_ctzll(bits));
  }

  const Screen& screen_;
  const Features features_;
  const float* const columns_;
  V* const group_minima_;
  const bool sorted_;
  Index begin_ = 0, end_ = 0;  // groups begin_..end_-1 have been scored
  V place_minima_[kVectors][kGroup];
  V lengths_[kVectors];    // |X|²
  V positions_[kVectors];  // along the screen's axis, if it is sorted
};

}  // namespace
}  // namespace imkern
