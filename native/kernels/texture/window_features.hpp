// Each feature of a row of windows at one offset: what it is made from, and its formula.
//
// A formula takes exact sums, and is the same whatever else is wanted. So are the feature's bits.
#pragma once

#include "kernels/texture/window_distributions.hpp"
#include "kernels/texture/window_matrices.hpp"
#include "kernels/texture/window_moments.hpp"
#include "kernels/texture/window_sums.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// What the wanted features are made from, which all the threads share.
struct Ingredients {
  Ingredients(const Features& wanted, int levels, Index most_pairs) : terms(levels, most_pairs) {
    for (Index f = 0; f < wanted.count; ++f) add(wanted.list[f]);
  }

  bool any_distribution() const {
    return distributions[kJoint] || distributions[kSum] || distributions[kDifference];
  }
  bool any_counting() const { return any_distribution() || afresh.size(); }
  // A matrix's cells are listed as they are met, which decides how a sum over them is rounded.
  bool depends_on_order() const {
    for (const Feature feature : afresh) {
      if (feature != Feature::maximum) return true;
    }
    return false;
  }

  Terms terms;
  bool distributions[kDistributions] = {};
  Buffer<Feature> afresh;  // the features that need the whole matrix

 private:
  static bool needs_whole_matrix(Feature feature) {
    enum Way { kSliding, kAfresh };
#define IMKERN_WAY(enumerator, name, needs, map) map,
    static constexpr Way kWays[] = {IMKERN_FEATURES(IMKERN_WAY)};
#undef IMKERN_WAY
    return kWays[int(feature)] == kAfresh;
  }

  void want(Summand summand) { terms.want(summand); }
  void want(Distribution distribution) { distributions[distribution] = true; }
  template <class... Each>
  void want(Each... each) {
    (want(each), ...);
  }

  void add(Feature feature) {
    if (needs_whole_matrix(feature)) return afresh.push(feature);
    switch (feature) {
      case Feature::contrast:
        return want(kD2);
      case Feature::dissimilarity:
      case Feature::difference_average:
        return want(kD1);
      case Feature::difference_variance:
        return want(kD1, kD2);
      case Feature::homogeneity:
        return want(kHomogeneity);
      case Feature::homogeneity_normalized:
        return want(kHomogeneityNormalized);
      case Feature::inverse_difference:
        return want(kInverseDifference);
      case Feature::inverse_difference_normalized:
        return want(kInverseDifferenceNormalized);
      case Feature::inverse_variance:
        return want(kInverseVariance);
      case Feature::mean:
      case Feature::sum_average:
        return want(kS1);
      case Feature::sum_variance:
      case Feature::cluster_tendency:
        return want(kS1, kS2);
      case Feature::cluster_shade:
        return want(kS1, kS2, kS3);
      case Feature::cluster_prominence:
        return want(kS1, kS2, kS3, kS4);
      case Feature::variance:
      case Feature::deviation:
      case Feature::correlation:
      case Feature::autocorrelation:
        return want(kS1, kS2, kD2);
      case Feature::second_moment:
      case Feature::energy:
      case Feature::entropy:
        return want(kJoint);
      case Feature::imc1:
      case Feature::imc2:
        return want(kJoint, kMargin);
      case Feature::sum_entropy:
        return want(kSum);
      case Feature::difference_entropy:
        return want(kDifference);
      default:
        fail("a feature that is marked kSliding has no formula for maps");
    }
  }
};

// No window holds more pixels than this, and so no more pairs.
inline Index most_pairs(const Texture& texture, const Index* radii) {
  Index pixels = 1;
  for (int axis = 0; axis < 3; ++axis)
    pixels *= min(2 * radii[axis] + 1, texture.image.shape[axis]);
  return pixels;
}

// What all the threads share.
struct MapJob {
  MapJob(Context& context_, const Texture& texture_, const Index* radii, const Features& wanted_)
      : context(context_),
        texture(texture_),
        wanted(wanted_),
        needs(wanted, texture.levels, most_pairs(texture, radii)),
        axes(texture, radii, /*may_turn=*/!needs.depends_on_order()),
        afresh{needs.afresh.data(), needs.afresh.size(), wanted.first_level, wanted.log_of_base},
        steps(context, most_pairs(texture, radii),
              {/*kDoubled=*/needs.any_distribution(), /*kMirrored=*/needs.distributions[kJoint],
               /*kSingle=*/needs.distributions[kMargin],
               /*kIgnored=*/texture.mask.data != nullptr}) {}

  Context& context;
  const Texture& texture;
  const Features& wanted;
  Ingredients needs;
  MapAxes axes;
  Features afresh;
  CountSteps steps;
};

// A feature of each window in a row. It means nothing for a window that has no pair.
//
// Many features are means over the pairs. These are left as sums, for the caller to divide as it
// stores them, when it would otherwise be waiting for memory.
struct FeatureRow {
  enum Form {
    kValues,
    kSums,        // to be divided by the number of pairs, and multiplied by `scale`
    kNarrowSums,  // the same, as integers
    kSmallSums,   // the same, and exact as float32
  };

  const double* reals;
  Form form = kValues;
  double scale = 1;  // a power of 2
  const int32_t* integers = nullptr;
};

// One thread's windows. They go down a tile a row at a time, for one offset.
class WindowFeatures {
 public:
  explicit WindowFeatures(const MapJob& job)
      : job_(job),
        pacer_(job.context),
        pairs_(job.context, job.texture, job.axes),
        sums_(job.needs.terms, pairs_),
        of_sums_(&sums_[kS1]),
        of_differences_(&sums_[kD1]),
        distributions_(job.context, job.needs.distributions, job.steps, job.texture.levels, pairs_),
        matrices_(job.context, job.afresh, job.texture.levels, pairs_) {}

  // Returns false if no window of the tile has a pair.
  bool start(const Box& tile, const Offset& offset) {
    if (!pairs_.locate(tile, offset)) return false;
    sums_.start();
    if (job_.needs.any_distribution()) distributions_.start();
    if (job_.afresh.count) matrices_.start();
    values_.reset(padded(tile.length(2)));
    return true;
  }

  // Takes the tile's rows in turn, from 0.
  void move_to(Index y) {
    pacer_.count(pairs_.windows_across());
    sums_.move_to(pairs_.window_rows(y));
    if (job_.needs.any_distribution()) distributions_.move_to(y, pair_counts());
    if (job_.afresh.count) matrices_.move_to(y, pair_counts());
    of_sums_.move_on();
    of_differences_.move_on();
  }

  const int32_t* pair_counts() const { return sums_.counts(); }

  // The result lasts until the next call.
  FeatureRow find(Feature feature) {
    switch (feature) {
      case Feature::contrast:
        return mean(kD2);
      case Feature::dissimilarity:
      case Feature::difference_average:
        return mean(kD1);
      case Feature::difference_variance:
        return moment<2>(of_differences_);
      case Feature::homogeneity:
        return mean_weight(kHomogeneity);
      case Feature::homogeneity_normalized:
        return mean_weight(kHomogeneityNormalized);
      case Feature::inverse_difference:
        return mean_weight(kInverseDifference);
      case Feature::inverse_difference_normalized:
        return mean_weight(kInverseDifferenceNormalized);
      case Feature::inverse_variance:
        return mean_weight(kInverseVariance);
      case Feature::mean:
        return mean_level_sum(0.5);
      case Feature::sum_average:
        return mean_level_sum(1);
      case Feature::sum_variance:
      case Feature::cluster_tendency:
        return moment<2>(of_sums_);
      case Feature::cluster_shade:
        return moment<3>(of_sums_);
      case Feature::cluster_prominence:
        return moment<4>(of_sums_);
      case Feature::variance:
        return of_covariances([](double variance, double) { return variance; });
      case Feature::deviation:
        return of_covariances([](double variance, double) { return __builtin_sqrt(variance); });
      case Feature::correlation:
        return of_covariances([](double variance, double covariance) {
          return variance > 0 ? covariance / variance : 1;
        });
      case Feature::autocorrelation:
        return autocorrelation();
      case Feature::second_moment:
        return of_second_moment([](double moment) { return moment; });
      case Feature::energy:
        return of_second_moment([](double moment) { return __builtin_sqrt(moment); });
      case Feature::entropy:
        return entropy(kJoint);
      case Feature::sum_entropy:
        return entropy(kSum);
      case Feature::difference_entropy:
        return entropy(kDifference);
      case Feature::imc1:
        return of_information([](double information, double margin) {
          return margin > 0 ? 0 - information / margin : 0;
        });
      case Feature::imc2:
        return of_information([](double information, double) {
          return __builtin_sqrt(-__builtin_expm1(-2 * information));
        });
      default:
        return {matrices_.values(feature)};
    }
  }

 private:
  template <class ValueAt>
  FeatureRow each_window(const ValueAt& value_at) {
    fill_row(values_.data(), pairs_.windows_across(), value_at);
    return {values_.data()};
  }

  FeatureRow mean(Summand summand, double scale = 1) {
    constexpr double kExactInFloat = 0x1p24;
    BoxSum& sums = sums_[summand];
    if (!sums.is_narrow()) return {sums.reals(), FeatureRow::kSums, scale};
    const bool is_small = job_.needs.terms[summand].largest_sum <= kExactInFloat;
    return {nullptr, is_small ? FeatureRow::kSmallSums : FeatureRow::kNarrowSums, scale,
            sums.narrows()};
  }

  FeatureRow mean_weight(Summand summand) {
    return mean(summand, job_.needs.terms.resolution(summand));
  }

  FeatureRow mean_level_sum(double scale) {
    const double f = job_.wanted.first_level;
    if (f == 0) return mean(kS1, scale);
    const double* s1 = sums_[kS1].reals();
    const int32_t* counts = pair_counts();
    return {each_window([=](Index x) { return s1[x] + 2 * f * counts[x]; }).reals,
            FeatureRow::kSums, scale};
  }

  template <int kOrder>
  FeatureRow moment(WindowMoments& moments) {
    return each_window(
        moments.central<kOrder>(pairs_.windows_across(), pair_counts(), sums_.shares()));
  }

  // `formula(variance of i, covariance of i and j)`. The matrix is symmetric, so these are a
  // quarter of the variance of s, plus and minus the contrast.
  template <class Formula>
  FeatureRow of_covariances(Formula formula) {
    const double *d2 = sums_[kD2].reals(), *shares = sums_.shares();
    const auto tendency_at = of_sums_.central<2>(pairs_.windows_across(), pair_counts(), shares);
    return each_window([=](Index x) {
      const double tendency = tendency_at(x), contrast = d2[x] * shares[x];
      return formula((tendency + contrast) / 4, (tendency - contrast) / 4);
    });
  }

  // With f for the first level, (i + f)(j + f) = (s² - d²) / 4 + f s + f².
  FeatureRow autocorrelation() {
    BoxSum &s2 = sums_[kS2], &d2 = sums_[kD2];
    const double *s1 = sums_[kS1].reals(), *shares = sums_.shares();
    const double f = job_.wanted.first_level;
    const auto from = [=](Index x, double s2_less_d2) {
      return (s2_less_d2 / 4 + f * s1[x]) * shares[x] + f * f;
    };
    if (s2.is_wide()) {
      return each_window([&](Index x) { return from(x, real(s2.exact(x) - d2.exact(x))); });
    }
    return each_window(
        [=, a = s2.reals(), b = d2.reals()](Index x) { return from(x, a[x] - b[x]); });
  }

  // A pair is two entries of the matrix, so an entry's share is half a pair's.
  template <class Formula>
  FeatureRow of_second_moment(Formula formula) {
    const double *squares = distributions_.squares(), *shares = sums_.shares();
    return each_window([=](Index x) { return formula(squares[x] * shares[x] * shares[x] / 4); });
  }

  FeatureRow entropy(Distribution distribution) {
    const double *totals = distributions_.total_entropies(distribution), *shares = sums_.shares();
    const double scale = 0.5 / job_.wanted.log_of_base;
    return each_window([=](Index x) { return totals[x] * shares[x] * scale; });
  }

  // `formula(mutual information, entropy of a margin)`. The two margins are equal, so the
  // information is 2 H(margin) - H(joint).
  template <class Formula>
  FeatureRow of_information(Formula formula) {
    const double* joint = distributions_.total_entropies(kJoint);
    const double *margin = distributions_.total_entropies(kMargin), *shares = sums_.shares();
    const double scale = 0.5 / job_.wanted.log_of_base;
    return each_window([=](Index x) {
      const double information = max(0.0, 2 * margin[x] - joint[x]);
      return formula(information * shares[x] * scale, margin[x] * shares[x] * scale);
    });
  }

  const MapJob& job_;
  Pacer pacer_;
  TilePairs pairs_;
  WindowSums sums_;
  WindowMoments of_sums_, of_differences_;
  WindowDistributions distributions_;
  WindowMatrices matrices_;
  Buffer<double> values_;
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
