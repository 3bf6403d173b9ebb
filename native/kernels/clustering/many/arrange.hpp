// Arranging centres so that those in one panel are neighbours.
//
// The centres are sorted along their principal axis and cut in two, between panels, and each part
// is arranged likewise. Any order would give the same labels, so a rough axis will do.
#pragma once

#include "imkern/context.hpp"
#include "kernels/clustering/many/codes.hpp"

namespace imkern::many {
namespace {

class Arranger {
 public:
  Arranger(Context& context, const double* centers, Index count, Index features)
      : context_(context),
        centers_(centers),
        features_(features),
        mean_(features),
        axis_(features),
        next_axis_(features),
        positions_(count) {}

  // Reorders a list of centres.
  void arrange(int32_t* list, Index count) {
    if (count <= kPanel) return;
    context_.checkpoint();
    find_axis(list, count);
    for (Index i = 0; i < count; ++i) {
      const double position = position_of(list[i]);
      positions_[list[i]] = position == position ? position : 0;  // NaN comes of overflow
    }
    sort_by(positions_.data(), list, count);
    const Index half = round_up(count / 2, kPanel);
    arrange(list, half);
    arrange(list + half, count - half);
  }

 private:
  static constexpr Index kSamples = 16, kRounds = 3;

  const double* center(Index label) const { return centers_ + label * features_; }

  // Power iteration on a few of the centres.
  void find_axis(const int32_t* list, Index count) {
    const auto sample = [&](Index i) { return list[i * count / kSamples]; };
    mean_.assign(features_, 0);
    for (Index i = 0; i < kSamples; ++i) {
      const double* values = center(sample(i));
      for (Index f = 0; f < features_; ++f) mean_[f] += values[f] * (1.0 / kSamples);
    }
    for (Index f = 0; f < features_; ++f) axis_[f] = center(sample(0))[f] - mean_[f];
    for (Index round = 0; round < kRounds; ++round) {
      next_axis_.assign(features_, 0);
      double total = 0;
      for (Index i = 0; i < kSamples; ++i) {
        const double *values = center(sample(i)), position = position_of(sample(i));
        for (Index f = 0; f < features_; ++f) next_axis_[f] += position * (values[f] - mean_[f]);
        total += abs(position);
      }
      // This keeps the axis about as long as the centres are far apart.
      const double scale = 1 / total;
      for (Index f = 0; f < features_; ++f) axis_[f] = next_axis_[f] * scale;
    }
  }

  double position_of(Index label) const {
    constexpr Index kStep = kLanes<double>;
    const double* values = center(label);
    Vec<double> parts{};
    Index f = 0;
    for (; f + kStep <= features_; f += kStep) {
      parts += (load(values + f) - load(&mean_[f])) * load(&axis_[f]);
    }
    double sum = 0;
    for (; f < features_; ++f) sum += (values[f] - mean_[f]) * axis_[f];
    for (Index lane = 0; lane < kStep; ++lane) sum += parts[lane];
    return sum;
  }

  Context& context_;
  const double* const centers_;
  const Index features_;
  Buffer<double> mean_, axis_, next_axis_;
  Buffer<double> positions_;  // along the axis, by label
};

}  // namespace
}  // namespace imkern::many
