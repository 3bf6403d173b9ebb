// Greedy k-means++ from a tree. It makes the draws of ../seeding.cpp, to within rounding.
//
// A point's mass is its weight times its distance to the nearest centre so far. A rival's gain is
// the mass that it would remove, so a walk for it opens only the boxes in which it may win (see
// sieve.hpp). Where it would take a whole box from one centre, the box's totals give the gain.
// Nothing is kept for each point: a leaf's few candidates give its distances again.
//
// Draws go by the running mass of the points in their first order, not the tree's. So masses are
// summed by origin, which is a short run of points in that order, and a winner's gains are taken
// off those sums. A draw finds its run from the sums, and measures that run's points afresh.
#include "kernels/clustering/declarations.hpp"
#include "kernels/clustering/tree/sieve.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// A difference that is a smaller share than this of its terms has lost too many digits.
constexpr double kCancellation = 1e-6;

// One thread's walks for the centres that have been chosen so far.
template <class Features>
class Weigher {
 public:
  Weigher(Context& context, const Tree& tree, Features features, const double* centers, Index most)
      : tree_(tree),
        features_(features),
        centers_(centers),
        walker_(context, tree, features, centers, most) {}

  [[gnu::noinline]] double gain(Candidates chosen, const double* rival) {
    double of_boxes = 0;
    LaneSums of_points{};
    const auto take_whole_boxes = [&](const Family& family, const auto& sieve, uint32_t contested) {
      const PerBox distances = sieve.to_middles(rival);
      uint32_t opened = sieve.may_win(rival, distances);
      const uint32_t whole = sieve.beats_favourite(rival, distances) & ~contested;
      for_each_bit(whole & family.every_box(), [&](Index box) {
        const double* totals = family.totals + box * (features_ + 1);
        const double gained = gain_in_box(totals, center(sieve.favourite(box)), rival);
        if (gained >= 0) of_boxes += gained, opened &= ~(1 << box);
      });
      return opened;
    };
    walk(chosen, take_whole_boxes, [&](Index begin, Index end, Candidates candidates) {
      LaneSums sums = of_points;
      for_each_handful(begin, end, candidates, rival, [&](Index, const PerPointInHand& gains) {
        unroll<kHandVectors>([&](auto v) { sums.add(v, gains[v]); });
      });
      of_points = sums;
    });
    return of_boxes + of_points.total();
  }

  // Takes each point's gain off its origin's mass. Without a rival, it adds the point's mass.
  [[gnu::noinline]] void update(Candidates chosen, const double* rival, const uint32_t* origins,
                                double* masses) {
    const auto within_reach = [&](const Family&, const auto& sieve, uint32_t) {
      return rival ? sieve.may_win(rival, sieve.to_middles(rival)) : ~uint32_t{0};
    };
    walk(chosen, within_reach, [&](Index begin, Index end, Candidates candidates) {
      const auto spread = [&](Index first, const PerPointInHand& amounts) {
        double changes[kHandPoints];
        unroll<kHandVectors>(
            [&](auto v) { store(changes + v * kDoubles, rival ? -amounts[v] : amounts[v]); });
        const Index count = min(kHandPoints, end - first);
        for (Index i = 0; i < count; ++i) masses[origins[first + i]] += changes[i];
      };
      for_each_handful(begin, end, candidates, rival, spread);
    });
  }

 private:
  const double* center(Index number) const { return centers_ + number * features_; }

  template <class Choose, class AtLeaf>
  void walk(Candidates chosen, const Choose& choose, const AtLeaf& at_leaf) {
    walker_.walk(tree_.family(tree_.root), chosen, choose, at_leaf);
  }

  // Σ w(|X - owner|² - |X - rival|²) over a box's points, or -1 if its totals are too coarse.
  double gain_in_box(const double* totals, const double* owner, const double* rival) const {
    double gained = 0, terms = 0;
    for (Index f = 0; f < features_; ++f) {
      const double step = rival[f] - owner[f];
      gained += step * (2 * totals[f] - totals[features_] * (rival[f] + owner[f]));
      terms += abs(step * totals[f]);
    }
    return gained >= kCancellation * terms ? gained : -1;
  }

  // Calls `body(first point, amounts)` with a leaf's gains, or its masses if there is no rival.
  template <class Body>
  [[gnu::flatten]] void for_each_handful(Index begin, Index end, Candidates candidates,
                                         const double* rival, const Body& body) const {
    for (Index first = begin; first < end; first += kHandPoints) {
      const Handful points(tree_.fields, features_, first, end);
      PerPointInHand amounts, distances;
      points.measure(center(candidates.numbers[0]), amounts);
      for (Index i = 1; i < candidates.count; ++i) {
        points.measure(center(candidates.numbers[i]), distances);
        unroll<kHandVectors>([&](auto v) { amounts[v] = min(distances[v], amounts[v]); });
      }
      if (rival) {
        points.measure(rival, distances);
        unroll<kHandVectors>(
            [&](auto v) { amounts[v] = max(amounts[v] - distances[v], Doubles{}); });
      }
      unroll<kHandVectors>([&](auto v) { amounts[v] *= points.weights[v]; });
      body(first, amounts);
    }
  }

  const Tree& tree_;
  Features features_;
  const double* centers_;
  Walker<Features> walker_;
};

// The masses of the points in their first order, and draws from them.
class Urn {
 public:
  Urn(const Selection& points, const double* centers)
      : runs{points.count, PointTree::kOriginPoints},
        masses(runs.count()),
        features_(points.features),
        centers_(centers),
        reader_(points, kTilePoints * points.features),
        running_(runs.count()),
        columns_(kTilePoints * points.features, 0) {}

  // Before there are centres, a point's mass is its weight.
  void fill_with_weights(Context& context, bool weighted) {
    for (Index run = 0; run < runs.count(); ++run) {
      masses[run] = weighted ? 0 : runs.size(run);
      if (!weighted) continue;
      context.checkpoint();
      for_each_mass(run, 0, [&](Index, double mass) {
        masses[run] += mass;
        return true;
      });
    }
  }

  // Must follow any change to the masses. Returns their sum.
  [[gnu::noinline]] double add_up() {
    double total = 0;
    for (Index run = 0; run < runs.count(); ++run) running_[run] = total += max(masses[run], 0.0);
    if (!(total < kInfinity)) fail_not_finite();
    return total;
  }

  // The point at which the running mass passes this fraction of the whole, or 0 if there is none.
  // The masses are those that the first so many centres leave.
  [[gnu::noinline]] Index draw(double fraction, Index centers) {
    const double total = running_.end()[-1], target = fraction * total;
    if (total == 0) return 0;
    const Index run = run_at(target);
    double left = target - (run ? running_[run - 1] : 0);
    Index point = runs.begin(run);
    for_each_mass(run, centers, [&](Index i, double mass) {
      if (mass > 0) point = i;
      return (left -= mass) >= 0;
    });
    return point;
  }

  void fetch(Index point, double* values) {
    std::memcpy(values, read(point, point + 1).rows, features_ * sizeof(double));
  }

  const Chunks runs;
  Buffer<double> masses;  // of each run

 private:
  // The last run that has some mass, and starts at or before this running mass.
  Index run_at(double target) const {
    const double total = running_.end()[-1];
    Index run = 0;
    for (Index left = runs.count(); left > 1; left -= left / 2) {
      const double before = running_[run + left / 2 - 1];
      run += before <= target && before < total ? left / 2 : 0;
    }
    return run;
  }

  // Calls `body(point, mass)` for a run's points, for as long as it returns true.
  template <class Body>
  void for_each_mass(Index run, Index centers, const Body& body) {
    for (Index first = runs.begin(run); first < runs.end(run); first += kTilePoints) {
      const Batch<double> batch = read(first, min(first + kTilePoints, runs.end(run)));
      double nearest[kTilePoints];
      measure(batch, centers, nearest);
      for (Index i = 0; i < batch.count; ++i) {
        if (!body(first + i, nearest[i] * (batch.weights ? batch.weights[i] : 1))) return;
      }
    }
  }

  // Up to a tile of points, which are valid until the next read.
  [[gnu::noinline]] Batch<double> read(Index begin, Index end) {
    Batch<double> only{};
    reader_.for_each_batch(begin, end, [&](const Batch<double>& batch) { only = batch; });
    return only;
  }

  // The distance from each point of a tile to the nearest centre, or 1 if there is no centre.
  [[gnu::noinline]] void measure(const Batch<double>& batch, Index centers, double* nearest) {
    if (centers == 0) return fill(nearest, kTilePoints, 1.0);
    for (Index i = 0; i < batch.count; ++i) {
      for_each_feature(features_, [&](Index f) {
        columns_[f * kTilePoints + i] = batch.rows[i * features_ + f];
      });
    }
    for (Index first = 0; first < kTilePoints; first += kHandPoints) {
      PerPointInHand least;
      unroll<kHandVectors>([&](auto v) { least[v] = splat(kInfinity); });
      for (Index c = 0; c < centers; ++c) {
        PerPointInHand distances = {};
        for (Index f = 0; f < features_; ++f) {
          const double* column = &columns_[f * kTilePoints + first];
          unroll<kHandVectors>([&](auto v) {
            const Doubles step = load(column + v * kDoubles) - centers_[c * features_ + f];
            distances[v] += step * step;
          });
        }
        unroll<kHandVectors>([&](auto v) { least[v] = min(distances[v], least[v]); });
      }
      unroll<kHandVectors>([&](auto v) { store(nearest + first + v * kDoubles, least[v]); });
    }
  }

  Index features_;
  const double* centers_;
  PointReader<double> reader_;
  Buffer<double> running_, columns_;
};

template <class Features>
class Seeder {
 public:
  Seeder(Context& context, const PointTree& tree, const Selection& points, Features features,
         Index clusters, Index trials)
      : context_(context),
        tree_(tree),
        origins_(static_cast<const uint32_t*>(tree.origins.data)),
        features_(features),
        trials_(trials),
        numbers_(clusters),
        centers_(clusters * features),
        rivals_(trials * features),
        gains_(trials),
        urn_(points, centers_.data()),
        weigher_(context, tree_, features, centers_.data(), clusters) {
    for (Index c = 0; c < clusters; ++c) numbers_[c] = int32_t(c);
  }

  void run(const double* draws, int64_t* chosen) {
    urn_.fill_with_weights(context_, tree_.fields.weighted);
    urn_.add_up();
    chosen[0] = urn_.draw(draws[0], 0);
    urn_.fetch(chosen[0], centers_.data());
    measure_afresh(1);
    Buffer<Index> drawn(trials_);
    for (Index count = 1; count < numbers_.size(); ++count) {
      context_.checkpoint();
      for (Index t = 0; t < trials_; ++t) {
        drawn[t] = urn_.draw(draws[count * trials_ + t], count);
        urn_.fetch(drawn[t], rival(t));
      }
      chosen[count] = drawn[contest(count)];
    }
  }

 private:
  double* rival(Index t) const { return &rivals_[t * features_]; }
  Candidates first_centers(Index count) const { return {numbers_.data(), count}; }

  void place(Index t, Index number) {
    std::memcpy(&centers_[number * features_], rival(t), features_ * sizeof(double));
  }

  [[gnu::noinline]] double measure_afresh(Index count) {
    fill(urn_.masses.data(), urn_.masses.size(), 0.0);
    weigher_.update(first_centers(count), nullptr, origins_, urn_.masses.data());
    return mass_ = measured_mass_ = urn_.add_up();
  }

  // Makes the rival that leaves the least mass the next centre, and returns its number.
  Index contest(Index count) {
    if (mass_ == 0) {  // every point lies on a centre
      place(0, count);
      return 0;
    }
    const double cost = 0.04 * trials_ * tree_.fields.count * features_ / __builtin_sqrt(count);
    parallel_region(context_, trials_, cost, [&](Tasks& tasks) {
      Weigher weigher(context_, tree_, features_, centers_.data(), count);
      for (Index t; tasks.next(t);) gains_[t] = weigher.gain(first_centers(count), rival(t));
    });
    Index best = 0;
    for (Index t = 1; t < trials_; ++t) best = gains_[t] > gains_[best] ? t : best;
    if (!(mass_ - gains_[best] > kCancellation * measured_mass_)) return contest_afresh(count);

    weigher_.update(first_centers(count), rival(best), origins_, urn_.masses.data());
    mass_ = urn_.add_up();
    place(best, count);
    return best;
  }

  // The same, where so little mass would be left that subtraction can't be trusted.
  Index contest_afresh(Index count) {
    Index best = 0;
    double least = kInfinity;
    for (Index t = 0; t < trials_; ++t) {
      place(t, count);
      if (measure_afresh(count + 1) < least) least = mass_, best = t;
    }
    place(best, count);
    measure_afresh(count + 1);
    return best;
  }

  Context& context_;
  const Tree tree_;
  const uint32_t* origins_;
  Features features_;
  Index trials_;
  Buffer<int32_t> numbers_;  // 0, 1, 2, ...
  Buffer<double> centers_, rivals_, gains_;
  Urn urn_;
  Weigher<Features> weigher_;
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
