// Greedy k-means++ from a tree. It makes the choices of ../seeding.cpp, to within rounding.
//
// For each centre, a few rivals are drawn by mass (urn.hpp), and the one with the greatest gain is
// chosen (territories.hpp). Its gains are then taken off the masses.
#include "kernels/clustering/declarations.hpp"
#include "kernels/clustering/tree/territories.hpp"
#include "kernels/clustering/tree/urn.hpp"

namespace imkern::IMKERN_ISA {
namespace {

template <class Features>
class Seeder {
 public:
  Seeder(Context& context, const PointTree& tree, const Selection& points, Features features,
         Index clusters, Index trials)
      : context_(context),
        tree_(tree),
        origins_(static_cast<const uint32_t*>(tree.origins.data)),
        features_(features),
        clusters_(clusters),
        trials_(trials),
        centers_(clusters * features),
        rivals_(trials * features),
        gains_(trials),
        urn_(points, centers_.data()),
        territories_(context, tree_, features, centers_.data()) {}

  void run(const double* draws, int64_t* chosen) {
    urn_.fill_with_weights(context_, tree_.fields.weighted);
    urn_.add_up();
    chosen[0] = urn_.draw(draws[0], 0);
    urn_.fetch(chosen[0], centers_.data());
    measure_afresh(centers_.data());
    Buffer<Index> drawn(trials_);
    for (Index count = 1; count < clusters_; ++count) {
      context_.checkpoint();
      // Once every point lies on a centre, every draw is point 0.
      if (mass_ == 0) return fill<int64_t>(chosen + count, clusters_ - count, 0);
      for (Index t = 0; t < trials_; ++t) {
        drawn[t] = urn_.draw(draws[count * trials_ + t], count);
        urn_.fetch(drawn[t], rival(t));
      }
      chosen[count] = drawn[contest(count)];
    }
  }

 private:
  double* rival(Index t) const { return &rivals_[t * features_]; }

  // Makes the rival that leaves the least mass the next centre, and returns its number.
  Index contest(Index count) {
    Index best = greatest_gain(count);
    // Where very little mass would be left, subtraction can't be trusted.
    const bool cancels = !(mass_ - gains_[best] > kCancellation * measured_mass_);
    if (cancels) best = least_mass_left();
    std::memcpy(&centers_[count * features_], rival(best), features_ * sizeof(double));
    territories_.admit(origins_, urn_.masses.data());
    mass_ = cancels ? measure_afresh(rival(best)) : urn_.add_up();
    return best;
  }

  Index greatest_gain(Index count) {
    const double cost = 0.02 * trials_ * tree_.fields.count * features_ / __builtin_sqrt(count);
    parallel_for(context_, trials_, cost,
                 [&](Index t) { gains_[t] = territories_.gain(rival(t)); });
    Index best = 0;
    for (Index t = 1; t < trials_; ++t) best = gains_[t] > gains_[best] ? t : best;
    return best;
  }

  Index least_mass_left() {
    Index best = 0;
    double least = kInfinity;
    for (Index t = 0; t < trials_; ++t) {
      if (measure_afresh(rival(t)) < least) least = mass_, best = t;
    }
    return best;
  }

  // Fills the urn with the masses that one more centre would leave, and returns their total.
  [[gnu::noinline]] double measure_afresh(const double* center) {
    fill(urn_.masses.data(), urn_.masses.size(), 0.0);
    territories_.add_masses(center, origins_, urn_.masses.data());
    return mass_ = measured_mass_ = urn_.add_up();
  }

  Context& context_;
  const Tree tree_;
  const uint32_t* origins_;
  Features features_;
  Index clusters_, trials_;
  Buffer<double> centers_, rivals_, gains_;
  Urn urn_;
  Territories<Features> territories_;
  double mass_ = 0, measured_mass_ = 0;  // the total now, and when it was last measured afresh
};

}  // namespace

void seed_by_boxes(Context& context, const PointTree& tree, const View& draws, const View& chosen) {
  const Selection points(context, tree.points);
  const Index clusters = draws.shape[0];
  int64_t* indices = static_cast<int64_t*>(chosen.data);
  visit_colours(points.features, [&](auto features) {
    Seeder(context, tree, points, features, clusters, draws.shape[1])
        .run(static_cast<const double*>(draws.data), indices);
  });
  for (Index c = 0; c < clusters; ++c) indices[c] = points.pixel_of(indices[c]);
}

}  // namespace imkern::IMKERN_ISA
