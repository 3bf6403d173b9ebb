// Centres in panels of neighbours, with what all threads need in order to rule panels out.
#pragma once

#include "kernels/clustering/many/scoreboard.hpp"
#include "kernels/clustering/screen.hpp"

namespace imkern::many {
namespace {

// Roughly how long it takes to score one vector against one panel.
inline double nanoseconds_per_panel(Index features) { return (features + 32) * 2.0 / kWidth; }

// The squared distance, whose last bits depend on the width of a vector.
template <class T>
double distance_in_any_order(const T* point, const double* center, Index features) {
  constexpr Index kStep = kLanes<double>;
  constexpr Index kCenterBytesAhead = 1024;  // scoring reads only codes, so a centre isn't cached
  Vec<double> parts{};
  Index f = 0;
  for (; f + kStep <= features; f += kStep) {
    prefetch(center + f, kCenterBytesAhead, kVectorBytes);
    const Vec<double> steps = load_doubles(point + f) - load(center + f);
    parts += steps * steps;
  }
  double sum = distance(point + f, center + f, features - f);
  unroll<kStep>([&](auto lane) { sum += parts[lane.value]; });
  return sum;
}

class PanelledCenters {
 public:
  // `order` has the label of the centre in each place. They are coded from `common_origin`.
  PanelledCenters(Context& context, const View& view, const int32_t* order,
                  const float* common_origin)
      : count(view.shape[0]),
        features(view.shape[1]),
        labels(order),
        origin(common_origin),
        panels(count, features),
        eligible(panels.count, 0),
        signposts(0, features),
        values_(static_cast<const double*>(view.data)),
        codes_(panels.count * kPanel, features, origin),
        gap_stride_(round_up(panels.count, kWidth)) {
    Buffer<double> squares(count);  // by label
    for (Index panel = 0; panel < panels.count; ++panel) {
      context.checkpoint();
      const Index first = panel * kPanel;
      const double* rows[kPanel];  // any that are left over repeat the last centre
      for (Index i = 0; i < kPanel; ++i) rows[i] = in_place(min(first + i, count - 1));
      for (Index i = 0; i < kPanel; i += kRows) codes_.encode_rows(first + i, rows + i);
      for (Index place = first; place < end_of(panel); ++place) {
        panels.put(place, codes_, place);
        squares[labels[place]] = codes_.squares[place];
      }
    }
    retire_repeats(values_, count, features, squares.data());
    for (Index place = 0; place < count; ++place) {
      if (squares[labels[place]] < kInfinity) eligible[place / kPanel] |= 1u << place % kPanel;
    }
    measure_gaps(context);
  }

  const double* in_place(Index place) const { return values_ + labels[place] * features; }

  // Fills `signposts`.
  void put_up_signposts() {
    signposts.reset(panels.count);
    Codes code(1, features, origin);
    Buffer<double> mean;
    for (Index panel = 0; panel < panels.count; ++panel) {
      const double share = 1.0 / (end_of(panel) - panel * kPanel);
      mean.assign(features, 0);
      for (Index place = panel * kPanel; place < end_of(panel); ++place) {
        const double* const center = in_place(place);
        for (Index f = 0; f < features; ++f) mean[f] += share * center[f];
      }
      code.encode(mean.data(), 1);
      signposts.put(panel, code, 0);
    }
  }

  // Fills `drifts`.
  void measure_drifts(const double* previous) {
    constexpr double kRoundUp = 1 + 0x1p-20;
    drifts.assign(panels.count, 0);
    for (Index place = 0; place < count; ++place) {
      const double* const before = previous + labels[place] * features;
      const double moved = __builtin_sqrt(distance_in_any_order(before, in_place(place), features));
      drifts[place / kPanel] = max(drifts[place / kPanel], float(moved * kRoundUp));
    }
  }

  // For each panel, a distance from the centre in this place within which it has none of its own.
  const float* gaps_from(Index place) const { return &gaps_[place * gap_stride_]; }

  const Index count, features;
  const int32_t* const labels;  // by place
  const float* const origin;
  Panels panels;
  // For each panel, a bit for each place that holds a centre, unless it repeats an earlier one.
  Buffer<uint32_t> eligible;
  Panels signposts;      // place p has the mean of panel p
  Buffer<float> drifts;  // for each panel, the farthest that any of its centres has moved

 private:
  Index end_of(Index panel) const { return min((panel + 1) * kPanel, count); }

  // Scores each panel against those before it.
  void measure_gaps(Context& context) {
    gaps_.assign(panels.count * kPanel * gap_stride_, 0);
    const double cost = nanoseconds_per_panel(features) * count * panels.count / 2;
    parallel_for(context, panels.count, cost, [&](Index panel) {
      for (Index other = 0; other < panel; ++other) measure_gaps(panel, other);
    });
  }

  // Two panels make a square of scores. The least of each row is from one of the first's centres to
  // the second, and the least of each column is the other way.
  [[gnu::flatten]] void measure_gaps(Index down, Index across) {
    Floats columns[kPanelParts];
    unroll<kPanelParts>([&](auto part) { columns[part] = splat(float(kInfinity)); });
    for (Index first = down * kPanel; first < (down + 1) * kPanel; first += kRows) {
      int32_t rows[kRows];
      unroll<kRows>([&](auto r) { rows[r] = int32_t(first + r); });
      Floats scores[kRows][kPanelParts];
      panels.score(across, codes_, rows, scores);
      unroll<kRows, kPanelParts>(
          [&](auto r, auto part) { columns[part] = min(columns[part], scores[r][part]); });
      note_gaps(first, kRows, across, least_of_each(scores));
    }
    unroll<kPanelParts>([&](auto part) {
      note_gaps(across * kPanel + part * kWidth, kWidth, down, columns[part]);
    });
  }

  void note_gaps(Index first, Index places, Index panel, Floats least_scores) {
    const Floats gaps = codes_.doubt_from(first).least_distance(least_scores);
    for (Index i = 0; i < places; ++i) gaps_[(first + i) * gap_stride_ + panel] = gaps[i];
  }

  const double* const values_;
  Codes codes_;  // by place
  const Index gap_stride_;
  Buffer<float> gaps_;
};

}  // namespace
}  // namespace imkern::many
