// The scores of a batch of points against some of the panels of centres.
//
// A score's lowest four bits are given over to its centre's place in the panel, so that the least
// of several scores says where it came from.
#pragma once

#include "kernels/clustering/many/codes.hpp"
#include "kernels/clustering/packing.hpp"

namespace imkern::many {
namespace {

// A table with an entry for each point and panel. Those of kPanel points lie together:
//
//     points 0-15: panel 0 | panel 1 | ... | points 16-31: panel 0 | panel 1 | ...
struct PanelTable {
  float* entries;
  Index panels;

  float* at(Index point, Index panel) const {
    const Index in_block = point & (kPanel - 1);
    return entries + (point - in_block) * panels + panel * kPanel + in_block;
  }
};

// Memory that will be read next. Scoring needs little from memory, and so fetches it meanwhile.
struct Lookahead {
  const void* base = nullptr;
  Index next = 0, end = 0, step = 0;  // in bytes

  void advance() {
    if (next < end) prefetch(base, next, step);
    next += step;
  }
};

class Scoreboard {
 public:
  // The capacity is a multiple of kPanel.
  Scoreboard(Index capacity, Index panels)
      : capacity_(capacity),
        listed_(capacity + kWidth),
        entries_(panels * capacity),
        scores_(panels * capacity * kPanel) {}

  // Starts on a batch of points, with nothing scored against any of the panels.
  void clear(Index points, Index panels) {
    points_ = points;
    minima = {entries_.data(), panels};
    fill(entries_.data(), panels * round_up(points, kPanel), float(kInfinity));
  }

  // Scores some of the points against a panel. `wanted(first)` gives a bit for each point in the
  // vector that starts there.
  template <class Wanted>
  void score(const Codes& points, const Panels& centers, Index panel, const Wanted& wanted) {
    int32_t* end = listed_.data();
    for (Index first = 0, count = points_; first < count; first += kWidth) {
      end = list_lanes(wanted(first), first, end);
    }
    while (end > listed_.data() && end[-1] >= points_) --end;
    if (end == listed_.data()) return;
    fill(end, kRows, end[-1]);
    score_listed(points, centers, panel, end);
  }

  // A bit for each of the panel's places whose score is at most the limit. It must be scored.
  uint32_t places_within(Index point, Index panel, float limit) const {
    const float* scores = &scores_[(panel * capacity_ + point) * kPanel];
    uint32_t places = 0;
    unroll<kPanelParts>([&](auto part) {
      places |= lanes_at_most(load(scores + part * kWidth), splat(limit)) << part * kWidth;
    });
    return places;
  }

  // For a vector of points: the least score, its panel, and the least in any other panel.
  struct Ranking {
    Floats best = splat(float(kInfinity)), runner_up = best;
    Ints panel{};

    // Numbered through all the panels.
    Ints place() const { return panel * int32_t(kPanel) + (Ints(best) & kPlaceBits); }
  };

  Ranking rank(Index first) const {
    Ranking ranking;
    Ints number{};
    for (Index panel = 0; panel < minima.panels; ++panel, number += 1) {
      const Floats least = load(minima.at(first, panel));
      ranking.panel = least < ranking.best ? number : ranking.panel;
      ranking.runner_up = min(ranking.runner_up, max(ranking.best, least));
      ranking.best = min(ranking.best, least);
    }
    return ranking;
  }

  PanelTable minima{};  // each point's least score in each panel; infinite if it has none
  Lookahead lookaheads[2];

 private:
  static constexpr int32_t kPlaceBits = kPanel - 1;

  // Appends `first` plus the number of each chosen lane. It may write a whole vector.
  static int32_t* list_lanes(uint32_t chosen, Index first, int32_t* end) {
#if defined(__AVX2__)
    store(end, compress(lane_numbers() + int32_t(first), chosen));
    return end + count_bits(chosen);
#else
    for (Index lane = 0; lane < kWidth; ++lane) {
      *end = int32_t(first + lane);
      end += chosen >> lane & 1;
    }
    return end;
#endif
  }

  [[gnu::flatten, gnu::noinline]] void score_listed(const Codes& points, const Panels& centers,
                                                    Index panel, const int32_t* end) {
    float* const all_scores = &scores_[panel * capacity_ * kPanel];
    const PanelTable table = minima;
    for (const int32_t* rows = listed_.data(); rows < end; rows += kRows) {
      for (Lookahead& lookahead : lookaheads) lookahead.advance();
      Floats scores[kRows][kPanelParts];
      centers.score(panel, points, rows, scores);
      unroll<kRows, kPanelParts>([&](auto r, auto part) {
        const Ints places = lane_numbers() + int32_t(part * kWidth);
        scores[r][part] = Floats((Ints(scores[r][part]) & ~kPlaceBits) | places);
        store(all_scores + rows[r] * kPanel + part * kWidth, scores[r][part]);
      });
      const Floats least = least_of_each(scores);
      unroll<kRows>([&](auto r) { *table.at(rows[r], panel) = least[r.value]; });
    }
  }

  const Index capacity_;
  Index points_ = 0;
  Buffer<int32_t> listed_;  // the points to score, then copies of the last
  Buffer<float> entries_;   // of `minima`
  Buffer<float> scores_;    // (panels, capacity, kPanel)
};

}  // namespace
}  // namespace imkern::many
