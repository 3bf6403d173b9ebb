// The clusters' sums over the points of leaves that several centres contest.
//
// A point's distance to the candidate C, less that to the first candidate F, is linear in the
// point:
//
//     |X - C|² - |X - F|² = X·2(F - C) + |C|² - |F|².
//
// These scores take a multiply-add for each feature, and the first candidate's is 0. They name the
// winners unless some point's best two are too close to trust, and then exact distances do.
#pragma once

#include "kernels/clustering/tree/tree.hpp"

namespace imkern {
namespace {

// a·b + c, fused where that is sure to be quick. Only for scores, whose rounding reaches no result.
inline Doubles score_step(Doubles a, Doubles b, Doubles c) {
#if defined(__AVX512BW__)
  return _mm512_fmadd_pd(a, b, c);
#elif defined(__AVX2__)
  return _mm256_fmadd_pd(a, b, c);
#else
  return a * b + c;
#endif
}

// The gap beyond which two scores are in the order of the exact distances, if no coordinate is
// greater than `largest`. A score's terms add up to at most 6·d·largest², and a distance's to
// 4·d·largest². Each has at most d + 3 roundings, and a comparison involves two of each.
inline double safe_gap(Index features, double largest) {
  constexpr double kUnderflow = 1e-300, kSpare = 1.5;
  return kSpare * 20 * features * largest * largest * (features + 3) * 0x1p-53 + kUnderflow;
}

// One thread's sums.
template <class Features>
class BorderSums {
 public:
  BorderSums(const Fields& fields, Features features, const double* centers, Index clusters,
             double gap)
      : fields_(fields),
        features_(features),
        centers_(centers),
        gap_(gap),
        scorers_(clusters * (features + 1)),
        sums_(clusters * (features + 1)),
        touched_(clusters, false) {}

  [[gnu::flatten, gnu::noinline]] void add_leaf(Index begin, Index end, Candidates candidates) {
    for (Index i = 0; i < candidates.count; ++i) touch(candidates.numbers[i]);
    prepare_scorers(candidates);
    for (Index first = begin; first < end; first += kHandPoints) {
      Handful points(fields_, features_, first, end);
      Places winners;
      if (PerPointInHand least; !find_by_scores(points, candidates.count, winners)) {
        points.find_nearest(centers_, candidates, least, winners);
      }
      unroll<kHandVectors>([&](auto v) { winners[v] = points.in_leaf(v) ? winners[v] : -1; });
      if (fields_.weighted) weigh(points);
      for (Index i = 0; i < candidates.count; ++i) {
        // With many features, many a candidate wins nothing, and its sums are long.
        if (std::is_integral_v<Features> && !wins_any(winners, i)) continue;
        LaneSums* sums = &sums_[candidates.numbers[i] * (features_ + 1)];
        for_each_feature(features_, [&](Index f) { add(points.values[f], winners, i, sums[f]); });
        add(points.weights, winners, i, sums[features_]);
      }
    }
  }

  // Adds these sums to a task's others, and starts again.
  void drain(double* sums) {
    for (const int32_t cluster : to_drain_) {
      const Index row = cluster * (features_ + 1);
      for_each_feature(Index{features_ + 1},
                       [&](Index f) { sums[row + f] += sums_[row + f].total(); });
      touched_[cluster] = false;
    }
    to_drain_.reset(0);
  }

 private:
  // A task meets few of the clusters, so only their sums are cleared and drained.
  void touch(int32_t cluster) {
    if (touched_[cluster]) return;
    touched_[cluster] = true;
    to_drain_.push(cluster);
    fill(&sums_[cluster * (features_ + 1)], features_ + 1, LaneSums{});
  }

  // For each candidate after the first, a slope for each feature, and then the constant.
  void prepare_scorers(Candidates candidates) {
    const double* first = centers_ + candidates.numbers[0] * features_;
    for (Index i = 1; i < candidates.count; ++i) {
      const double* center = centers_ + candidates.numbers[i] * features_;
      double* __restrict scorer = &scorers_[i * (features_ + 1)];
      double constant = 0;
      for_each_feature(features_, [&](Index f) {
        scorer[f] = 2 * (first[f] - center[f]);
        constant += (center[f] - first[f]) * (center[f] + first[f]);
      });
      scorer[features_] = constant;
    }
  }

  // Returns whether every winner is certain.
  bool find_by_scores(const Handful<Features>& points, Index candidates, Places& winners) const {
    PerPointInHand best = {}, second, scores;
    unroll<kHandVectors>([&](auto v) {
      second[v] = splat(kInfinity);
      winners[v] = Masks{};
    });
    for (Index i = 1; i < candidates; ++i) {
      const double* scorer = &scorers_[i * (features_ + 1)];
      unroll<kHandVectors>([&](auto v) { scores[v] = splat(scorer[features_]); });
      for_each_feature(features_, [&](Index f) {
        unroll<kHandVectors>([&](auto v) {
          scores[v] = score_step(points.values[f][v], splat(scorer[f]), scores[v]);
        });
      });
      unroll<kHandVectors>([&](auto v) {
        winners[v] = scores[v] < best[v] ? splat(int64_t{i}) : winners[v];
        second[v] = min(max(scores[v], best[v]), second[v]);
        best[v] = min(scores[v], best[v]);
      });
    }
    Doubles narrowest = splat(kInfinity);
    unroll<kHandVectors>([&](auto v) { narrowest = min(second[v] - best[v], narrowest); });
    return !lanes_above(splat(gap_), narrowest);
  }

  void weigh(Handful<Features>& points) const {
    for_each_feature(features_, [&](Index f) {
      unroll<kHandVectors>([&](auto v) { points.values[f][v] *= points.weights[v]; });
    });
  }

  static bool wins_any(const Places& winners, Index place) {
    Masks won{};
    unroll<kHandVectors>([&](auto v) { won |= winners[v] == place; });
    return any(won);
  }

  // Adds the terms of the points that one candidate has won.
  static void add(const PerPointInHand& terms, const Places& winners, Index place, LaneSums& sum) {
    LaneSums more = sum;
    unroll<kHandVectors>([&](auto v) {
      Doubles& part = more.parts[v % LaneSums::kParts];
      part = winners[v] == place ? part + terms[v] : part;
    });
    sum = more;
  }

  const Fields& fields_;
  Features features_;
  const double* centers_;
  double gap_;
  Buffer<double> scorers_;
  Buffer<LaneSums> sums_;
  Buffer<bool> touched_;
  Buffer<int32_t> to_drain_;
};

}  // namespace
}  // namespace imkern
