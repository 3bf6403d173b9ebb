// The nearest centre to each of a batch of points, from the scores of as few panels as may be.
//
// A point first scores its *home*: the panel where its nearest centre was last time, or else the
// one with the nearest signpost. The best centre there, A, is within some distance u, the *reach*.
// Another panel is scored only if its *bound*, which none of its centres is nearer than, is at
// most u. The triangle inequality gives two bounds, and the greater is kept:
//
//     from last time    its bound then, less the farthest that any of its centres has moved
//     from A            the gap between A and the panel, less u
//
// The first serves any points once the centres begin to settle. The second serves from the start,
// where the centres are spread along a few directions, as those of patches and spectra are.
//
// Scores only rule centres out. If more than one is left, float64 distances decide.
//
// Centres go by their places here, which are numbered through all the panels.
#pragma once

#include "kernels/clustering/many/centers.hpp"

namespace imkern::many {
namespace {

// What a batch of points has from its last search.
struct Trail {
  const int32_t* places;  // of the nearest centres then; null if this is the first search
  float* bounds;          // the entries of a PanelTable, to be kept up; null if there is no room
  float* scales;          // where the codes' scales are to be saved; null if nowhere
  bool scaled;            // whether they are there already
};

// One thread's scratch.
class PanelSearch {
 public:
  // The capacity is a multiple of kPanel.
  PanelSearch(const PanelledCenters& centers, Index capacity)
      : centers_(centers),
        panels_(centers.panels.count),
        vectors_(capacity / kWidth),
        codes_(capacity, centers.features, centers.origin),
        board_(capacity, panels_),
        homes_(capacity, 0),
        places_(capacity, 0),
        wanted_(panels_ * vectors_),
        gaps_(round_up(panels_, kWidth)),
        candidates_(centers.count),
        distances_(centers.count) {}

  // Returns the place of each point's nearest centre, which is valid until the next search.
  template <class T>
  const int32_t* search(const T* rows, Index count, const Trail& trail, const Lookahead& next) {
    count_ = count;
    if (trail.scaled) {
      codes_.encode_again(rows, count, trail.scales);
    } else {
      codes_.encode(rows, count);
      if (trail.scales) codes_.save_scales(count, trail.scales);
    }
    // The bounds are needed once each point has scored its home.
    const Index bound_bytes = trail.bounds ? panels_ * sizeof(float) : 0;
    board_.lookaheads[0] = {trail.bounds, 0, count * bound_bytes, kRows * bound_bytes};
    board_.lookaheads[1] = next;
    score_within_reach(trail);
    for (Index first = 0; first < count; first += kWidth) {
      float limits[kWidth];
      for_each_set_bit(pick_winners(first, limits), [&](Index lane) {
        const Index i = first + lane;
        places_[i] = settle(rows + i * centers_.features, list_candidates(i, limits[lane]));
      });
    }
    return places_.data();
  }

 private:
  static constexpr uint32_t kEveryPoint = (1u << kWidth) - 1;

  [[gnu::noinline]] void score_within_reach(const Trail& trail) {
    find_homes(trail.places);
    board_.clear(count_, panels_);
    for (Index panel = 0; panel < panels_; ++panel) {
      board_.score(codes_, centers_.panels, panel, [&](Index first) {
        return equal_lanes(load(&homes_[first]), splat(int32_t(panel)));
      });
    }
    if (panels_ == 1) return;

    const PanelTable bounds{trail.bounds, panels_};
    for (Index first = 0; first < count_; first += kWidth) {
      choose_panels(first, bounds, /*from_last_time=*/trail.places && trail.bounds);
    }
    for (Index panel = 0; panel < panels_; ++panel) {
      const uint16_t* const wanted = &wanted_[panel * vectors_];
      board_.score(codes_, centers_.panels, panel,
                   [&](Index first) { return wanted[size_t(first) / kWidth]; });
    }
    if (trail.bounds) renew(bounds);
  }

  // Without places from last time or signposts, any panel will do.
  void find_homes(const int32_t* last_places) {
    const Panels& signposts = centers_.signposts;
    if (last_places) {
      for (Index i = 0, count = count_; i < count; ++i)
        homes_[i] = last_places[i] / int32_t(kPanel);
    } else if (signposts.count) {
      board_.clear(count_, signposts.count);
      for (Index panel = 0; panel < signposts.count; ++panel) {
        board_.score(codes_, signposts, panel, [](Index) { return kEveryPoint; });
      }
      for (Index first = 0; first < count_; first += kWidth) {
        store(&homes_[first], min(board_.rank(first).place(), splat(int32_t(panels_ - 1))));
      }
    }
  }

  // Fills wanted_ for a vector of points, whose homes alone have been scored.
  [[gnu::flatten]] void choose_panels(Index first, const PanelTable bounds, bool from_last_time) {
    constexpr float kRoundDown = 1 - 0x1p-22f;
    const Scoreboard::Ranking home = board_.rank(first);
    const Floats reach = codes_.doubt_from(first).greatest_distance(home.best);
    gather_gaps(home.place());

    const float* const drifts = centers_.drifts.data();
    const Floats* const gaps = gaps_.data();
    uint16_t* const wanted = &wanted_[first / kWidth];
    for (Index panel = 0, panels = panels_, vectors = vectors_; panel < panels; ++panel) {
      Floats bound = gaps[panel] - reach;
      if (from_last_time) {
        bound = max(bound, (load(bounds.at(first, panel)) - drifts[panel]) * kRoundDown);
      }
      if (bounds.entries) store(bounds.at(first, panel), bound);
      const uint32_t at_home = equal_lanes(home.panel, splat(int32_t(panel)));
      wanted[panel * vectors] = uint16_t(lanes_at_most(bound, reach) & ~at_home);
    }
  }

  // Fills gaps_, with those from the centre in each lane's place.
  void gather_gaps(Ints places) {
    const float* rows[kWidth];
    unroll<kWidth>([&](auto lane) { rows[lane] = centers_.gaps_from(places[lane.value]); });
    for (Index start = 0; start < panels_; start += kWidth) {
      Floats square[kWidth];
      unroll<kWidth>([&](auto lane) { square[lane] = load(rows[lane] + start); });
      transpose(square);
      Floats* const gaps = &gaps_[start];
      unroll<kWidth>([&](auto i) { gaps[i] = square[i]; });
    }
  }

  // The bound of a panel that was scored is now as good as exact.
  void renew(const PanelTable bounds) const {
    const PanelTable minima = board_.minima;
    for (Index first = 0; first < count_; first += kWidth) {
      const Doubt doubt = codes_.doubt_from(first);
      for (Index panel = 0; panel < bounds.panels; ++panel) {
        const Floats least = load(minima.at(first, panel));
        float* const bound = bounds.at(first, panel);
        store(bound, least < float(kInfinity) ? doubt.least_distance(least) : load(bound));
      }
    }
  }

  // Gives a vector of points the places of their best scores, and finds the highest score that
  // could still win. Returns a bit for each point that has another score within that limit.
  [[gnu::noinline]] uint32_t pick_winners(Index first, float (&limits)[kWidth]) {
    const Scoreboard::Ranking ranking = board_.rank(first);
    const Doubt doubt = codes_.doubt_from(first);
    const Floats limit = doubt.greatest_score(doubt.greatest_distance(ranking.best));
    store(limits, limit);
    store(&places_[first], ranking.place());
    const Index count = min(kWidth, count_ - first);
    uint32_t unsure = lanes_at_most(ranking.runner_up, limit) & kEveryPoint >> (kWidth - count);
    for (Index lane = 0; lane < count; ++lane) {
      const uint32_t within = board_.places_within(first + lane, ranking.panel[lane], limits[lane]);
      unsure |= uint32_t{without_lowest_bit(within) != 0} << lane;
    }
    return unsure;
  }

  // Fills candidates_ with the centres whose scores are within the limit, and returns how many.
  Index list_candidates(Index point, float limit) {
    Index found = 0;
    for (Index panel = 0; panel < panels_; ++panel) {
      if (*board_.minima.at(point, panel) > limit) continue;
      const uint32_t within = board_.places_within(point, panel, limit) & centers_.eligible[panel];
      for_each_set_bit(within,
                       [&](Index i) { candidates_[found++] = int32_t(panel * kPanel + i); });
    }
    return found;
  }

  // The nearest candidate. Some points are about as far from most centres, as a flat patch is from
  // normalised ones. They take long, and tend to recur, so the last of them is remembered.
  template <class T>
  int32_t settle(const T* point, Index found) {
    if (found <= kPanel) return decide(point, found);
    const Index bytes = centers_.features * sizeof(T);
    if (hard_point_.size() == 0 || std::memcmp(point, hard_point_.data(), bytes) != 0) {
      hard_place_ = decide(point, found);
      hard_point_.reset(bytes);
      std::memcpy(hard_point_.data(), point, bytes);
    }
    return hard_place_;
  }

  // The same, afresh. Distances that are summed in lanes are quick, and rule out all but ties.
  template <class T>
  [[gnu::noinline]] int32_t decide(const T* point, Index found) {
    const Index features = centers_.features;
    double least = kInfinity;
    for (Index i = 0; i < found; ++i) {
      distances_[i] = distance_in_any_order(point, centers_.in_place(candidates_[i]), features);
      least = min(distances_[i], least);
    }
    const double limit = least * (1 + reordering_error(features));
    Index tied = 0;
    for (Index i = 0; i < found; ++i) {
      candidates_[tied] = candidates_[i];
      tied += distances_[i] <= limit;
    }
    if (tied == 1 && limit < kInfinity) return candidates_[0];

    int32_t winner = candidates_[0];
    least = kInfinity;
    for (Index i = 0; i < tied; ++i) {
      const int32_t place = candidates_[i];
      const double exact = distance(point, centers_.in_place(place), features);
      if (exact < least || (exact == least && centers_.labels[place] < centers_.labels[winner])) {
        least = exact;
        winner = place;
      }
    }
    if (least == kInfinity) fail_not_finite();
    return winner;
  }

  // Each of two distances is summed in two orders, and each sum has at most d roundings.
  static double reordering_error(Index features) { return 4 * (features + 1) * 0x1p-53; }

  const PanelledCenters& centers_;
  const Index panels_, vectors_;
  Index count_ = 0;  // of the batch's points
  Codes codes_;
  Scoreboard board_;
  Buffer<int32_t> homes_, places_;
  Buffer<uint16_t> wanted_;  // (panels, vectors): a bit for each point that must score the panel
  Buffer<Floats> gaps_;      // for a vector of points, to each panel
  Buffer<int32_t> candidates_;
  Buffer<double> distances_;
  Buffer<uint8_t> hard_point_;  // the bytes of the last point that had many candidates
  int32_t hard_place_ = 0;      // and its nearest centre
};

}  // namespace
}  // namespace imkern::many
